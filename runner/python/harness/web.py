"""Hands HTTP requests to the host at the lowest level of each library, so its redirects and retries still run."""

from __future__ import annotations

import io
import sys
from types import ModuleType
from typing import Any, NamedTuple

from .api import Steps
from .bodies import to_request, to_response


class Response(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Server:
    """Holds the check's steps while the host plays a server. Otherwise connections meet the sandbox's own network."""

    steps: Steps | None = None

    def exchange(self, method: str, url: str, headers: list[tuple[str, str]], body: bytes) -> Response | BaseException:
        assert self.steps is not None
        merged: dict[str, str] = {}
        for name, value in headers:
            key = name.lower()
            merged[key] = f"{merged[key]}, {value}" if key in merged else value
        merged, text = to_request(merged, body)
        request = {"method": method, "url": url, "headers": merged, "body": text}
        answer = self.steps.channel.ask({"kind": "request", "request": request})
        if "raises" in answer:
            return self.steps.error(answer["raises"])
        given, content = to_response(method, answer["status"], answer["headers"], answer["body"])
        return Response(answer["status"], [(name.encode(), value.encode()) for name, value in given.items()], content)


server = Server()


def fails_to_connect(error: object) -> bool:
    return isinstance(error, (ConnectionRefusedError, sys.modules["socket"].gaierror))


def unchunk(data: bytes) -> bytes | None:
    """The body of a chunked request, or None while its last chunk is still to come."""
    source = io.BytesIO(data)
    chunks: list[bytes] = []
    while size := source.readline():
        length = int(size.partition(b";")[0], 16)
        if length == 0:
            return b"".join(chunks)
        chunks.append(source.read(length))
        source.readline()
    return None


class PlayedSocket:
    """What `http.client` takes for a connected socket. It carries one request."""

    def __init__(self, connection: Any, scheme: str) -> None:
        host = f"[{connection.host}]" if ":" in connection.host else connection.host
        is_usual_port = connection.port in (None, 443 if scheme == "https" else 80)
        self.origin = f"{scheme}://{host}" + ("" if is_usual_port else f":{connection.port}")
        self.sent = bytearray()
        self.outcome: Response | BaseException | None = None

    def sendall(self, data: bytes) -> None:
        self.sent += data
        if self.outcome is None:
            self.outcome = self.deliver()
            if isinstance(self.outcome, BaseException) and fails_to_connect(self.outcome):
                raise self.outcome

    def deliver(self) -> Response | BaseException | None:
        head, gap, rest = bytes(self.sent).partition(b"\r\n\r\n")
        if not gap:
            return None
        start, *lines = head.decode("latin-1").split("\r\n")
        headers = [(name, value.strip()) for name, _, value in (line.partition(":") for line in lines)]
        known = {name.lower(): value for name, value in headers}
        body = unchunk(rest) if known.get("transfer-encoding") == "chunked" else rest
        if body is None or len(body) < int(known.get("content-length", 0)):
            return None
        method, target, _ = start.split(" ", 2)
        return server.exchange(method, target if "://" in target[:8] else self.origin + target, headers, body)

    def makefile(self, *arguments: object, **keywords: object) -> io.BufferedReader:
        timeout = sys.modules["socket"].timeout
        if self.outcome is None or (isinstance(self.outcome, TimeoutError) and not self.outcome.args):
            raise timeout("timed out")
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        status, headers, body = self.outcome
        phrase = sys.modules["http.client"].responses.get(status, "")
        lines = [f"HTTP/1.1 {status} {phrase}".encode(), *(name + b": " + value for name, value in headers)]
        raw: Any = io.BytesIO(b"\r\n".join([*lines, b"", body]))
        return io.BufferedReader(raw)

    def ignore(self, *arguments: object) -> None:
        """Options and closing mean nothing here."""

    settimeout = setsockopt = shutdown = close = ignore


def divert(connection_class: Any, scheme: str) -> None:
    original = connection_class.connect

    def connect(self: Any) -> None:
        if server.steps is None:
            return original(self)  # type: ignore[no-any-return]
        self.sock = PlayedSocket(self, scheme)
        self.is_verified = True

    connection_class.connect = connect


def patch_http_client(module: ModuleType) -> None:
    if not hasattr(module, "HTTPSConnection"):
        # This Python has no ssl module. urllib offers https only where it finds this class.
        def initialize(self: Any, *arguments: object, **keywords: object) -> None:
            usual = {name: value for name, value in keywords.items() if name in ("port", "timeout", "blocksize")}
            module.HTTPConnection.__init__(self, *arguments, **usual)

        members = {"default_port": 443, "__init__": initialize}
        vars(module)["HTTPSConnection"] = type("HTTPSConnection", (module.HTTPConnection,), members)
        vars(module)["_create_https_context"] = lambda version: None
    divert(module.HTTPSConnection, "https")
    divert(module.HTTPConnection, "http")
    closes = module.HTTPResponse._check_close
    # A connection that is kept alive would be polled before its next use, and this one has no descriptor.
    module.HTTPResponse._check_close = lambda self: server.steps is not None or closes(self)


def patch_urllib3(module: ModuleType) -> None:
    divert(module.HTTPSConnection, "https")
    divert(module.HTTPConnection, "http")


def patch_httpx(httpx: ModuleType) -> None:
    def respond(request: Any) -> Any:
        headers = request.headers.multi_items()
        outcome = server.exchange(request.method, str(request.url.copy_with(fragment=None)), headers, request.content)
        if isinstance(outcome, Response):
            return httpx.Response(outcome.status, headers=outcome.headers, stream=httpx.ByteStream(outcome.body))
        if not isinstance(outcome, OSError):
            raise outcome
        if isinstance(outcome, (TimeoutError, sys.modules["socket"].timeout)):
            raise httpx.ReadTimeout(str(outcome) or "timed out") from outcome
        raise (httpx.ConnectError if fails_to_connect(outcome) else httpx.ReadError)(str(outcome)) from outcome

    original, async_original = httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request

    def handle_request(self: Any, request: Any) -> Any:
        if server.steps is None:
            return original(self, request)
        request.read()
        return respond(request)

    async def handle_async_request(self: Any, request: Any) -> Any:
        if server.steps is None:
            return await async_original(self, request)
        await request.aread()
        return respond(request)

    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
