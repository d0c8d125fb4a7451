"""Has the interpreter tell the recorder of each call."""

from __future__ import annotations

import json
import sys
import threading
from collections.abc import Callable
from types import CodeType
from typing import Any

from .record import Recorder

# One that Python keeps for no kind of tool.
TOOL = 3


def start(job_path: str) -> None:
    """Listening slows every call, so it begins only as the first of the project's files is loaded."""
    with open(job_path, encoding="utf-8") as file:
        recorder = Recorder(json.load(file))
    is_waiting = True

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        nonlocal is_waiting
        if is_waiting and event == "exec" and recorder.path_of(getattr(details[0], "co_filename", "<none>")):
            is_waiting = False
            recorder.introduce()
            listen(recorder)

    sys.addaudithook(on_event)


def listen(recorder: Recorder) -> None:
    """From Python 3.12, code outside the project is heard once and then runs at full speed."""
    monitoring = getattr(sys, "monitoring", None)
    if monitoring is None or monitoring.get_tool(TOOL):
        threading.setprofile(recorder.hear)
        sys.setprofile(recorder.hear)
        return

    def tell(event: str, if_outside: object) -> Callable[..., object]:
        def callback(code: CodeType, _: int, result: object = None) -> object:
            if not recorder.path_of(code.co_filename):
                return if_outside
            recorder.hear(sys._getframe(1), event, result)
            return None

        return callback

    events, leave = monitoring.events, monitoring.DISABLE
    callbacks = {
        **dict.fromkeys((events.PY_START, events.PY_RESUME), tell("call", leave)),
        **dict.fromkeys((events.PY_RETURN, events.PY_YIELD), tell("return", leave)),
        # It cannot be turned off for one place.
        events.PY_UNWIND: tell("unwind", None),
    }
    monitoring.use_tool_id(TOOL, "patchdesk")
    for event, callback in callbacks.items():
        monitoring.register_callback(TOOL, event, callback)
    monitoring.set_events(TOOL, sum(callbacks))
