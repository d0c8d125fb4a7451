"""Makes a case as small as it can be while it still shows a difference."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from .terms import COLLECTIONS, Node, Term, is_whole, kind_of, replace, walk
from .vary import is_record


def simpler_cases(case: Term) -> Iterator[Term]:
    """The largest cuts come first. Each is simpler by some measure that has a floor, so shrinking ends."""
    for path, node in walk(case):
        for simpler in simpler_than(node):
            candidate = replace(case, path, simpler)
            if path or is_whole(candidate):
                yield candidate


def simpler_than(node: Node) -> Iterator[Node]:
    kind = kind_of(node)
    if kind == "case" or (kind in COLLECTIONS and not is_record(node)):
        yield from map(node.holding, cuts_of(node.items))
        if all(type(each) is int for each in node.items) and (least := min(node.items, default=0)) < 0:
            # Where only their order matters, no one of them can become simpler alone.
            yield node.holding(each - least for each in node.items)
    elif kind == "call":
        for index, item in enumerate(node.items):
            if item.kind == "keyword" or (node.origin and item.kind == "arg" and not item.name):
                yield node.holding(node.items[:index] + node.items[index + 1 :])
    elif kind == "drain" and node.name == "some":
        yield node._replace(name="all")
    elif kind == "str":
        yield from cuts_of(node)
        for character in sorted(set(node) - {"a"})[:20]:
            yield node.replace(character, "a")
    elif kind == "int":
        yield from nearer_zero(node)
    elif kind == "float" and math.isfinite(node):
        rounded = [round(node, digits) for digits in range(4)]
        yield from (each for each in rounded if len(repr(each)) < len(repr(node)))
        yield from (float(each) for each in nearer_zero(int(node)) if float(each) != node)
        yield from [0.0, 1.0] if node != int(node) and abs(node) < 2 else []


def nearer_zero(number: int) -> Iterator[int]:
    """0, 1, 2, and then from half of the way down to one step."""
    sign, size = (1 if number > 0 else -1), abs(number)
    sizes = [0, 1, 2, *(size - (size >> shift) for shift in range(1, min(size.bit_length(), 64)))]
    yield from [size] if number < 0 else []
    yield from (sign * each for each in dict.fromkeys(sizes) if each < size)


def cuts_of(whole: Sequence[Any]) -> Iterator[Any]:
    """Without all of it, without each half, and so on down to each item."""
    size = len(whole)
    while size:
        for start in range(0, len(whole), size):
            yield whole[:start] + whole[start + size :]  # type: ignore[operator]
        size //= 2
