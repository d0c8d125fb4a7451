"""The line to the host: one JSON message a line. The host trusts none of it."""

from __future__ import annotations

import sys
from _thread import RLock
from collections.abc import Callable
from json import JSONDecoder
from json.encoder import encode_basestring_ascii
from os import _exit
from typing import Any, NoReturn

Message = dict[str, Any]

decode: Callable[[str], Any] = JSONDecoder().decode


def encode(value: object) -> str:
    """JSON by hand, so that code which patches `json` for its own ends cannot garble a message."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join([f"{encode(key)}:{encode(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([encode(item) for item in value]) + "]"
    return f"{value}"


def flush_output() -> None:
    for name in ("stdout", "stderr", "__stdout__", "__stderr__"):
        try:
            getattr(sys, name).flush()
        except Exception:
            # The candidate may have closed or replaced the stream.
            continue


class Channel:
    def __init__(self, send: Callable[[str], None], receive: Callable[[], str]) -> None:
        self.send = send
        self.receive = receive
        self.turn = RLock()

    def tell(self, message: Message) -> None:
        with self.turn:
            self.send(encode(message))

    def ask(self, message: Message) -> Message:
        """The host answers only what the check expects. Otherwise the check ends here."""
        flush_output()
        with self.turn:
            self.send(encode(message))
            answer = self.receive()
        if not answer:
            _exit(1)
        reply: Message = decode(answer)
        return reply

    def abort(self, end: Message) -> NoReturn:
        """Ends the check from within the candidate's own call, where an exception could be caught."""
        self.ask({"kind": "abort", "end": end})
        _exit(1)
