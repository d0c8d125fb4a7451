"""The first steps of a check's own process, before any of the candidate's code runs."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import mmap
import os
import resource
import sys
from os import _exit, getpid, read, write
from typing import NoReturn

from ..channel import encode
from ..check import run_check
from ..project import open_streams

MESSAGES, ANSWERS = 3, 4
HIGHEST_DESCRIPTOR = 64
MOST_PROCESSES = 64
REHEARSALS = 20
BYTECODE_BYTES = 1024 * 1024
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


def rehearse() -> None:
    """Runs a check of our own in the supervisor. What Python sets up on first use is then done once, not in each fork."""
    source = (
        "from typing import List\ndef double(numbers: List[int]) -> List[str]: return [f'{2 * n}' for n in numbers]"
    )
    details = '"setup": ["from _rehearsal import *"], "call": "double([1, 2.5]), True", "watch": [], "freeSleep": 0'
    request = f'{{"files": {encode({"_rehearsal.py": source})}, "input": {{{details}}}, "seconds": 1, "playsHttp": 0}}'
    open_streams(is_program=False)
    for _ in range(REHEARSALS):
        run_check(request, lambda line: None, lambda: "", mmap.mmap(-1, BYTECODE_BYTES))
        del sys.modules["_rehearsal"], sys.path[0]
    gc.collect()
    gc.freeze()


def run_child(request: mmap.mmap, bytecode: mmap.mmap, pipes: tuple[int, ...], memory: int, user: int | None) -> NoReturn:
    """`pipes` become descriptors 0 to 4."""
    own = getpid()

    def send(line: str) -> None:
        if getpid() != own:
            # A process that the candidate forked has come back through the harness. Only the first one reports.
            _exit(0)
        data = f"{line}\n".encode()
        while data:
            data = data[write(MESSAGES, data) :]

    try:
        for target, descriptor in enumerate(pipes):
            os.dup2(descriptor, target)
        os.closerange(ANSWERS + 1, HIGHEST_DESCRIPTOR)
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        if user is not None:
            become(user)
        run_check(str(request, "utf-8"), send, receive, bytecode)
        _exit(0)
    except MemoryError:
        write(MESSAGES, b'{"kind":"abort","end":{"kind":"limit","limit":"memory"}}\n')
    finally:
        _exit(70)
