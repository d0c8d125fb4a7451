"""Small questions about statements and expressions, for turning doctests into checks."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable

from .survey import FUNCTIONS

IMMUTABLE_MAKERS = {"date", "datetime", "time", "timedelta", "timezone", "Decimal", "Fraction", "UUID"}
IMMUTABLE_MAKERS |= {"bytes", "complex", "float", "int", "range"}
VALUE_MAKERS = IMMUTABLE_MAKERS | {"set", "frozenset", "bytearray", "dict", "list", "tuple"}
NAMED_VALUES = {"inf", "nan", "pi", "utc"}


class Unconvertible(Exception):
    """Its message says why an example cannot become a check."""


def names_used(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    names: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            names.add(node.name)
    return names


def names_needed(statements: list[ast.stmt]) -> set[str]:
    """The names that the statements use and do not bind anywhere themselves."""
    block = ast.If(ast.Constant(True), statements, [])
    parameters = {node.arg for node in ast.walk(block) if isinstance(node, ast.arg)}
    caught = {node.name for node in ast.walk(block) if isinstance(node, ast.ExceptHandler) and node.name}
    return names_used(block) - names_bound(block) - parameters - caught


def last_name(node: ast.expr) -> str:
    """`date` for `datetime.date`, and for a call of it."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def assignment_of(statement: ast.stmt) -> tuple[str, ast.expr] | None:
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        target, value = statement.targets[0], statement.value
    elif isinstance(statement, ast.AnnAssign) and statement.value:
        target, value = statement.target, statement.value
    else:
        return None
    return (target.id, value) if isinstance(target, ast.Name) else None


def assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign(targets=[ast.Name(name, ast.Store())], value=value, lineno=0, col_offset=0)


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return not any(isinstance(each, ast.Constant) and each.value is ... for each in ast.walk(node))


def is_immutable(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node) in IMMUTABLE_MAKERS and is_fixed(node)
    return is_literal(node) and not any(
        isinstance(each, (ast.List, ast.Dict, ast.Set, ast.Call)) for each in ast.walk(node)
    )


def is_fixed(node: ast.expr) -> bool:
    """Built from literals and value classes alone, so that faulty code has no say in it."""
    if isinstance(node, ast.Constant):
        return node.value is not ...
    if isinstance(node, ast.Attribute):
        return node.attr in NAMED_VALUES or last_name(node.value)[:1].isupper()
    if isinstance(node, ast.Call):
        is_maker = last_name(node)[:1].isupper() or last_name(node) in VALUE_MAKERS
        return is_maker and all(map(is_fixed, [*node.args, *(keyword.value for keyword in node.keywords)]))
    if isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.BinOp, ast.UnaryOp, ast.Starred)):
        return all(is_fixed(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return False


def substitute(node: ast.expr, values: dict[str, ast.expr]) -> ast.expr:
    class Substitution(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return values.get(name.id, name)

    # A lambda or a comprehension may bind the same name for itself.
    if any(isinstance(each, (ast.Lambda, ast.comprehension, ast.NamedExpr)) for each in ast.walk(node)):
        return node
    result: ast.expr = Substitution().visit(copy.deepcopy(node))
    return result


def call_of(function: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), [argument], [])


def source_of(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(ast.unparse(statement) for statement in statements)


def keeps_state(module: ast.Module) -> bool:
    """Whether one call into the module may change what the next one gives."""
    if any(isinstance(node, ast.Global) for node in ast.walk(module)):
        return True
    signatures = [node for node in ast.walk(module) if isinstance(node, ast.arguments)]
    if not all(is_immutable(value) for each in signatures for value in [*each.defaults, *each.kw_defaults] if value):
        return True
    bodies = [module.body, *(node.body for node in module.body if isinstance(node, ast.ClassDef))]
    assigned = [pair for body in bodies for statement in body if (pair := assignment_of(statement))]
    return not all(is_constant(name, value) for name, value in assigned)


def is_constant(name: str, value: ast.expr) -> bool:
    if is_immutable(value) or name.startswith("__") or last_name(value) in ("compile", "getLogger"):
        return True
    return name.isupper() and is_literal(value) and bool(ast.literal_eval(value))
