"""Turns the text of a step into the bytes that a server would send, and a request's bytes into text."""

from __future__ import annotations

import re

BOUNDARY = "patchdesk-boundary"
BLOCK = 65536
GZIP = 31


def parameter(content_type: str, name: str) -> str | None:
    found = re.search(rf';\s*{name}\s*=\s*(?:"([^"]*)"|([^\s;]+))', content_type, re.IGNORECASE)
    return (found[1] or found[2]) if found else None


def codings_of(headers: dict[str, str]) -> list[str]:
    return headers.get("content-encoding", "").lower().replace(",", " ").split()


def to_response(method: str, status: int, headers: dict[str, str], text: str) -> tuple[dict[str, str], bytes]:
    """A length that was copied from another server gives way to the real one, except where no body follows."""
    if method == "HEAD" or status == 304:
        return headers, b""
    known = {name.lower(): value for name, value in headers.items()}
    try:
        content = text.encode(parameter(known.get("content-type", ""), "charset") or "utf-8")
    except (LookupError, UnicodeError):
        # A charset that cannot hold the text plays a server that mislabels its UTF-8.
        content = text.encode("utf-8", "replace")
    for coding in codings_of(known) if text else []:
        content = compress(content, coding)
    length = str(len(content))
    return {name: length if name.lower() == "content-length" else value for name, value in headers.items()}, content


def compress(content: bytes, coding: str) -> bytes:
    """Python has no Brotli or Zstandard encoder, but both formats allow blocks that are stored as they are."""
    blocks = [content[start : start + BLOCK] for start in range(0, len(content), BLOCK)]
    if coding == "br":
        sizes = [(len(block) - 1 << 3 | 1 << 19) << (index == 0) for index, block in enumerate(blocks)]
        return b"".join(size.to_bytes(3, "little") + block for size, block in zip(sizes, blocks)) + b"\x03"
    if coding == "zstd":
        stored = b"".join((len(block) << 3).to_bytes(3, "little") + block for block in blocks)
        return b"\x28\xb5\x2f\xfd\x00\x38" + stored + b"\x01\x00\x00"
    if coding not in ("gzip", "x-gzip", "deflate"):
        return content
    import zlib

    packer = zlib.compressobj(wbits=zlib.MAX_WBITS if coding == "deflate" else GZIP)
    return packer.compress(content) + packer.flush()


def to_request(headers: dict[str, str], body: bytes) -> tuple[dict[str, str], str]:
    """A form's random boundary becomes a fixed one, so that the same request gives the same record."""
    if codings_of(headers) in (["gzip"], ["deflate"]):
        body = decompress(body)
    content_type = headers.get("content-type", "")
    boundary = parameter(content_type, "boundary")
    if boundary and content_type.lower().startswith("multipart/form-data") and f"--{boundary}".encode() in body:
        body = body.replace(f"--{boundary}".encode(), f"--{BOUNDARY}".encode())
        headers = {**headers, "content-type": f"multipart/form-data; boundary={BOUNDARY}"}
    try:
        return headers, body.decode(parameter(content_type, "charset") or "utf-8", "backslashreplace")
    except LookupError:
        return headers, body.decode("utf-8", "backslashreplace")


def decompress(body: bytes) -> bytes:
    import zlib

    try:
        return zlib.decompress(body, zlib.MAX_WBITS + 32)
    except zlib.error:
        return body
