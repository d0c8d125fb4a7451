"""Puts asyncio's own event loop on the check's clock."""

from __future__ import annotations

import asyncio
import math
import sys
from collections.abc import Awaitable
from typing import Any

from . import PROJECT
from .clock import SECOND, STEP, THREADS, clock

# About what one turn of the loop really takes.
TURN = 20 * STEP


def patch_timers(loop_class: Any) -> None:
    original = loop_class.call_at
    latest: dict[float, float] = {}

    def call_at(self: Any, when: float, *arguments: Any, **keywords: Any) -> Any:
        # On a real clock no two timers tie. The loop's heap would fire those that do in any order.
        if not clock.step and isinstance(when, float):
            latest[when] = math.nextafter(latest[when], math.inf) if when in latest else when
            when = latest[when]
        return original(self, when, *arguments, **keywords)

    loop_class.call_at = call_at
    # The loop's readings are too fine to show in the time of day, as their number varies with Python's version.
    loop_class.time = lambda self: (clock.uptime + clock.read(1, TURN)) / SECOND


def patch_selector(loop_class: Any) -> None:
    initialize = loop_class.__init__

    def __init__(self: Any, selector: Any = None) -> None:
        initialize(self, selector)
        selector, original = self._selector, self._selector.select

        def select(timeout: float | None = None) -> Any:
            # The first descriptor is the loop's own, by which other threads wake it.
            if len(selector.get_map()) > 1:
                clock.admit(THREADS)
            return clock.wait(original, timeout) if timeout else original(timeout)

        selector.select = select

    loop_class.__init__ = __init__


def install() -> None:
    patch_timers(asyncio.BaseEventLoop)
    patch_selector(asyncio.selector_events.BaseSelectorEventLoop)
    original = asyncio.sleep

    async def sleep(delay: float, result: Any = None) -> Any:
        # Libraries call sleep(0) to let other tasks run. Only the project's own counts as a sleep.
        if delay > 0 or (delay <= 0 and sys._getframe(1).f_code.co_filename.startswith(PROJECT)):
            clock.record(delay)
        return await original(delay, result)

    vars(asyncio)["sleep"] = vars(asyncio.tasks)["sleep"] = sleep


shared: list[asyncio.AbstractEventLoop] = []


def wait_for(work: Awaitable[object]) -> object:
    """A check's setup and call share one loop, so that what the first makes works in the second."""
    if not shared:
        shared.append(asyncio.new_event_loop())
    asyncio.set_event_loop(shared[0])
    return shared[0].run_until_complete(work)
