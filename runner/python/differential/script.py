"""Writes a case as Python source."""

from __future__ import annotations

import builtins
import keyword
import math
import re
from collections.abc import Container
from typing import NamedTuple

from .terms import ARGUMENTS, Node, Term, call_in, kind_of

MOST_YIELDED = 50
AWAIT_SOME = f"""async def first_items(source):
    items = []
    async for item in source:
        items.append(item)
        if len(items) == {MOST_YIELDED}:
            break
    return items"""
# How each kind of generator or coroutine is run to a value, and what that needs.
DRAINS = {
    "all": ("list({})", []),
    "some": (f"list(islice({{}}, {MOST_YIELDED}))", ["from itertools import islice"]),
    "await": ("asyncio.run({})", ["import asyncio"]),
    "await some": ("asyncio.run(first_items({}))", ["import asyncio", AWAIT_SOME]),
}
BINARY = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "and": "&", "or": "|"}
BINARY |= {"xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# How a special method is written, by its name and the number of its arguments.
SPECIAL = {
    ("__getitem__", 1): "{0}[{1}]",
    ("__setitem__", 2): "{0}[{1}] = {2}",
    ("__delitem__", 1): "del {0}[{1}]",
    ("__contains__", 1): "({1} in {0})",
    ("__iter__", 0): "iter({0})",
    **{(f"__{name}__", 0): name + "({0})" for name in ("len", "str", "repr", "bool", "int", "float", "abs", "next")},
    **{(f"__{name}__", 1): f"({{0}} {sign} {{1}})" for name, sign in BINARY.items()},
}
CHANGEABLE = ("list", "dict", "set", "call", "tuple")
RESERVED = {*vars(builtins), *keyword.kwlist, "asyncio", "islice", "suppress", "pytest", "unittest", "self"}


class Line(NamedTuple):
    # Which step's result or argument it makes: `3`, or `3.1`. It is the same however the case is written.
    subject: str
    # None for a statement.
    variable: str | None
    code: str


class Script:
    """An argument that the call could change gets a variable, if `watched` is None or holds its subject."""

    def __init__(self, case: Term, watched: Container[str] | None = None) -> None:
        self.prelude: list[str] = []
        self.lines: list[Line] = []
        self.names: dict[str, str] = {}
        self.taken: set[str] = set()
        for index, step in enumerate(case.items):
            self.add_step(str(index), step, watched)

    def add_step(self, subject: str, step: Term, watched: Container[str] | None) -> None:
        call = call_in(step)
        items = list(call.items)
        for index, item in enumerate(items):
            is_argument = kind_of(item) in ARGUMENTS
            if (is_argument or kind_of(item) == "attr") and kind_of(item.items[0]) in CHANGEABLE:
                own = f"{subject}.{index}"
                if watched is None or own in watched:
                    code = self.write(item.items[0])
                    wish = item.name if is_argument else variable_for(item.items[0])
                    self.lines.append(Line(own, self.name(own, wish or "given"), code))
                    items[index] = item.holding([Term("ref", own)])
        call = call.holding(items)
        code = self.write(step.items[0].holding([call]) if step.items[0].kind == "drain" else call)
        is_statement = call.kind == "assign" or special_of(call) in (
            SPECIAL["__setitem__", 2],
            SPECIAL["__delitem__", 1],
        )
        self.lines.append(Line(subject, None if is_statement else self.name(step.name, variable_for(call)), code))

    def name(self, key: str, wish: str) -> str:
        if key not in self.names:
            name, number = wish, 1
            while name in self.taken or name in RESERVED:
                number += 1
                name = f"{wish}{number}"
            self.names[key] = name
            self.taken.add(name)
        return self.names[key]

    def need(self, *lines: str) -> None:
        self.prelude += [line for line in lines if line not in self.prelude]

    def imported(self, name: str) -> str:
        module, _, path = name.partition(":")
        if module == "builtins":
            return path
        top, dot, rest = path.partition(".")
        local = self.name(f"{module}:{top}", top)
        self.need(f"from {module} import {top}" + ("" if local == top else f" as {local}"))
        return local + dot + rest

    def write(self, node: Node) -> str:
        if not isinstance(node, Term):
            return f"float('{node}')" if isinstance(node, float) and not math.isfinite(node) else repr(node)
        kind, name = node.kind, node.name
        if kind == "call":
            return self.call(node)
        if kind == "name":
            return self.imported(name)
        if kind == "ref":
            return self.names[name]
        if kind == "code":
            return self.defined(name) if name.startswith("def ") else name
        if kind == "bytes":
            return repr(node.items[0].encode("latin-1", "replace"))
        parts = [self.write(item) for item in node.items]
        if kind == "drain":
            self.need(*DRAINS[name][1])
            return DRAINS[name][0].format(*parts)
        if kind in ("attr", "assign"):
            return " = ".join([f"{parts[0]}.{name}", *parts[1:]])
        if kind in ("arg", "keyword", "pair"):
            return (f"{name}=" if kind == "keyword" else "") + ": ".join(parts)
        text = ", ".join(parts)
        if kind == "tuple":
            return f"({text},)" if len(parts) == 1 else f"({text})"
        return f"[{text}]" if kind == "list" else "{" + text + "}" if parts or kind == "dict" else "set()"

    def call(self, call: Term) -> str:
        target, *arguments = call.items
        if form := special_of(call):
            return form.format(*map(self.write, [target.items[0], *arguments]))
        if target.kind == "attr" and target.name == "__call__":
            target = target.items[0]
        return f"{self.write(target)}({', '.join(map(self.write, arguments))})"

    def defined(self, source: str) -> str:
        own, _, rest = source[len("def ") :].partition("(")
        name = self.name(source, own)
        self.need(f"def {name}({rest}")
        return name


def special_of(call: Term) -> str | None:
    if call.kind != "call" or call.items[0].kind != "attr" or any(each.kind == "keyword" for each in call.items[1:]):
        return None
    return SPECIAL.get((call.items[0].name, len(call.items) - 1))


def variable_for(call: Term) -> str:
    """`lru_cache` for an LRUCache."""
    made = re.split("[:.]", call.items[0].name)[-1].strip("_") if call.kind == "call" else ""
    if not made[:1].isupper():
        return "result"
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", made).lower()
