"""A check's clock. While the check is alone, it starts at a fixed moment and waiting moves it at no cost in real time.

Once the check starts a thread or a process, or waits on input, the clock runs on from there in real time.
"""

from __future__ import annotations

import _thread
import gc
import operator
import os
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from .channel import Channel, Message
from .endings import limit

T = TypeVar("T")

SECOND = 10**9
START = 1_767_225_600 * SECOND  # 2026-01-01T00:00:00Z
UPTIME = 1000 * SECOND
MOST_SLEEPS = 1000
# What a reading moves the clock by, so that no two are equal. A datetime holds nothing finer.
STEP = 1000
# Code that reads the clock this often without sleeping may be waiting for it to move.
PATIENT_READS = 1000
# Each skip waits out a tick of the kernel's clock for files, so only the first ones are told apart in file times.
MOST_PERIODS = 64
COARSE_CLOCK = 5 if sys.platform == "linux" else time.CLOCK_REALTIME

# What may end a wait early: nothing, a thread or descriptor of the check's process, or another process or a signal.
ALONE, THREADS, PROCESSES = range(3)

REAL = dict(vars(time))


class Clock:
    channel: Channel

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.elapsed = self.reads = self.sleeps = 0
        self.company = ALONE
        self.wall, self.uptime, self.step = START, UPTIME, STEP
        self.is_reporting = False
        self.allowance: float | None = None
        self.running_since: int | None = None
        self.deadlines: dict[int, int] = {}
        # For each stretch between two skips: its real start, the clock's time then, and whether the clock ran.
        # Each real start has a margin, as wasm rounds the time of day.
        self.periods: list[tuple[int, int, bool]] = []

    def start(self, channel: Channel, given: Message, seconds: float) -> None:
        self.reset()
        self.channel, self.is_reporting = channel, True
        self.allowance = None if given["freeSleep"] else seconds
        if given.get("clock") == "real":
            self.company = PROCESSES
            self.running_since = self.uptime = REAL["monotonic_ns"]()
            self.wall = REAL["time_ns"]()
            return
        self.periods.append((REAL["clock_gettime_ns"](COARSE_CLOCK) - STEP, START, False))
        if given.get("clock") == "still":
            self.step = 0

    def admit(self, company: int) -> None:
        """Notes that the check is no longer alone."""
        self.company = max(self.company, company)
        if self.running_since is None:
            self.running_since = REAL["monotonic_ns"]()
            self.periods.append((REAL["time_ns"]() + STEP, self.wall + self.elapsed, True))

    def record(self, seconds: float) -> None:
        if not self.is_reporting:
            return
        with self.channel.turn:
            self.sleeps += 1
            if self.sleeps <= MOST_SLEEPS:
                self.channel.tell({"kind": "sleep", "seconds": min(max(float(seconds), 0.0), 1e15)})
            elif self.allowance is None and self.company == ALONE:
                self.channel.abort(limit("time"))

    def read(self, step: int = STEP, hurried_step: int = 2 * STEP) -> int:
        moment = self.elapsed
        if self.running_since is not None:
            return moment + int(REAL["monotonic_ns"]()) - self.running_since
        self.reads += 1
        self.elapsed += hurried_step if self.reads > PATIENT_READS else self.step and step
        return moment

    def wait(self, attempt: Callable[[float], T], seconds: float) -> T:
        """`attempt` blocks for at most the real seconds that it is given, and its result is false if they ran out."""
        if self.company == ALONE:
            result = attempt(0)
            if not result:
                self.skip(max(1, round(seconds * SECOND)))
            return result
        if self.company == THREADS and self.allowance is None:
            return self.wait_in_turn(attempt, self.read() + round(seconds * SECOND))
        return attempt(seconds)

    def wait_in_turn(self, attempt: Callable[[float], T], deadline: int) -> T:
        """Where sleep is free it stays so among threads: once all are blocked, the clock skips to the next deadline."""
        thread, quiet_looks = _thread.get_ident(), 0
        self.deadlines[thread] = deadline
        try:
            while True:
                is_next = self.company == THREADS and deadline == min(self.deadlines.copy().values())
                left = max(0, deadline - self.read())
                result = attempt(min(left / SECOND, 0.001 if is_next else 0.01))
                if result or not left:
                    return result
                # With the channel held, no thread is blocked on the host's answer.
                with self.channel.turn:
                    quiet_looks = quiet_looks + 1 if is_next and others_are_blocked() else 0
                    if quiet_looks > 2 and deadline == min(self.deadlines.copy().values()):
                        self.skip(max(0, deadline - self.read()))
        finally:
            self.deadlines.pop(thread, None)

    def skip(self, nanoseconds: int) -> None:
        if self.allowance is not None:
            self.allowance -= nanoseconds / SECOND
            if self.allowance < 0:
                self.channel.abort(limit("time"))
        border = REAL["time_ns"]() + STEP
        while len(self.periods) < MOST_PERIODS and REAL["clock_gettime_ns"](COARSE_CLOCK) < border:
            REAL["sleep"](0.0005)
        # A real wait always lasts a little longer than was asked.
        self.elapsed += nanoseconds + self.step
        self.reads = 0
        self.periods.append((border, self.wall + self.read(0), self.running_since is not None))

    def sleep(self, seconds: float, /) -> None:
        length = seconds if isinstance(seconds, float) else operator.index(seconds)
        if not 0 <= length < 9e9:
            # Raises the error that such a length gets from Python itself.
            REAL["sleep"](length)
        self.record(length)
        self.wait(REAL["sleep"], length)

    def time_ns(self) -> int:
        return self.wall + self.read()

    def time(self) -> float:
        return self.time_ns() / SECOND

    def monotonic_ns(self) -> int:
        return self.uptime + self.read()

    def monotonic(self) -> float:
        return self.monotonic_ns() / SECOND

    perf_counter, perf_counter_ns = monotonic, monotonic_ns

    def clock_gettime_ns(self, which: int, /) -> int:
        if which == time.CLOCK_REALTIME:
            return self.time_ns()
        return self.monotonic_ns() if which == time.CLOCK_MONOTONIC else REAL["clock_gettime_ns"](which)

    def clock_gettime(self, which: int, /) -> float:
        return self.clock_gettime_ns(which) / SECOND

    def gmtime(self, seconds: float | None = None, /) -> Any:
        return REAL["gmtime"](self.time() if seconds is None else seconds)

    def localtime(self, seconds: float | None = None, /) -> Any:
        return REAL["localtime"](self.time() if seconds is None else seconds)

    def ctime(self, seconds: float | None = None, /) -> Any:
        return REAL["ctime"](self.time() if seconds is None else seconds)

    def asctime(self, *moment: Any) -> Any:
        return REAL["asctime"](*(moment or [self.localtime()]))

    def strftime(self, pattern: str, /, *moment: Any) -> Any:
        return REAL["strftime"](pattern, *(moment or [self.localtime()]))


clock = Clock()


def others_are_blocked() -> bool:
    try:
        threads = os.listdir("/proc/self/task") if _thread._count() else []
        for thread in threads:
            if int(thread) != _thread.get_native_id():
                with open(f"/proc/self/task/{thread}/stat", "rb", 0) as status:
                    if status.read().rpartition(b")")[2].split()[0] != b"S":
                        return False
    except OSError:
        return False
    return True


def patch_type(kind: type, **members: object) -> None:
    """Changes a built-in class in place. A subclass in its stead would show in `type()` and `repr()`."""
    gc.get_referents(vars(kind))[0].update(members)
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


def patch_time(module: ModuleType) -> None:
    for name in vars(Clock).keys() & REAL.keys():
        if not name.startswith("_"):
            setattr(module, name, getattr(clock, name))


def patch_datetime(module: ModuleType) -> None:
    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(clock.time(), tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, module.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(clock.time())

    patch_type(module.datetime, now=classmethod(now), utcnow=classmethod(utcnow))
    patch_type(module.date, today=classmethod(today))


def patch_uuid(module: ModuleType) -> None:
    """Without the system's library, `uuid1` takes its time from Python."""
    vars(module)["_generate_time_safe"] = None
