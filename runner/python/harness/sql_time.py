"""Gives SQLite the check's clock. It would ask the kernel for `'now'`, and so disagree with Python."""

from __future__ import annotations

from _thread import allocate_lock
from functools import partial, wraps
from types import ModuleType
from typing import Any

from .clock import REAL, SECOND, clock

# Where each function takes a time. One that is left out means now.
TIME_PLACES = {
    "date": [0],
    "time": [0],
    "datetime": [0],
    "julianday": [0],
    "unixepoch": [0],
    "strftime": [1],
    "timediff": [0, 1],
}
KEYWORDS = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}


def now() -> str:
    seconds, rest = divmod(clock.wall + clock.read(0), SECOND)
    return f"{REAL['strftime']('%Y-%m-%d %H:%M:%S', REAL['gmtime'](seconds))}.{rest // 10**6:03}Z"


def with_now(name: str, given: tuple[object, ...]) -> list[object]:
    arguments = [*given, "now"] if len(given) == TIME_PLACES[name][0] else [*given]
    for place in TIME_PLACES[name]:
        value = arguments[place] if place < len(arguments) else None
        word = value.lower() if isinstance(value, str) else ""
        if word == "now":
            arguments[place] = now()
        elif word in ("subsec", "subsecond") and name != "timediff":
            arguments.insert(place, now())
    return arguments


def patch_sqlite(module: ModuleType) -> None:
    """Each connection gets functions of the same names, which have a plain connection compute the result."""
    open_plain = module.connect
    plain, turn = open_plain(":memory:", check_same_thread=False), allocate_lock()

    def compute(name: str, *given: object) -> object:
        arguments = with_now(name, given)
        with turn:
            return plain.execute(f"select {name}({','.join('?' * len(arguments))})", arguments).fetchall()[0][0]

    def exists(name: str) -> bool:
        try:
            compute(name, None, None)
        except module.OperationalError:
            return False
        return True

    names = list(filter(exists, TIME_PLACES))

    @wraps(open_plain)
    def connect(*arguments: Any, **keywords: Any) -> Any:
        connection = open_plain(*arguments, **keywords)
        # An index or a generated column takes only a deterministic function.
        define = partial(module.Connection.create_function, connection, deterministic=True)
        # The real clock has no periods.
        if clock.periods:
            for name in names:
                define(name, 2 if name == "timediff" else -1, partial(compute, name))
            for keyword, name in KEYWORDS.items():
                define(keyword, 0, partial(compute, name))
        return connection

    vars(module)["connect"] = connect
