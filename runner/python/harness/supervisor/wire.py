"""The supervisor's line to the host.

Each check is a fork of the supervisor, and could search its inherited memory for what earlier checks said. So their
bytes never become Python objects here: they pass through memory that a fork does not inherit.
"""

from __future__ import annotations

import mmap
import os
import struct
from select import select
from typing import NamedTuple

# From the host: kind, length, then for a check its seconds, backstop, megabytes and whether it may wait for answers.
ORDER = struct.Struct(">cIddI?")
# NEXT_CHECK is a check on the same files as the one before it.
CHECK, NEXT_CHECK, ANSWER, STOP = b"c", b"n", b"a", b"s"
# To the host: kind, length.
FRAME = struct.Struct(">cI")
READY, STDOUT, STDERR, MESSAGES, DONE = b"r", b"o", b"e", b"m", b"d"

CHUNK = 64 * 1024


class Order(NamedTuple):
    kind: bytes
    length: int
    seconds: float
    backstop: float
    megabytes: int
    is_interactive: bool


def private_memory(size: int) -> mmap.mmap:
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_DONTFORK)
    return memory


def fill(view: memoryview) -> None:
    """Reads from the host. When the host has gone, so does the supervisor, and the container with it."""
    while view:
        view = view[os.readv(0, [view]) or os._exit(0) :]


class Wire:
    def __init__(self) -> None:
        self.outgoing = memoryview(private_memory(4 * CHUNK))
        self.used = 0
        self.header = memoryview(private_memory(ORDER.size))

    def read_order(self) -> Order:
        fill(self.header)
        return Order(*ORDER.unpack(self.header))

    def read_answer(self, length: int) -> memoryview:
        view = memoryview(private_memory(length + 1))[:length]
        fill(view)
        return view

    def relay(self, kind: bytes, descriptor: int) -> int:
        """Queues one read from a pipe as a frame, and returns its length."""
        if self.used > 2 * CHUNK:
            self.flush()
        start = self.used + FRAME.size
        length = os.readv(descriptor, [self.outgoing[start : start + CHUNK]])
        if length:
            FRAME.pack_into(self.outgoing, self.used, kind, length)
            self.used = start + length
        return length

    def queue(self, kind: bytes, payload: bytes) -> None:
        frame = FRAME.pack(kind, len(payload)) + payload
        self.outgoing[self.used : self.used + len(frame)] = frame
        self.used += len(frame)

    def await_order(self, seconds: float) -> bool:
        """While orders are waiting, frames are held back: each write wakes the engine and the host."""
        if self.used > CHUNK or not select([0], [], [], 0)[0]:
            self.flush()
        return bool(select([0], [], [], seconds)[0])

    def flush(self) -> None:
        sent = 0
        while sent < self.used:
            sent += os.write(1, self.outgoing[sent : self.used])
        self.used = 0
