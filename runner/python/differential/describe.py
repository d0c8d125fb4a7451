"""Turns a test's arguments into terms that make them again in another process."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable
from enum import EnumMeta
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from .callees import attributes_of, exported, name_of
from .source import span_of, tree_of
from .terms import Node, Term, call_of, from_literal

MOST_NODES = 400
LONGEST_TEXT = 4000
DEEPEST = 20
VARARGS, VARKEYWORDS = 4, 8
# Any call is a fair input, so a callback that cannot be made again need not cost the whole case.
STAND_IN = Term("code", "lambda *args, **kwargs: args")

# For each class of the standard library, the arguments that make an equal object.
STANDARD: dict[str, Callable[[Any], list[Any]]] = {
    "builtins:frozenset": lambda value: [set(value)],
    "builtins:bytearray": lambda value: [bytes(value)],
    "builtins:complex": lambda value: [value.real, value.imag],
    "builtins:range": lambda value: [value.start, value.stop, value.step],
    "builtins:slice": lambda value: [value.start, value.stop, value.step],
    "builtins:object": lambda value: [],
    "collections:OrderedDict": lambda value: [dict(value)],
    "collections:Counter": lambda value: [dict(value)],
    "collections:defaultdict": lambda value: [value.default_factory, dict(value)],
    "collections:deque": lambda value: [list(value), value.maxlen],
    "decimal:Decimal": lambda value: [str(value)],
    "fractions:Fraction": lambda value: [value.numerator, value.denominator],
    "uuid:UUID": lambda value: [str(value)],
    "datetime:date": lambda value: [value.year, value.month, value.day],
    "datetime:time": lambda value: clock_of(value),
    "datetime:datetime": lambda value: [value.year, value.month, value.day, *clock_of(value)],
    "datetime:timedelta": lambda value: [value.days, value.seconds, value.microseconds],
    "datetime:timezone": lambda value: [value.utcoffset(None)],
    "zoneinfo:ZoneInfo": lambda value: [value.key],
    "pathlib:PosixPath": lambda value: [str(value)],
    "pathlib:PurePosixPath": lambda value: [str(value)],
    "_io:StringIO": lambda value: [value.getvalue()],
    "_io:BytesIO": lambda value: [value.getvalue()],
    "re:Pattern": lambda value: [value.pattern, int(value.flags)],
}
MAKERS = {
    "pathlib:PosixPath": "pathlib:Path",
    "_io:StringIO": "io:StringIO",
    "_io:BytesIO": "io:BytesIO",
    "re:Pattern": "re:compile",
}
ITERATORS: tuple[type, ...] = (type(iter([])), type(iter(())), type(iter(range(0))))


class Unrecordable(Exception):
    """Its text says what the value is."""


def clock_of(value: Any) -> list[Any]:
    return [value.hour, value.minute, value.second, value.microsecond, *([value.tzinfo] if value.tzinfo else [])]


def defaults_of(function: FunctionType) -> dict[str, Any]:
    code = function.__code__
    names = reversed(code.co_varnames[: code.co_argcount])
    return {**dict(zip(names, reversed(function.__defaults__ or ()))), **(function.__kwdefaults__ or {})}


class Describer:
    """Describes the arguments of one call. `variable_of` names an object that an earlier step made."""

    def __init__(self, root: str, variable_of: Callable[[object], str | None]) -> None:
        self.root, self.variable_of = root, variable_of
        self.room, self.depth = MOST_NODES, 0
        # Optional arguments that could not be described, and were left out.
        self.dropped: list[str] = []

    def arguments(self, function: FunctionType, values: dict[str, Any], skip: int) -> list[Term]:
        """`values` are the function's variables as it starts. `skip` is 1 where the first is self or cls."""
        code, defaults = function.__code__, defaults_of(function)
        count = code.co_argcount + code.co_kwonlyargcount
        rest = iter(code.co_varnames[count:])
        extra = list(values.get(next(rest), ()) if code.co_flags & VARARGS else ())[max(0, skip - code.co_argcount) :]
        named = values.get(next(rest), {}) if code.co_flags & VARKEYWORDS else {}
        found = []
        for index, name in list(enumerate(code.co_varnames[:count]))[min(skip, code.co_argcount) :]:
            is_placed = index < code.co_argcount and bool(
                extra or name not in defaults or index < code.co_posonlyargcount
            )
            if is_placed or name not in defaults:
                if name not in values:
                    raise Unrecordable("an object that its class cannot make again")
                found.append(Term("arg" if is_placed else "keyword", name, (self.value(values[name]),)))
            elif values.get(name, defaults[name]) is not defaults[name]:
                found += self.optional(name, values[name])
        found += [Term("arg", "", (self.value(each),)) for each in extra]
        found += [term for name, each in named.items() if name.isidentifier() for term in self.optional(name, each)]
        return sorted(found, key=lambda term: term.kind)

    def optional(self, name: str, value: object) -> list[Term]:
        try:
            return [Term("keyword", name, (self.value(value),))]
        except Unrecordable as error:
            self.dropped.append(f"{name}, {error}")
            return []

    def value(self, value: Any) -> Node:
        self.room -= 1
        self.depth += 1
        try:
            if self.room < 0 or self.depth > DEEPEST:
                raise Unrecordable("a value that is too large")
            return self.plain(value, type(value))
        finally:
            self.depth -= 1

    def plain(self, value: Any, kind: type) -> Node:
        if value is None or kind in (bool, int, float, str, bytes):
            if (value.bit_length() if kind is int else len(value) if kind in (str, bytes) else 0) > LONGEST_TEXT:
                raise Unrecordable("a value that is too large")
            return from_literal(value)
        if kind is dict:
            return Term("dict", "", tuple(Term("pair", "", tuple(map(self.value, pair))) for pair in value.items()))
        if kind in (list, tuple):
            return Term(kind.__name__, "", tuple(map(self.value, value)))
        if kind is set:
            return Term("set", "", tuple(sorted(map(self.value, value), key=repr)))
        if variable := self.variable_of(value):
            return Term("ref", variable)
        if issubclass(kind, (type, FunctionType, BuiltinFunctionType, MethodType)):
            return self.callable(value)
        if kind in ITERATORS:
            _, (whole,), *position = value.__reduce__()
            start = (position[0] or 0) if position else 0
            return call_of("builtins:iter", self.value(list(whole[start : start + MOST_NODES])))
        return self.instance(value, kind)

    def callable(self, value: Any) -> Term:
        if name := name_of(value):
            return Term("name", name)
        if isinstance(value, type):
            raise Unrecordable(f"the local class {value.__name__}")
        if type(value) is MethodType and (variable := self.variable_of(value.__self__)):
            return Term("attr", value.__name__, (Term("ref", variable),))
        return source_of(value) if type(value) is FunctionType else STAND_IN

    def instance(self, value: Any, kind: Any) -> Term:
        name = name_of(kind)
        if name in STANDARD:
            return call_of(MAKERS.get(name, name), *map(self.value, STANDARD[name](value)))
        if name is None:
            raise Unrecordable(f"a {kind.__name__}")
        if isinstance(kind, EnumMeta) and str(value._name_).isidentifier():
            return Term("name", f"{name}.{value._name_}")
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return call_of(name, *map(self.value, value))
        if issubclass(kind, BaseException) and kind.__module__ == "builtins":
            return call_of(name, *map(self.value, value.args))
        home = attributes_of(sys.modules.get(kind.__module__))
        if not str(home.get("__file__")).startswith(self.root):
            raise Unrecordable(f"a {kind.__name__}")
        shared = next((exported(kind.__module__, key, value) for key, each in home.items() if each is value), None)
        return Term("name", shared) if shared else self.rebuilt(value, kind, name)

    def rebuilt(self, value: Any, kind: Any, name: str) -> Term:
        """Through its constructor, from attributes named as the parameters: set by hand, a state could be invalid."""
        slots = [slot for base in kind.__mro__ for slot in vars(base).get("__slots__", ())]
        state = {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)} | attributes_of(value)
        values = {key.rpartition("__")[2].lstrip("_"): each for key, each in state.items()}
        if hasattr(kind, "model_fields"):
            arguments = [Term("keyword", key, (self.value(values[key]),)) for key in kind.model_fields]
        elif type(kind.__init__) is FunctionType:
            code = kind.__init__.__code__
            named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            try:
                arguments = self.arguments(kind.__init__, {key: values[key] for key in named if key in values}, 1)
            except Unrecordable:
                raise Unrecordable(f"a {kind.__name__}") from None
        elif kind.__new__ is object.__new__:
            arguments = []
        else:
            raise Unrecordable(f"a {kind.__name__}")
        return Term("call", "", (Term("name", name), *arguments))


def source_of(function: FunctionType) -> Term:
    """A lambda or a local function that needs nothing but builtins."""
    code = function.__code__
    found: list[Any] = [
        node
        for node in ast.walk(tree_of(code.co_filename))
        if isinstance(node, (ast.Lambda, ast.FunctionDef))
        and span_of(node)[0] == code.co_firstlineno
        and getattr(node, "name", "<lambda>") == code.co_name
    ]
    if len(found) != 1 or code.co_freevars or getattr(found[0], "decorator_list", None):
        return STAND_IN
    inside = list(ast.walk(found[0]))
    bound = {node.arg for node in inside if isinstance(node, ast.arg)}
    bound |= {node.id for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    used = {node.id for node in inside if isinstance(node, ast.Name)}
    return Term("code", ast.unparse(found[0])) if used <= bound | set(vars(builtins)) else STAND_IN
