"""Reads what one statement of a test claims: a value, or an exception."""

from __future__ import annotations

import ast
from typing import NamedTuple

from .scenario import Fields, Scenario
from .statements import Unconvertible, call_of, is_literal, last_name, substitute

# How pytest.approx compares when it is given no tolerance.
RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12

UNITTEST_FORMS = {
    **{f"assert{kind}Equal": "a == b" for kind in ("", "List", "Tuple", "Dict", "Set", "MultiLine")},
    "assertIs": "a is b",
    "assertIsNone": "a is None",
    "assertTrue": "a",
    "assertFalse": "not a",
}
RAISES = ("raises", "assertRaises", "assertRaisesRegex")


class Raising(NamedTuple):
    before: list[ast.stmt]
    call: ast.expr
    exception: str
    has_pattern: bool
    # The variable after `as`.
    caught: str | None


def makes_claim(node: ast.AST) -> bool:
    return any(
        isinstance(each, ast.Assert)
        or (isinstance(each, ast.Call) and (last_name(each) in RAISES or last_name(each).startswith("assert")))
        for each in ast.walk(node)
    )


def condition_of(statement: ast.stmt) -> ast.expr | None:
    """What an `assert`, or one of unittest's methods, holds to be true."""
    if isinstance(statement, ast.Assert):
        return statement.test
    call = statement.value if isinstance(statement, ast.Expr) else None
    if (
        not isinstance(call, ast.Call)
        or not ast.unparse(call.func).startswith("self.assert")
        or last_name(call) in RAISES
    ):
        return None
    if last_name(call) not in UNITTEST_FORMS:
        # No check comes of it, but its arguments still run.
        return ast.Tuple(call.args, ast.Load())
    return substitute(ast.parse(UNITTEST_FORMS[last_name(call)], mode="eval").body, dict(zip("ab", call.args)))


def read_condition(condition: ast.expr, scenario: Scenario) -> tuple[ast.expr, Fields]:
    """The expression under test, and what it should give."""
    if isinstance(condition, ast.UnaryOp) and isinstance(condition.op, ast.Not):
        if not isinstance(condition.operand, (ast.Compare, ast.BoolOp)):
            return call_of("bool", condition.operand), {"returns": "False"}
    elif isinstance(condition, (ast.Call, ast.Await, ast.Name, ast.Attribute, ast.Subscript)):
        return call_of("bool", condition), {"returns": "True"}
    elif isinstance(condition, ast.Compare) and [type(each) for each in condition.ops] in ([ast.Eq], [ast.Is]):
        return read_comparison(condition, scenario)
    raise Unconvertible("only ==, is and the truth of a call become checks")


def read_comparison(comparison: ast.Compare, scenario: Scenario) -> tuple[ast.expr, Fields]:
    sides = (comparison.left, comparison.comparators[0])
    for call, expected in (sides, sides[::-1]):
        if last_name(expected) == "approx" and isinstance(expected, ast.Call):
            return call, read_approx(expected, call, scenario)
        fields = scenario.expectation(expected, call)
        if fields and isinstance(comparison.ops[0], ast.Eq):
            return call, {**fields, "match": "equal"}
        if fields and (fields.get("returns") in ("None", "True", "False") or isinstance(expected, ast.Attribute)):
            return call, fields
    raise Unconvertible("neither side is a fixed value")


def read_approx(approx: ast.Call, call: ast.expr, scenario: Scenario) -> Fields:
    given = {
        **dict(zip(("expected", "rel", "abs"), approx.args)),
        **{str(each.arg): each.value for each in approx.keywords},
    }
    nodes = {name: substitute(node, scenario.known_values(call)) for name, node in given.items()}
    if "expected" not in nodes or not all(map(is_literal, nodes.values())):
        raise Unconvertible("approx is given something other than literals")
    relative, absolute = (ast.literal_eval(nodes[name]) if name in nodes else None for name in ("rel", "abs"))
    if relative is None:
        relative = RELATIVE_TOLERANCE if absolute is None else 0
    constants = [node.value for node in ast.walk(nodes["expected"]) if isinstance(node, ast.Constant)]
    largest = max((each for each in constants if isinstance(each, (int, float))), default=0)
    tolerance = max(relative * largest, ABSOLUTE_TOLERANCE if absolute is None else absolute)
    return {"returns": ast.unparse(nodes["expected"]), "match": "equal", "tolerance": float(f"{tolerance:.6g}")}


def raising_of(statement: ast.stmt, scenario: Scenario) -> Raising | None:
    item = statement.items[0] if isinstance(statement, ast.With) and len(statement.items) == 1 else None
    guard = item.context_expr if item else statement.value if isinstance(statement, ast.Expr) else None
    if not isinstance(guard, ast.Call) or last_name(guard) not in RAISES or not guard.args:
        return None
    exception = class_name_of(guard.args[0], scenario)
    is_regex = last_name(guard) == "assertRaisesRegex"
    if not isinstance(statement, ast.With):
        arguments = guard.args[1 + is_regex :]
        if not arguments:
            raise Unconvertible("it names no call that should raise")
        return Raising([], ast.Call(arguments[0], arguments[1:], guard.keywords), exception, is_regex, None)
    *before, last = statement.body
    # In `box[key] = value` it is the assignment that raises, and a check would keep only the value.
    stores = isinstance(last, ast.Assign) and not all(isinstance(each, ast.Name) for each in last.targets)
    if not isinstance(last, (ast.Expr, ast.Assign)) or stores or any(map(makes_claim, statement.body)):
        raise Unconvertible("the block under raises does not end in a plain call")
    has_pattern = is_regex or any(keyword.arg == "match" for keyword in guard.keywords)
    caught = last_name(item.optional_vars) if item and item.optional_vars else None
    return Raising(before, last.value, exception, has_pattern, caught)


def class_name_of(node: ast.expr, scenario: Scenario) -> str:
    """Follows a parameter or an alias to the name that the class itself has."""
    for statement in reversed([*scenario.definitions, *scenario.steps]):
        if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == ast.unparse(node):
            node = statement.value
        elif isinstance(statement, ast.ImportFrom):
            real = [alias.name for alias in statement.names if alias.asname == ast.unparse(node)]
            node = ast.Name(real[0], ast.Load()) if real else node
    if not isinstance(node, (ast.Name, ast.Attribute)):
        raise Unconvertible("a check expects one class of exception")
    return "OSError" if last_name(node) in ("IOError", "EnvironmentError") else last_name(node)


def message_of(condition: ast.expr, caught: str, scenario: Scenario) -> str:
    """Reads `str(caught.value) == "text"`."""
    if isinstance(condition, ast.Compare) and isinstance(condition.ops[0], ast.Eq):
        text = substitute(condition.comparators[0], scenario.known_values())
        is_text_of_error = ast.unparse(condition.left) in (f"str({caught}.value)", f"str({caught}.exception)")
        if is_text_of_error and isinstance(text, ast.Constant) and isinstance(text.value, str):
            return text.value
    raise Unconvertible("of an exception, a check compares only the class and the whole message")
