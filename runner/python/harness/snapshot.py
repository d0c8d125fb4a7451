"""Writes the state of a variable for `unchanged`. Unlike a returned value, any object has one."""

from __future__ import annotations

import sys
from types import FunctionType, GeneratorType, MappingProxyType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from .values import Writer, attributes_of, bases_of, is_a, label_of, with_room

# These lead to the rest of the program, which is no part of an input.
KNOWN_BY_IDENTITY = (type, ModuleType, FunctionType, MethodType, type(len))
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__")

# Numbers for objects, by address. Holding each object keeps its address from being used again.
Numbers = dict[int, tuple[int, object]]


def write_state(value: object, identities: Numbers) -> str:
    """`identities` is shared by the two snapshots that are to be compared."""
    return with_room(Snapshot(identities).whole, value)


def number_of(value: object, numbers: Numbers) -> int:
    return numbers.setdefault(id(value), (len(numbers) + 1, value))[0]


def attributes_in(value: object, kind: type) -> dict[str, object]:
    members = {name: member for base in reversed(bases_of(kind)) for name, member in attributes_of(base).items()}
    found = dict(object.__getattribute__(value, "__dict__")) if kind.__dictoffset__ else {}
    for name, member in members.items():
        if isinstance(member, MemberDescriptorType) and not name.startswith("__") and hasattr(value, name):
            found[name] = member.__get__(value)
        elif is_a(type(member), "functools", "cached_property"):
            # Reading it is no change.
            found.pop(name, None)
    return dict(sorted(found.items()))


def inner_state(value: Any, kind: type) -> list[object]:
    """What a class holds outside its attributes, as `array`, `BytesIO` and iterators do."""
    if issubclass(kind, (*VIEWS, memoryview)):
        return [list(value)]
    if kind is MappingProxyType:
        return [dict(value)]
    if kind is GeneratorType:
        return [value.gi_frame.f_lasti, dict(value.gi_frame.f_locals)] if value.gi_frame else ["ended"]
    if any(name in attributes_of(base) for base in bases_of(kind)[:-1] for name in PICKLING):
        try:
            return list(value.__reduce_ex__(2)[1:3])
        except Exception:
            return []
    return []


class Snapshot(Writer):
    deepest = 50

    def __init__(self, identities: Numbers) -> None:
        super().__init__()
        self.identities = identities
        self.written: Numbers = {}
        self.deferred: list[object] = []

    def whole(self, value: object) -> str:
        """What lies too deep, as in a linked list, follows the value itself."""
        self.deferred.append(value)
        parts = [self.write(each) for each in self.deferred]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def container(self, value: Any, kind: type) -> str | None:
        if is_a(kind, "collections", "OrderedDict"):
            return self.call("OrderedDict", [list(sys.modules["collections"].OrderedDict.items(value))])
        if is_a(kind, "collections", "deque"):
            return self.call("deque", [list(sys.modules["collections"].deque.__iter__(value))])
        return super().container(value, kind)

    def record(self, value: Any, kind: type) -> str | None:
        if is_a(kind, "pathlib", "PurePath"):
            return self.call("Path", [str(value)])
        if issubclass(kind, KNOWN_BY_IDENTITY) or is_a(kind, "logging", "Logger"):
            return None
        if text := super().record(value, kind):
            return text
        if id(value) in self.written:
            return self.call(label_of(kind), [], {"seen": number_of(value, self.written)})
        number_of(value, self.written)
        attributes, inner = attributes_in(value, kind), inner_state(value, kind)
        if all(name.isidentifier() for name in attributes):
            return self.call(label_of(kind), inner, attributes)
        return self.call(label_of(kind), [*inner, attributes])

    def opaque(self, value: object, kind: type) -> str:
        if len(self.enclosing) >= self.deepest and id(value) not in self.enclosing:
            if id(value) not in self.written and all(each is not value for each in self.deferred):
                self.deferred.append(value)
            return "deferred()"
        return f"object({label_of(kind)!r}, {number_of(value, self.identities)})"
