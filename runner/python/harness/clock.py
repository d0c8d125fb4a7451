"""A clock that starts at the same moment in every check, and that sleeping moves at no cost in real time."""

from __future__ import annotations

import _thread
import gc
import operator
import sys
import time
from types import ModuleType
from typing import Any

from .channel import Channel
from .endings import limit

SECOND = 10**9
START = 1_767_225_600 * SECOND  # 2026-01-01T00:00:00Z
UPTIME = 1000 * SECOND
MOST_SLEEPS = 1000
# Code that reads the clock this often without sleeping is waiting for it to move.
PATIENT_READS = 1000

REAL = dict(vars(time))


class Clock:
    channel: Channel

    def __init__(self) -> None:
        self.elapsed = 0
        self.reads = 0
        self.sleeps = 0
        self.allowance: float | None = None

    def start(self, channel: Channel, allowance: float | None) -> None:
        """`allowance` is the seconds that the check may sleep, or None where sleep is free."""
        self.channel, self.allowance = channel, allowance
        self.elapsed = self.reads = self.sleeps = 0

    def record(self, seconds: float) -> None:
        self.sleeps += 1
        if self.sleeps <= MOST_SLEEPS:
            self.channel.tell({"kind": "sleep", "seconds": min(max(float(seconds), 0.0), 1e15)})
        elif self.allowance is None:
            self.channel.abort(limit("time"))

    def advance(self, seconds: float) -> None:
        self.elapsed += round(seconds * SECOND)
        self.reads = 0
        if self.allowance is not None:
            self.allowance -= seconds
            if self.allowance < 0:
                self.channel.abort(limit("time"))
        if _thread._count():
            # The sleeper may be waiting for another thread, which needs real time to get on.
            REAL["sleep"](min(seconds, 0.002))

    def read(self) -> int:
        self.reads += 1
        if self.reads > PATIENT_READS:
            self.elapsed += SECOND // 10_000
        return self.elapsed

    def sleep(self, seconds: float, /) -> None:
        length = seconds if isinstance(seconds, float) else operator.index(seconds)
        if not 0 <= length < 9e9:
            # Raises the error that such a length gets from Python itself.
            REAL["sleep"](length)
        self.record(length)
        self.advance(length)

    def time_ns(self) -> int:
        return START + self.read()

    def time(self) -> float:
        return self.time_ns() / SECOND

    def monotonic_ns(self) -> int:
        return UPTIME + self.read()

    def monotonic(self) -> float:
        return self.monotonic_ns() / SECOND

    perf_counter, perf_counter_ns = monotonic, monotonic_ns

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


def patch_time(module: ModuleType) -> None:
    for name in vars(Clock).keys() & REAL.keys():
        if not name.startswith("_"):
            setattr(module, name, getattr(clock, name))


def patch_datetime(module: ModuleType) -> None:
    """Changes the built-in classes in place. A subclass in their stead would show in `type()` and `repr()`."""

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(clock.time(), tz)

    def utcnow(cls: Any) -> Any:
        return now(cls, module.timezone.utc).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(clock.time())

    gc.get_referents(vars(module.datetime))[0].update(now=classmethod(now), utcnow=classmethod(utcnow))
    gc.get_referents(vars(module.date))[0].update(today=classmethod(today))
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()


def keep_real_time(module: ModuleType) -> None:
    """For modules that wait on other threads and processes: their time-outs would never end on a still clock."""
    for name in ("time", "_time"):
        if callable(getattr(module, name, None)):
            setattr(module, name, REAL["monotonic"])
    if getattr(module, "time", None) is time:
        real = ModuleType("time")
        vars(real).update(REAL)
        vars(module)["time"] = real
