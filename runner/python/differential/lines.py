"""Lines of JSON on a pipe, read with a deadline."""

from __future__ import annotations

import json
import os
from select import select
from time import monotonic
from typing import Any

LONGEST = 64 * 2**20


def send(pipe: int, message: object) -> None:
    rest = json.dumps(message).encode() + b"\n"
    while rest:
        rest = rest[os.write(pipe, rest) :]


class Lines:
    def __init__(self, pipe: int) -> None:
        self.pipe, self.unread = pipe, b""
        # The writer is gone, or wrote what is no message.
        self.has_ended = False

    def read(self, deadline: float | None) -> Any:
        """None at the deadline, and at the end."""
        while b"\n" not in self.unread:
            if not select([self.pipe], [], [], None if deadline is None else max(0, deadline - monotonic()))[0]:
                return None
            more = os.read(self.pipe, 2**16)
            if not more or len(self.unread) > LONGEST:
                self.has_ended = True
                return None
            self.unread += more
        line, _, self.unread = self.unread.partition(b"\n")
        try:
            return json.loads(line)
        except ValueError:
            self.has_ended = True
            return None
