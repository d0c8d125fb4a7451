"""Turns an exception into the ending that the host records."""

from __future__ import annotations

import sys

from . import PROJECT
from .channel import Message
from .values import TooLarge, bases_of, name_of

LONGEST_MESSAGE = 16 * 1024


def limit(name: str) -> Message:
    return {"kind": "limit", "limit": name}


def ending_of(error: BaseException, phase: str) -> Message:
    kind = type(error)
    if issubclass(kind, MemoryError):
        return limit("memory")
    if kind is TooLarge:
        return limit("output")
    if isinstance(error, SystemExit):
        return {"kind": "exited", "code": exit_code_of(error)}
    types = [name_of(base)[:200] for base in bases_of(kind) if base is not object]
    return {"kind": "raised", "phase": phase, "types": types[:100], "message": message_of(error), **place_of(error)}


def exit_code_of(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return int(request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    return 1


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:LONGEST_MESSAGE]
    except BaseException:
        return "<the exception's text could not be read>"


def place_of(error: BaseException) -> Message:
    """The innermost line that lies in a project file."""
    places: list[tuple[str | None, int | None]] = []
    step = vars(BaseException)["__traceback__"].__get__(error)
    while step is not None:
        places.append((step.tb_frame.f_code.co_filename, step.tb_lineno))
        step = step.tb_next
    if isinstance(error, SyntaxError):
        places.append((error.filename, error.lineno))
    for path, line in reversed(places):
        if isinstance(path, str) and path.startswith(f"{PROJECT}/") and isinstance(line, int):
            return {"file": path[len(PROJECT) + 1 :], "line": line}
    return {}
