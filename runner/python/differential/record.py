"""Runs inside the tests, and writes down the calls by which they come to a change.

A step is one call from outside the project into it. Steps that share an object form a story, such as making a cache,
filling it and reading it. A story is written once one of its steps comes to a change. A call of the changed function
from inside the project is written too, as a story of one step.
"""

from __future__ import annotations

import json
import os
import re
import sys
import threading
from contextlib import suppress
from opcode import opmap
from types import CodeType, FrameType, FunctionType
from typing import Any

from .callees import Callee, Callees, attributes_of, closure_of, exported, name_of
from .describe import Describer, Unrecordable
from .source import focus_on, overlaps
from .stories import Step, Stories
from .terms import Term

FUNCTION, GENERATOR, COROUTINE, ASYNC_GENERATOR = 0x1, 0x20, 0x80, 0x200
DRAINS = {GENERATOR: "some", COROUTINE: "await", ASYNC_GENERATOR: "await some"}
RESUMABLE = GENERATOR | COROUTINE | ASYNC_GENERATOR
MOST_CALLS_OF_ONE = 3000
MOST_INNER_CALLS_OF_ONE = 100
TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|tests?\.py$|conftest\.py$)")


class Known:
    """What one code object of the project means to the changes."""

    def __init__(self, code: CodeType, path: str, changes: list[dict[str, Any]]) -> None:
        # Held, so that no other code gets its address.
        self.code = code
        self.origin = f"{path}:{code.co_firstlineno}"
        self.is_test = bool(TEST_FILE.search(path)) and all(path != change["path"] for change in changes)
        self.calls = self.inner_calls = 0
        self.reaches: dict[int, str] = {}
        line, names = (code.co_firstlineno,) * 2, set(code.co_names)
        for change in () if self.is_test or code.co_name == "<module>" else changes:
            focus, is_here = change["focus"], path == change["path"]
            if is_here and any(each.span[0] == line[0] for each in focus.functions) or names & focus.defines:
                self.reaches[change["change"]] = "changed"
            elif is_here and any(overlaps(span, line) for span in focus.classes) or names & focus.leads:
                self.reaches[change["change"]] = "near"


class Active(threading.local):
    """The call from outside that this thread is in."""

    frame: FrameType | None = None
    step: Step | None = None


