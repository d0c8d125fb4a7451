"""Runs a script's lines, and writes down what a test could assert of them.

Each observation has the expression that gives it. Only what is public is looked at, so a change in how an object
keeps its state is no difference.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import islice
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.values import TooLarge, Writer
else:
    from .values import TooLarge, Writer

LONGEST_VALUE = 20_000
LONGEST_MESSAGE = 200
MOST_ITEMS = 50
MOST_MEMBERS_OPENED = 8
MOST_OBSERVATIONS = 300
DEEPEST = 3
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
WRONG_SIGNATURE = re.compile(r"\(\) (got an unexpected keyword|got multiple values|missing \d+ required|takes )")
LACKING = re.compile(r"^'(\w+)' object has no attribute")
BUILT_IN = {"NoneType", "bool", "int", "float", "str", "bytes", "list", "tuple", "dict", "set"}
# The value itself, in the expression of an observation.
IT = "\0"

# The line's subject; the expression, or "" for the line's result as it was returned; the kind; and the text.
# The kind is `value` for a literal, `opaque` where that leaves something out, `raised`, or `missing` for a name.
Observation = tuple[str, str, str, str]


class PublicWriter(Writer):
    """A dataclass is opaque too, and is opened like any other object, as its fields may be private."""

    deepest = 50

    def __init__(self) -> None:
        super().__init__()
        self.room, self.is_whole = LONGEST_VALUE, True

    def record(self, value: Any, kind: type) -> str | None:
        has_fields = hasattr(kind, "__dataclass_fields__") or hasattr(kind, "__fields_set__")
        return None if has_fields else super().record(value, kind)

    def opaque(self, value: object, kind: type) -> str:
        self.is_whole = False
        return super().opaque(value, kind)


def written(value: object) -> tuple[str, str]:
    writer = PublicWriter()
    text = writer.write(value)
    return ("value", text) if writer.is_whole and not ADDRESS.search(text) else ("opaque", ADDRESS.sub("", text))


def raised(error: BaseException) -> tuple[str, str]:
    """The text is `module:Class: message`, with the nearest class that a test can import."""
    if isinstance(error, (MemoryError, RecursionError, TooLarge)):
        raise error
    try:
        message = ADDRESS.sub("", str(error))[:LONGEST_MESSAGE]
    except Exception:
        message = ""
    lacking = LACKING.match(message)
    is_missing = (
        isinstance(error, (NameError, ImportError))
        or (isinstance(error, AttributeError) and not (lacking and lacking[1] in BUILT_IN))
        or (isinstance(error, TypeError) and bool(WRONG_SIGNATURE.search(message)))
    )
    kind = next(base for base in type(error).__mro__ if base.__qualname__.isidentifier())
    return "missing" if is_missing else "raised", f"{kind.__module__}:{kind.__qualname__}: {message}"


def observe(prelude: list[str], lines: list[list[Any]], opens: bool) -> list[Observation]:
    """Objects are opened only after the last line, since reading one can change it."""
    names: dict[str, Any] = {"__name__": "case"}
    try:
        exec("\n".join(prelude), names)
    except BaseException as error:
        return [("", "", "missing", raised(error)[1])]
    found: list[Observation] = []
    failed = set()
    for subject, variable, code in lines:
        try:
            value = eval(compile(code, "<case>", "eval" if variable else "exec"), names)
        except BaseException as error:
            found.append((subject, "", *raised(error)))
            failed.add(subject.partition(".")[0])
            continue
        names[variable or "_"] = value
        if "." not in subject:
            found.append((subject, "", *written(value)))
    whole = {subject for subject, _, kind, _ in found if kind == "value"}
    for subject, variable, _ in lines if opens else ():
        if variable and subject.partition(".")[0] not in failed and subject not in whole:
            found += islice(((subject, *each) for each in opened(names[variable], IT, 0)), MOST_OBSERVATIONS)
    return found


def opened(value: Any, expression: str, depth: int) -> Iterator[tuple[str, str, str]]:
    kind, text = written(value)
    if kind == "opaque" and depth < DEEPEST:
        for form in views_of(value):
            inner = form.replace(IT, expression)
            try:
                part = eval(form.replace(IT, "it"), {"it": value, "islice": islice})
            except BaseException as error:
                yield (inner, *raised(error))
            else:
                yield from opened(part, inner, depth + 1)
    yield expression, kind, text


def views_of(value: Any) -> list[str]:
    """The expressions that show more of a value which no literal writes."""
    kind = type(value)
    if isinstance(value, (type, FunctionType, ModuleType, str, bytes)):
        return []
    if isinstance(value, (list, tuple)):
        return [f"{IT}[{index}]" for index in range(min(len(value), MOST_MEMBERS_OPENED))] + [f"len({IT})"]
    if isinstance(value, dict):
        keys = [key for key in islice(value, MOST_MEMBERS_OPENED) if type(key) in (str, int)]
        return [f"{IT}[{key!r}]" for key in keys] + [f"set({IT})"]
    if isinstance(value, (set, frozenset)):
        return [f"len({IT})"]
    if hasattr(kind, "getvalue"):
        return [f"{IT}.getvalue()"]
    if isinstance(value, Iterator):
        return [f"list(islice({IT}, {MOST_ITEMS}))"]
    views = [f"{IT}.{name}" for name in public_names(value)]
    if isinstance(value, Collection):
        views.append(
            f"{'dict' if isinstance(value, Mapping) else 'set' if isinstance(value, AbstractSet) else 'list'}({IT})"
        )
    if any("__str__" in vars(base) for base in kind.__mro__[:-1]):
        views.append(f"str({IT})")
    return views + ([] if kind.__name__.startswith("_") else [f"type({IT}).__name__"])


def public_names(value: object) -> list[str]:
    held = {name for name, each in getattr(value, "__dict__", {}).items() if not callable(each)}
    members = {name: each for base in reversed(type(value).__mro__) for name, each in vars(base).items()}
    held |= {
        name for name, each in members.items() if isinstance(each, (property, cached_property, MemberDescriptorType))
    }
    return sorted(name for name in held if name.isidentifier() and not name.startswith("_"))
