"""Notes which test executes which lines of some files. runner/src/runners/python/coverage.ts reads its lines."""

import atexit
import json
import os
import sys
import threading
from typing import Any, Dict, Optional

from . import channel

# Of the six ids that Python gives to tools, 3 and 4 are meant for none in particular.
TOOL = 4


class Lines:
    def __init__(self, job: Dict[str, Any]) -> None:
        self.wanted = {os.path.realpath(os.path.join(job["root"], path)): path for path in job["sources"]}
        self.names = {os.path.basename(path) for path in job["sources"]}
        self.paths = {}  # type: dict[str, str | None]
        self.seen = set()  # type: set[tuple[str, int]]
        self.test = None  # type: str | None
        # Tests replace functions of `os` and `json` with mocks, so what is needed is taken now.
        self.file = os.open(job["out"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        self.write, self.getpid, self.realpath = os.write, os.getpid, os.path.realpath
        self.encode = json.JSONEncoder().encode
        self.pid = os.getpid()
        self.check = lambda: None  # type: Any

    def path_of(self, name: str) -> Optional[str]:
        if name not in self.paths:
            is_named_so = name.rpartition("/")[2] in self.names
            self.paths[name] = self.wanted.get(self.realpath(name)) if is_named_so else None
        return self.paths[name]

    def note(self, path: str, line: int) -> None:
        if (path, line) in self.seen:
            return
        self.seen.add((path, line))
        # Only a test's end is sure to come. Any other process may leave without running a line of ours.
        if self.test is None or self.getpid() != self.pid:
            self.send({"path": path, "lines": [line], "id": self.test})

    def hear(self, kind: str, fields: Dict[str, object]) -> None:
        """What runs between one test's result and the next one's beginning belongs to no test."""
        if kind not in ("begin", "test", "end") or " (subtest " in str(fields.get("id")):
            return
        seen, self.seen = list(self.seen), set()
        if self.test is not None:
            for path in {path for path, _ in seen}:
                self.send({"path": path, "lines": [line for each, line in seen if each == path], "id": self.test})
        self.test = str(fields["id"]) if kind == "begin" else None
        self.check()

    def send(self, message: Dict[str, object]) -> None:
        try:
            self.write(self.file, (self.encode(message) + "\n").encode("ascii"))
        except OSError:
            # A child may have closed every file, and an error here would fail the line that it runs.
            return


def monitor(lines: Lines, monitoring: Any) -> None:
    """From Python 3.12, which lets several tools watch, and leaves other files at full speed."""

    def on_line(code: Any, line: int) -> Any:
        path = lines.path_of(code.co_filename)
        return lines.note(path, line) if path else monitoring.DISABLE

    monitoring.use_tool_id(TOOL, "patchdesk")
    monitoring.register_callback(TOOL, monitoring.events.LINE, on_line)
    monitoring.set_events(TOOL, monitoring.events.LINE)


def trace(lines: Lines) -> None:
    def on_line(frame: Any, event: str, _: Any) -> Any:
        if event == "line":
            lines.note(lines.path_of(frame.f_code.co_filename) or "", frame.f_lineno)
        return on_line

    def on_call(frame: Any, *_: Any) -> Any:
        return on_line if lines.path_of(frame.f_code.co_filename) else None

    def check() -> None:
        """There is one tracer, and the project's own coverage tool may have taken its place."""
        if sys.gettrace() is not on_call:
            lines.send({"isBlind": True})

    lines.check = check
    atexit.register(check)
    threading.settrace(on_call)
    sys.settrace(on_call)


def start(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        lines = Lines(json.load(file))
    channel.LISTENERS.append(lines.hear)
    if hasattr(sys, "monitoring"):
        monitor(lines, sys.monitoring)
    else:
        trace(lines)