class Recorder:
    def __init__(self, job: dict[str, Any]) -> None:
        self.root: str = os.path.realpath(job["root"]) + "/"
        self.changes: list[dict[str, Any]] = job["changes"]
        for change in self.changes:
            change["focus"] = focus_on(self.root + change["path"], change["lines"], change["isRemoval"])
        self.paths: dict[str, str | None] = {}
        self.known: dict[int, Known] = {}
        self.callees, self.active = Callees(), Active()
        self.suspended: dict[int, Step] = {}
        self.said: set[str] = set()
        # Tests replace functions of `os` and `json` with mocks, so what writing needs is taken now.
        self.file = open(job["out"], "ab", buffering=0)
        self.encode = json.JSONEncoder().encode
        self.stories = Stories(self.write)
        self.search_path: list[str] = []

    def write(self, line: dict[str, Any]) -> None:
        if self.search_path != sys.path:
            self.introduce()
        self.file.write(self.encode(line).encode() + b"\n")

    def introduce(self) -> None:
        self.search_path = list(sys.path)
        path = [self.portable(os.path.realpath(entry)) for entry in sys.path]
        self.write({"python": self.portable(sys.executable), "path": path, "pytest": "_pytest" in sys.modules})

    def portable(self, path: str) -> str:
        """The search runs in another copy of the project."""
        return "./" + path[len(self.root) :] if f"{path}/".startswith(self.root) else path

    def path_of(self, filename: str) -> str | None:
        if filename not in self.paths:
            self.paths[filename] = None
            # A test may have mocked what this needs.
            with suppress(Exception):
                real = os.path.realpath(filename)
                if real.startswith(self.root) and real.endswith(".py") and "/site-packages/" not in real:
                    self.paths[filename] = real[len(self.root) :]
        return self.paths[filename]

    def hear(self, frame: FrameType, event: str, result: Any) -> None:
        try:
            if event == "call":
                filename = frame.f_code.co_filename
                if path := self.paths[filename] if filename in self.paths else self.path_of(filename):
                    self.enter(frame, path)
            elif frame is self.active.frame and event in ("return", "unwind"):
                self.leave(frame, result if event == "return" else None)
        except Exception:
            # An error here would be raised in the test's own call.
            return

    def enter(self, frame: FrameType, path: str) -> None:
        code, active = frame.f_code, self.active
        known = self.known.get(id(code)) or self.known.setdefault(id(code), Known(code, path, self.changes))
        if code.co_flags & RESUMABLE and not is_starting(frame):
            if active.frame is None and id(frame) in self.suspended:
                active.frame, active.step = frame, self.suspended[id(frame)]
        elif active.frame is None:
            self.suspended.pop(id(frame), None)
            known.calls += 1
            if known.calls <= MOST_CALLS_OF_ONE and (step := self.step_of(frame, known, is_inner=False)):
                active.frame, active.step = frame, step
        elif "changed" in known.reaches.values() and known.inner_calls < MOST_INNER_CALLS_OF_ONE:
            known.inner_calls += 1
            if step := self.step_of(frame, known, is_inner=True):
                self.stories.mark(step, {change: "inner" for change, how in known.reaches.items() if how == "changed"})
        if active.step and known.reaches:
            self.stories.mark(active.step, known.reaches)

    def leave(self, frame: FrameType, result: Any) -> None:
        step, self.active.frame, self.active.step = self.active.step, None, None
        if step and frame.f_code.co_flags & RESUMABLE:
            self.suspended[id(frame)] = step
        elif step and (type(result) is FunctionType or self.is_own(type(result))):
            self.stories.track(result, step)

    def is_own(self, kind: type) -> bool:
        return bool(self.path_of(attributes_of(sys.modules.get(kind.__module__)).get("__file__") or "<none>"))

    def step_of(self, frame: FrameType, known: Known, is_inner: bool) -> Step | None:
        code = frame.f_code
        callee = self.callees.find(code, frame.f_globals)
        if known.is_test and not (callee and callee.owner):
            return None
        values = dict(frame.f_locals) if code.co_flags & FUNCTION else {}
        first = values.get(code.co_varnames[0]) if code.co_argcount else None
        if known.is_test and not (self.stories.variable_of(first) or code.co_name == "__init__" and is_helper(first)):
            return None
        # A project may name its test files as it likes.
        if code.co_name.startswith("test_") or any(base.__name__ == "TestCase" for base in type(first).__mro__):
            return None
        # An inner call is no part of a story, which makes it already.
        if is_inner and callee and callee.owner and self.stories.variable_of(first):
            return None
        describer = Describer(self.root, (lambda _: None) if is_inner else self.stories.variable_of)
        try:
            call = self.call_of(callee, first, values, describer) if callee else self.returned(code, values, describer)
        except Unrecordable as error:
            self.say(known, f"{code.co_name} is called with {error}")
            return None
        for each in describer.dropped:
            self.say(known, f"{code.co_name} is called with {each}")
        if call is None:
            return None
        call = call._replace(origin=known.origin)
        if code.co_flags & RESUMABLE and not is_context_manager(callee):
            call = Term("drain", DRAINS[code.co_flags & RESUMABLE], (call,))
        step = self.stories.add(call, known.origin)
        if step and callee and code.co_name == "__init__" and not is_inner:
            self.stories.track(first, step)
        return step

    def call_of(self, callee: Callee, first: Any, values: dict[str, Any], describer: Describer) -> Term | None:
        kind, name, owner, function = callee
        target: Term | None
        if kind == "function":
            found = exported(function.__globals__["__name__"], name, function.__globals__.get(name))
            target = Term("name", found) if found else None
        elif kind in ("class", "static") or name == "__init__":
            made = first if kind == "class" or name == "__new__" else owner if kind == "static" else type(first)
            # A class that a test defines inside a function cannot be imported, but its base can.
            found = name_of(made) or name_of(owner)
            target = Term("name", found if name in ("__init__", "__new__") else f"{found}.{name}") if found else None
        else:
            if name.startswith("_") and "__" in name.strip("_"):
                # Its name is mangled, so only its own class calls it.
                return None
            target = Term("attr", name, (describer.value(first),))
        if target is None or kind == "get":
            return target
        skip = kind not in ("function", "static") or name == "__new__"
        arguments = describer.arguments(function, values, int(skip))
        if kind == "set":
            return Term("assign", name, (*target.items, *arguments))
        return Term("call", "", (target, *arguments))

    def returned(self, code: CodeType, values: dict[str, Any], describer: Describer) -> Term | None:
        """A call of a function that an earlier step returned, as a decorator does."""
        for function, target in self.stories.functions_with(code):
            if all(values.get(name) is value for name, value in closure_of(function).items()):
                return Term("call", "", (target, *describer.arguments(function, values, 0)))
        return None

    def say(self, known: Known, text: str) -> None:
        for change, how in () if text in self.said else known.reaches.items():
            if how == "changed":
                self.write({"change": change, "unrecorded": text})
        self.said.add(text)


def is_starting(frame: FrameType) -> bool:
    """A generator is heard each time that it goes on, and has its arguments only the first time."""
    if "RESUME" not in opmap:
        return frame.f_lasti < 0
    operation, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return operation == opmap["RESUME"] and argument & 3 == 0


def is_helper(value: object) -> bool:
    """Whether an object of a test file's class is data for a test, and not the test itself."""
    return not type(value).__name__.startswith("Test")


def is_context_manager(callee: Callee | None) -> bool:
    outer = callee and (vars(callee.owner) if callee.owner else callee.function.__globals__).get(callee.name)
    return type(outer) is FunctionType and outer.__code__.co_filename.endswith("contextlib.py")
