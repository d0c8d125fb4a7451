"""An event loop on the check's clock. It needs no sockets or threads, so it behaves alike in every sandbox."""

from __future__ import annotations

import asyncio
import errno
import sys
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

from . import PROJECT
from .clock import REAL, SECOND, UPTIME, clock


class Waiter:
    """Stands where a selector would: waiting for a timer moves the clock."""

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            REAL["sleep"](0.002)
        elif timeout > 0:
            clock.advance(timeout)
        return []


class VirtualLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = Waiter()
        self._clock_resolution = 1e-7

    def time(self) -> float:
        return (UPTIME + clock.read()) / SECOND

    def _process_events(self, events: object) -> None:
        """There is no input or output to wait for."""

    def _write_to_self(self) -> None:
        """The loop never blocks for long, so another thread need not wake it."""

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        """Runs the function at once, which gives calls and sleeps the same order every time."""
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future

    async def create_connection(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise OSError(errno.ENETUNREACH, "Network is unreachable")


def install() -> None:
    events: Any = asyncio.events
    policy = getattr(events, "_BaseDefaultEventLoopPolicy", None) or events.BaseDefaultEventLoopPolicy
    events._event_loop_policy = type("VirtualPolicy", (policy,), {"_loop_factory": VirtualLoop})()
    # Pyodide starts with a loop of its own already running, and its own `asyncio.run`.
    events._set_running_loop(None)
    vars(asyncio)["run"] = asyncio.runners.run
    original = asyncio.sleep

    async def sleep(delay: float, result: Any = None) -> Any:
        # Libraries call sleep(0) to let other tasks run. Only the project's own counts as a sleep.
        if delay > 0 or (delay <= 0 and sys._getframe(1).f_code.co_filename.startswith(PROJECT)):
            clock.record(delay)
        return await original(delay, result)

    vars(asyncio)["sleep"] = vars(asyncio.tasks)["sleep"] = sleep


shared: list[VirtualLoop] = []


def wait_for(work: Awaitable[object]) -> object:
    """A check's setup and call share one loop, so that what the first makes works in the second."""
    if not shared:
        shared.append(VirtualLoop())
    asyncio.set_event_loop(shared[0])
    return shared[0].run_until_complete(work)
