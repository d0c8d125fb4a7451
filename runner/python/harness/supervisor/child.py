"""The first steps of a check's own process, before any of the candidate's code runs."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import mmap
import os
import resource
from os import _exit, getpid, read, write
from typing import NoReturn

from ..check import run_check

MESSAGES, ANSWERS = 3, 4
HIGHEST_DESCRIPTOR = 64
MOST_PROCESSES = 64
LARGEST_FILE = 64 * 1024 * 1024


def become(user: int) -> None:
    """Where no container sets limits, the check gets a user of its own, with limits that bind that user."""
    for descriptor in (1, 2):
        os.fchown(descriptor, user, user)
    resource.setrlimit(resource.RLIMIT_NPROC, (MOST_PROCESSES, MOST_PROCESSES))
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def receive() -> str:
    parts = [read(ANSWERS, 1 << 16)]
    while parts[-1] and not parts[-1].endswith(b"\n"):
        parts.append(read(ANSWERS, 1 << 16))
    return b"".join(parts).decode()


def run_child(request: mmap.mmap, pipes: tuple[int, ...], memory: int, user: int | None) -> NoReturn:
    """`pipes` become descriptors 1 to 4. The harness replaces descriptor 0 before it runs anything."""
    own = getpid()

    def send(line: str) -> None:
        if getpid() != own:
            # A process that the candidate forked has come back through the harness. Only the first one reports.
            _exit(0)
        data = f"{line}\n".encode()
        while data:
            data = data[write(MESSAGES, data) :]

    try:
        os.close(0)
        for target, descriptor in enumerate(pipes, 1):
            os.dup2(descriptor, target)
        os.closerange(ANSWERS + 1, HIGHEST_DESCRIPTOR)
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        if user is not None:
            become(user)
        run_check(str(request, "utf-8"), send, receive)
        _exit(0)
    except MemoryError:
        write(MESSAGES, b'{"kind":"abort","end":{"kind":"limit","limit":"memory"}}\n')
    finally:
        _exit(70)
