"""Compares what the two sides wrote. It only reads text, so no class of the project has a say."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from .sides import Result

# Adding in another order moves a float's last digits, which is no change of behaviour.
TOLERANCE = 1e-9
FAILURES = ("raised", "missing")


class Seen(NamedTuple):
    kind: str
    text: str


class Finding(NamedTuple):
    """The first observation in which the sides differ."""

    subject: str
    expression: str
    old: Seen
    new: Seen
    # The earlier lines that raise on both sides.
    failing: frozenset[str]

    @property
    def is_of_values(self) -> bool:
        return self.old.kind not in FAILURES and self.new.kind not in FAILURES


def compare(old: Result, new: Result, is_ignored: Callable[[str, str], bool]) -> Finding | str:
    """Without a finding: `same`, or why the sides could not be compared."""
    for result in (new, old):
        if "stopped" in result:
            return str(result["stopped"])
    before = {(subject, expression): Seen(kind, text) for subject, expression, kind, text in old["observations"]}
    if ("", "") in before or new["observations"][0][0] == "":
        return "unloaded" if new["observations"][0][0] == "" else "missing"
    failing: set[str] = set()
    verdict = "raised"
    for subject, expression, kind, text in new["observations"]:
        seen, other = Seen(kind, text), before.get((subject, expression))
        if other is None or is_ignored(subject, expression):
            continue
        if seen.kind in FAILURES and other.kind in FAILURES:
            failing |= set() if expression else {subject}
        elif other.kind == "missing":
            # What follows would differ for that alone.
            if not expression:
                return "missing"
        elif seen.kind == other.kind == "opaque":
            verdict = "same" if verdict == "same" else "opaque"
        elif not is_same(other, seen):
            return Finding(subject, expression, other, seen, frozenset(failing))
        elif not ("." in subject and verdict == "opaque"):
            verdict = "same"
    return verdict


def is_same(one: Seen, other: Seen) -> bool:
    if one == other or not one.kind == other.kind == "value":
        return one == other
    try:
        return is_equal(*(ast.parse(each.text, mode="eval").body for each in (one, other)))
    except (SyntaxError, RecursionError, ArithmeticError):
        return False


def is_equal(one: Any, other: Any) -> bool:
    """By the rule of call checks: types count, and the order of a dict does not."""
    first, second = float_in(one), float_in(other)
    if first is not None and second is not None:
        return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if type(one) is not type(other):
        return False
    if isinstance(one, ast.Call) and ast.unparse(one.func) == ast.unparse(other.func) == "Decimal":
        texts = [ast.literal_eval(each.args[0]) for each in (one, other)]
        return bool(texts[0] == texts[1] or Decimal(texts[0]) == Decimal(texts[1]))
    if isinstance(one, ast.Dict):
        ours, theirs = ({ast.dump(k or v): v for k, v in zip(each.keys, each.values)} for each in (one, other))
        return ours.keys() == theirs.keys() and all(is_equal(value, theirs[key]) for key, value in ours.items())
    if isinstance(one, list):
        return len(one) == len(other) and all(map(is_equal, one, other))
    if isinstance(one, ast.AST):
        return all(is_equal(getattr(one, field, None), getattr(other, field, None)) for field in one._fields)
    return bool(one == other)


def float_in(node: Any) -> float | None:
    if isinstance(node, ast.UnaryOp):
        value = float_in(node.operand)
        return None if value is None else -value
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, float) else None
