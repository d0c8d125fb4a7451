"""Finds, for code that is running, the name by which a test could call it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

DEEPEST_WRAPPING = 5


class Callee(NamedTuple):
    # function, method, class (a class method), static, get or set (of a property)
    kind: str
    name: str
    # The class that defines it.
    owner: Any
    function: Any


def attributes_of(value: object) -> dict[str, Any]:
    """Past any __getattr__, which a proxy or a mock answers for every name."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def functions_behind(value: Any, name: str, depth: int = 0) -> Iterator[FunctionType]:
    """The function itself, or those that its decorators hide."""
    inner = [attributes_of(value).get("__wrapped__")]
    if type(value) is FunctionType:
        if value.__code__.co_name == name or not (value.__closure__ or inner[0]):
            yield value
        if value.__code__.co_name != name:
            inner += [each for each in closure_of(value).values() if type(each) is FunctionType]
    for each in inner:
        if each is not None and depth < DEEPEST_WRAPPING:
            found = functions_behind(each, name, depth + 1)
            yield from (function for function in found if each is inner[0] or function.__code__.co_name == name)


def closure_of(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            found[name] = cell.cell_contents
        except ValueError:
            continue
    return found


def callees_in(names: dict[str, Any], module: str, owner: Any = None) -> Iterator[Callee]:
    for name, value in names.items():
        kind = type(value)
        if issubclass(kind, type):
            path = f"{owner.__qualname__}.{name}" if owner else name
            if value.__module__ == module and value.__qualname__ == path:
                yield from callees_in(dict(vars(value)), module, value)
            continue
        ways = [("method" if owner else "function", value)]
        if kind in (classmethod, staticmethod):
            ways = [("class" if kind is classmethod else "static", value.__func__)]
        elif kind is property:
            ways = [("get", value.fget), ("set", value.fset)]
        elif kind is cached_property:
            ways = [("get", value.func)]
        for way, outer in ways:
            for function in functions_behind(outer, name):
                yield Callee(way, name, owner, function)


class Callees:
    def __init__(self) -> None:
        self.modules: dict[str, tuple[int, dict[int, Callee]]] = {}

    def find(self, code: CodeType, names: dict[str, Any]) -> Callee | None:
        module = names.get("__name__", "")
        if module == "__main__" or module not in sys.modules:
            return None
        # A module that is still being imported has more names the next time.
        if self.modules.get(module, (-1,))[0] != len(names):
            found = sorted(callees_in(dict(names), module), key=lambda each: each.name == each.function.__name__)
            self.modules[module] = (len(names), {id(each.function.__code__): each for each in found})
        return self.modules[module][1].get(id(code))


def name_of(value: Any) -> str | None:
    """`module:name` for a class or a function that can be imported, from the outermost package that offers it."""
    module, path = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    return exported(module, path, value) if isinstance(module, str) and isinstance(path, str) else None


def exported(module: str, path: str, value: Any) -> str | None:
    parts = module.split(".")
    for home in (".".join(parts[: count + 1]) for count in range(len(parts))):
        found: Any = sys.modules.get(home)
        for part in path.split("."):
            found = attributes_of(found).get(part) if not isinstance(found, type) else getattr(found, part, None)
        if found is value and home != "__main__" and all(part.isidentifier() for part in home.split(".")):
            return f"{home}:{path}"
    return None
