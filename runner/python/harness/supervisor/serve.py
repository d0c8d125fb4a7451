"""The supervisor: a warm interpreter that forks a fresh process for each check that the host orders."""

from __future__ import annotations

import _thread
import ctypes
import mmap
import os
import resource
import signal
import sys
from collections.abc import Callable
from itertools import count
from typing import Any

from ..channel import encode
from ..check import warm
from ..gaps import has_time_zones
from .child import BYTECODE_BYTES, rehearse, run_child
from .cleanup import Surroundings
from .meter import Meter, count_oom_kills, count_refused_tasks, own_memory
from .watch import Watch
from .wire import CHECK, DONE, MESSAGES, NEXT_CHECK, READY, STDERR, STDOUT, Order, Wire, fill

PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 4, 36, 38
FIRST_USER = 20000
# Stacks count against a check's memory, and the usual size would leave room for few threads.
THREAD_STACK = 2 * 1024 * 1024

# The supervisor has one thread, so it needs none of the repairs that `os.fork` makes in the child. They would cost a
# fifth of a quick check, and one of them seeds `random` anew.
fork: Callable[[], int] = ctypes.PyDLL(None).fork
current_processor: Callable[[], int] = ctypes.PyDLL(None).sched_getcpu


def protect() -> None:
    """A process that is not dumpable cannot be traced, nor its memory or descriptors opened, even by its own user."""
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    for option, value in ((PR_SET_DUMPABLE, 0), (PR_SET_CHILD_SUBREAPER, 1), (PR_SET_NO_NEW_PRIVS, 1)):
        if prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))) != 0:
            raise OSError(ctypes.get_errno(), f"prctl({option}) failed")
    # The kernel drops every signal to a container's first process that has no handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Supervisor:
    def __init__(self, settings: dict[str, Any]) -> None:
        # Opened first, while the process may still open its own files in /proc. Being descriptors 3 and 4, they also
        # keep a check's pipes clear of the numbers that those are moved to.
        self.oom_score = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        self.no_input = os.open(os.devnull, os.O_RDONLY)
        with open("/proc/self/oom_score_adj", "rb") as score:
            self.own_score = score.read()
        protect()
        self.users = count(FIRST_USER) if os.getuid() == 0 else None
        streams, messages = settings["streamLimit"], settings["channelLimit"]
        self.room = {STDOUT: streams, STDERR: streams, MESSAGES: messages}
        self.idle_seconds = settings["idleSeconds"]
        self.wire = Wire()
        self.bytecode = mmap.mmap(-1, BYTECODE_BYTES)
        self.processors = os.sched_getaffinity(0)
        self.surroundings = Surroundings()
        _thread.stack_size(THREAD_STACK)
        warm(settings["heavy"], tuple(settings["packages"]))
        self.lacks = [] if has_time_zones() else ["time-zone data"]
        self.refused_tasks = 0
        rehearse()
        self.resident, self.data = own_memory()
        self.oom_kills = count_oom_kills()

    def serve(self) -> None:
        self.wire.queue(READY, encode({"python": sys.version.split()[0]}).encode())
        while self.wire.await_order(self.idle_seconds):
            order = self.wire.read_order()
            if order.kind == CHECK:
                self.bytecode.close()
                self.bytecode = mmap.mmap(-1, BYTECODE_BYTES)
            if order.kind not in (CHECK, NEXT_CHECK):
                # A reply to a check that has ended meanwhile.
                self.wire.read_answer(order.length)
            elif not self.run(order):
                return

    def start(self, order: Order, watch: Watch) -> int:
        # This mapping is the only one that holds anything of this check, and it is gone before the next.
        with mmap.mmap(-1, order.length, mmap.MAP_PRIVATE) as request:
            fill(memoryview(request))
            # The check inherits the highest score, so that the kernel ends it first when memory runs out.
            os.write(self.oom_score, b"1000")
            pipes, memory = (self.no_input, *watch.child_ends), self.data + (order.megabytes << 20)
            # The kernel would start the check on another processor, with cold caches, while this one falls idle.
            os.sched_setaffinity(0, (current_processor(),))
            pid = fork()
            os.sched_setaffinity(0, self.processors)
            if pid == 0:
                run_child(request, self.bytecode, pipes, memory, watch.user)
            if pid < 0:
                raise OSError("The supervisor could not start a process.")
            os.write(self.oom_score, self.own_score)
            return pid

    def run(self, order: Order) -> bool:
        """Tells whether another check may follow."""
        user = None if self.users is None else next(self.users)
        watch = Watch(self.wire, order, user, Meter(self.resident), dict(self.room))
        status, seconds = watch.follow(self.start(order, watch))
        code = os.waitstatus_to_exitcode(status)
        ran_out = code == -signal.SIGKILL and not watch.verdict and count_oom_kills() > self.oom_kills
        verdict = "memory" if ran_out else watch.verdict or ("time" if seconds > order.seconds else "exited")
        is_clean = self.surroundings.restore() and not ran_out and verdict != "starved"
        report = (
            verdict.encode(),
            code if code >= 0 else 128 - code,
            seconds * 1000,
            b"true" if is_clean else b"false",
            self.confirm_gaps() if code else b"[]",
        )
        self.wire.queue(DONE, b'{"verdict":"%s","code":%d,"ms":%.2f,"isClean":%s,"lacks":%s}' % report)
        return is_clean

    def confirm_gaps(self) -> bytes:
        """The gaps that the last check may truly have met."""
        earlier, self.refused_tasks = self.refused_tasks, count_refused_tasks()
        return encode(self.lacks + ["room for more threads"] * (self.refused_tasks > earlier)).encode()


def main(settings: dict[str, Any]) -> None:
    supervisor = Supervisor(settings)
    try:
        supervisor.serve()
    finally:
        supervisor.wire.flush()
    os._exit(0)
