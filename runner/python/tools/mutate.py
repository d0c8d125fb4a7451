"""Makes small faults in Python source. Each changes one line and keeps every other character of the file."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from .statements import names_bound, names_used

# Each operator's spelling, and what takes its place.
COMPARISONS: dict[type[ast.AST], tuple[str, list[str]]] = {
    ast.Lt: ("<", ["<=", ">="]),
    ast.LtE: ("<=", ["<", ">"]),
    ast.Gt: (">", [">=", "<="]),
    ast.GtE: (">=", [">", "<"]),
    ast.Eq: ("==", ["!="]),
    ast.NotEq: ("!=", ["=="]),
    ast.Is: ("is", ["is not"]),
    ast.IsNot: ("is not", ["is"]),
    ast.In: ("in", ["not in"]),
    ast.NotIn: ("not in", ["in"]),
}
ARITHMETIC: dict[type[ast.AST], tuple[str, str]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/"),
    ast.Div: ("/", "//"),
    ast.FloorDiv: ("//", "/"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.BitOr: ("|", "&"),
    ast.BitAnd: ("&", "|"),
    ast.BitXor: ("^", "|"),
    ast.LShift: ("<<", ">>"),
    ast.RShift: (">>", "<<"),
}
CALLS = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "reversed": "list"}
DROPPABLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.Delete)


class Request(TypedDict):
    source: str
    function: str | None


class Mutant(TypedDict):
    line: int
    operator: str
    text: str


class Edit(NamedTuple):
    """New text for a part of one line. Columns count UTF-8 bytes, as those of `ast` do."""

    operator: str
    line: int
    start: int
    end: int
    text: str


def mutants(request: Request) -> list[Mutant]:
    """Every mutant that compiles, as the number and new text of its line, in the order of the source."""
    lines = request["source"].encode().split(b"\n")
    found: dict[tuple[int, bytes], Mutant] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for statement in in_scope(ast.parse(request["source"]), request["function"]):
            for edit in sorted(edits_under(statement, lines), key=lambda edit: (edit.line, edit.start)):
                old = lines[edit.line - 1]
                new = old[: edit.start] + edit.text.encode() + old[edit.end :]
                if new != old and compiles(statement, lines, edit.line, new):
                    mutant = Mutant(line=edit.line, operator=edit.operator, text=new.decode())
                    found.setdefault((edit.line, new), mutant)
    return list(found.values())


def in_scope(module: ast.Module, function: str | None) -> list[ast.stmt]:
    """The whole module, or the task's function and what it uses: no check is meant to reach the rest."""
    wanted = {function}
    chosen: list[ast.stmt] = []
    while added := [each for each in module.body if each not in chosen and wanted & names_bound(each)]:
        chosen += added
        wanted |= names_used(*added)
    return [each for each in module.body if each in chosen or not chosen]


def compiles(statement: ast.stmt, lines: list[bytes], number: int, new: bytes) -> bool:
    """A mutant that cannot load would count as caught without testing any check."""
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    part = lines[first - 1 : statement.end_lineno]
    part[number - first] = new
    try:
        compile(b"\n".join(part).decode(), "<mutant>", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def edits_under(node: ast.AST, lines: list[bytes], in_raise: bool = False) -> Iterator[Edit]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    yield from operator_edits(node, lines)
    if isinstance(node, ast.stmt):
        yield from statement_edits(node)
    elif isinstance(node, ast.expr):
        yield from value_edits(node)
        # The wording of an error is seldom a requirement.
        if not in_raise:
            yield from text_edits(node, lines)
    # Positions inside an f-string differ between versions of Python.
    if isinstance(node, ast.JoinedStr):
        return
    annotations = [getattr(node, "annotation", None), getattr(node, "returns", None)]
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from edits_under(child, lines, in_raise or isinstance(node, ast.Raise))


def operator_edits(node: ast.AST, lines: list[bytes]) -> Iterator[Edit]:
    if isinstance(node, ast.Compare):
        for left, comparison, right in zip([node.left, *node.comparators], node.ops, node.comparators):
            old, others = COMPARISONS[type(comparison)]
            for new in others:
                name = "boundary" if new[0] == old[0] and old[0] in "<>" else "comparison"
                yield from swap_between(name, left, right, old, new, lines)
    elif isinstance(node, ast.BoolOp):
        old, new = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
        for left, right in zip(node.values, node.values[1:]):
            yield from swap_between("logic", left, right, old, new, lines)
    elif isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in ARITHMETIC:
        old, new = ARITHMETIC[type(node.op)]
        left, right = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
        yield from swap_between("arithmetic", left, right, old, new, lines)
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        sign = re.match(rb"not *|.", lines[node.lineno - 1][node.col_offset :])
        if sign:
            name = "logic" if isinstance(node.op, ast.Not) else "arithmetic"
            yield Edit(name, node.lineno, node.col_offset, node.col_offset + sign.end(), "")


def swap_between(name: str, left: ast.expr, right: ast.expr, old: str, new: str, lines: list[bytes]) -> Iterator[Edit]:
    """`ast` gives an operator no position. Only brackets and comments share the gap between its operands."""
    spelling = re.compile(b" +".join(re.escape(word.encode()) for word in old.split()))
    for number in range(left.end_lineno or left.lineno, right.lineno + 1):
        line = lines[number - 1]
        start = (left.end_col_offset or 0) if number == left.end_lineno else 0
        end = right.col_offset if number == right.lineno else len(line)
        found = spelling.search(line[start:end].partition(b"#")[0])
        if found:
            yield Edit(name, number, start + found.start(), start + found.end(), new)


def statement_edits(node: ast.stmt) -> Iterator[Edit]:
    if isinstance(node, (ast.Break, ast.Continue)):
        yield from replace("loop", node, "continue" if isinstance(node, ast.Break) else "break")
    elif not isinstance(node, DROPPABLE) or (isinstance(node, ast.AnnAssign) and node.value is None):
        return
    if node.lineno == node.end_lineno:
        yield from replace("dropped-statement", node, "pass")
    else:
        yield Edit("dropped-statement", node.lineno, node.col_offset, node.col_offset, "if False: ")


def value_edits(node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield from replace("constant", node, str(not node.value))
    elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        for step in (1, -1):
            if node.value + step != node.value:
                yield from replace("constant", node, repr(node.value + step))
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in CALLS:
        # `list` takes no key, and a mutant that only crashes tests nothing.
        has_key = node.func.id == "sorted" and node.keywords
        yield from replace("call", node.func, "(lambda items, **_: list(items))" if has_key else CALLS[node.func.id])


def text_edits(node: ast.expr, lines: list[bytes]) -> Iterator[Edit]:
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes))):
        opening = re.match(rb"""[A-Za-z]*('''|\"\"\"|'|")""", lines[node.lineno - 1][node.col_offset :])
        if opening:
            column = node.col_offset + opening.end()
            yield Edit("text", node.lineno, column, column, "XX")


def replace(operator: str, node: ast.expr | ast.stmt, text: str) -> Iterator[Edit]:
    if node.end_col_offset is not None:
        yield Edit(operator, node.lineno, node.col_offset, node.end_col_offset, text)
