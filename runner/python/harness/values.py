"""Writes a value as a Python literal, without calling any method that the value's own class defines."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterable
from typing import Any

# A private copy, so that code which replaces `repr` or `type` does not change what is observed.
globals()["__builtins__"] = dict(vars(builtins))

LIMIT = 4 * 1024 * 1024
DEEPEST = 300
# CPython refuses to write much longer integers in decimal, and takes quadratic time over them.
LONGEST_DECIMAL_BITS = 2000

bases_of: Callable[[type], tuple[type, ...]] = vars(type)["__mro__"].__get__
name_of: Callable[[type], str] = vars(type)["__name__"].__get__
attributes_of: Callable[[type], dict[str, Any]] = vars(type)["__dict__"].__get__


class TooLarge(Exception):
    """The literal would be longer than a check may report."""


def write_value(value: object) -> str:
    return with_room(Writer().write, value)


def write_call(name: str, arguments: Iterable[object], keywords: dict[str, object]) -> str:
    return with_room(Writer().call, name, arguments, keywords)


def with_room(write: Callable[..., str], *arguments: object) -> str:
    """How deep a value may be must not depend on how deep the caller is, or on the limit that it has set."""
    allowed = sys.getrecursionlimit()
    sys.setrecursionlimit(min(allowed, 2**30) + 5 * DEEPEST)
    try:
        return write(*arguments)
    finally:
        sys.setrecursionlimit(allowed)


def write_scalar(value: Any, kind: type) -> str | None:
    if value is None or kind is bool:
        return repr(value)
    if issubclass(kind, int):
        return hex(int.__index__(value)) if int.bit_length(value) > LONGEST_DECIMAL_BITS else int.__repr__(value)
    if issubclass(kind, float):
        return float.__repr__(value)
    for sequence in (str, bytes, bytearray):
        if issubclass(kind, sequence):
            if sequence.__len__(value) > LIMIT:
                raise TooLarge
            if sequence is bytearray:
                return f"bytearray({bytes(bytearray.copy(value))!r})"
            return sequence.__repr__(value)
    return None


def is_a(kind: type, module: str, name: str) -> bool:
    """A module that was never imported has no instances, so none is imported here."""
    base = getattr(sys.modules.get(module), name, None)
    return any(base is each for each in bases_of(kind))


def read(value: object, module: str, name: str, fields: str) -> list[Any]:
    """Reads fields through the base class, past any property that a subclass lays over them."""
    base = getattr(sys.modules[module], name)
    return [getattr(base, field).__get__(value) for field in fields.split()]


def fields_of(value: object, kind: type) -> dict[str, object] | None:
    """The fields of a dataclass or a pydantic model."""
    if is_a(kind, "pydantic.main", "BaseModel") or is_a(kind, "pydantic.v1.main", "BaseModel"):
        return {**object.__getattribute__(value, "__dict__"), **(getattr(value, "__pydantic_extra__", None) or {})}
    if any("__dataclass_fields__" in attributes_of(base) for base in bases_of(kind)):
        fields = sys.modules["dataclasses"].fields(kind)
        return {field.name: object.__getattribute__(value, field.name) for field in fields}
    return None


def label_of(kind: type) -> str:
    name = name_of(kind).partition("[")[0]
    return name if name.isidentifier() else "object"


def in_reading_order(text: str) -> tuple[int, str]:
    return (len(text) if text.isdigit() else 0, text)


class Writer:
    deepest = DEEPEST

    def __init__(self) -> None:
        self.room = LIMIT
        self.enclosing: set[int] = set()

    def write(self, value: Any) -> str:
        kind = type(value)
        is_plain = type(kind) is type or not is_a(kind, "enum", "Enum")
        text = write_scalar(value, kind) if is_plain else None
        self.room -= len(text or "") + 2
        if self.room < 0:
            raise TooLarge
        if text is not None:
            return text
        if id(value) not in self.enclosing and len(self.enclosing) < self.deepest:
            self.enclosing.add(id(value))
            try:
                text = (self.container(value, kind) if is_plain else None) or self.record(value, kind)
            except (TooLarge, MemoryError):
                raise
            except Exception:
                # An object whose fields cannot be read is opaque.
                text = None
            finally:
                self.enclosing.remove(id(value))
        return text or self.opaque(value, kind)

    def opaque(self, value: object, kind: type) -> str:
        return f"<{label_of(kind)}>"

    def container(self, value: Any, kind: type) -> str | None:
        if issubclass(kind, list):
            return f"[{', '.join([self.write(item) for item in list.__iter__(value)])}]"
        if issubclass(kind, tuple):
            items = [self.write(item) for item in tuple.__iter__(value)]
            return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
        if issubclass(kind, dict):
            pairs = [f"{self.write(key)}: {self.write(item)}" for key, item in dict.items(value)]
            return "{" + ", ".join(pairs) + "}"
        if issubclass(kind, set):
            return self.members(set.__iter__(value)) or "set()"
        if issubclass(kind, frozenset):
            return f"frozenset({self.members(frozenset.__iter__(value))})"
        return None

    def members(self, members: Iterable[object]) -> str:
        items = sorted([self.write(member) for member in members], key=in_reading_order)
        return "{" + ", ".join(items) + "}" if items else ""

    def record(self, value: Any, kind: type) -> str | None:
        if is_a(kind, "enum", "Enum"):
            return self.call(label_of(kind), [object.__getattribute__(value, "_value_")])
        if issubclass(kind, complex):
            return self.call("complex", read(value, "builtins", "complex", "real imag"))
        if is_a(kind, "decimal", "Decimal"):
            return self.call("Decimal", [sys.modules["decimal"].Decimal.__str__(value)])
        if is_a(kind, "fractions", "Fraction"):
            return self.call("Fraction", read(value, "fractions", "Fraction", "numerator denominator"))
        if is_a(kind, "uuid", "UUID"):
            return self.call("UUID", [sys.modules["uuid"].UUID.__str__(value)])
        fields = fields_of(value, kind)
        return self.moment(value, kind) if fields is None else self.call(label_of(kind), [], fields)

    def moment(self, value: Any, kind: type) -> str | None:
        day, hour = "year month day", "hour minute second microsecond"
        for name, fields in (("datetime", f"{day} {hour}"), ("time", hour)):
            if is_a(kind, "datetime", name):
                module = sys.modules["datetime"]
                offset = getattr(module, name).utcoffset(value)
                zone = {} if offset is None else {"tzinfo": module.timezone(offset)}
                return self.call(name, read(value, "datetime", name, fields), zone)
        for name, fields in (("date", day), ("timedelta", "days seconds microseconds")):
            if is_a(kind, "datetime", name):
                return self.call(name, read(value, "datetime", name, fields))
        if is_a(kind, "datetime", "timezone"):
            return self.call("timezone", [value.utcoffset(None)])
        return None

    def call(self, name: str, arguments: Iterable[object], keywords: dict[str, object] | None = None) -> str:
        parts = [self.write(argument) for argument in arguments]
        parts += [f"{key}={self.write(item)}" for key, item in (keywords or {}).items()]
        self.room -= len(name) + sum(map(len, keywords or ()))
        return f"{name}({', '.join(parts)})"
