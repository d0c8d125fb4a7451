"""Reads the project's source: what a change touches, the constants in it, and what a function takes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from .terms import Node, from_literal

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Span = tuple[int, int]


class Function(NamedTuple):
    node: Any
    # The classes and functions around it, outermost first.
    within: tuple[Any, ...]

    @property
    def span(self) -> Span:
        return span_of(self.node)


class Focus(NamedTuple):
    """What tests must call to come near a change."""

    # The functions that hold it.
    functions: list[Function]
    # What it defines outside any function. Code that mentions one of these is changed too.
    defines: set[str]
    # Code that mentions one of these, or stands in one of these classes, could lead to it on another input.
    leads: set[str]
    classes: list[Span]


class Parameter(NamedTuple):
    name: str
    annotation: ast.expr | None
    is_optional: bool
    is_keyword_only: bool
    # Its default, where that is a literal.
    defaults: list[Node]


def parse(text: bytes | str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@cache
def tree_of(path: str) -> ast.Module:
    try:
        with open(path, "rb") as file:
            return parse(file.read())
    except OSError:
        return parse("")


def span_of(node: Any) -> Span:
    """It begins where a code object says that it does: at the first decorator."""
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]), node.end_lineno


def overlaps(one: Span, other: Span) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def functions_in(node: ast.AST, within: tuple[Any, ...] = ()) -> Iterator[Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield Function(child, within)
        if not isinstance(child, ast.expr):
            yield from functions_in(
                child, (*within, child) if isinstance(child, (*FUNCTIONS, ast.ClassDef)) else within
            )


def declarations_in(node: ast.AST) -> Iterator[ast.stmt]:
    """The simple statements that stand outside every function."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Import, ast.ImportFrom, ast.Expr)):
            yield child
        elif not isinstance(child, (*FUNCTIONS, ast.expr)):
            yield from declarations_in(child)


def mentioned_in(node: ast.AST) -> set[str]:
    names = [getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node)]
    return {name for name in names if name}


def defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Expr):
        # As in TABLE.update(...).
        return mentioned_in(statement.value.func) if isinstance(statement.value, ast.Call) else set()
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", statement)]
    return {name for target in targets for name in mentioned_in(target)}


def focus_on(path: str, lines: Span, is_removal: bool) -> Focus:
    """Lines that were taken out may have ended the function before their place."""
    tree, span = tree_of(path), (lines[0] - is_removal, lines[1])
    everything = list(functions_in(tree))
    functions = [each for each in everything if overlaps(each.span, span)]
    defines: set[str] = set()
    for statement in declarations_in(tree):
        if overlaps(span_of(statement), span) or mentioned_in(statement) & defines:
            defines |= defined_by(statement)
    functions += [each for each in everything if each not in functions and mentioned_in(each.node) & defines]
    leads = {each.node.name for each in functions}
    while more := {each.node.name for each in everything if mentioned_in(each.node) & leads} - leads:
        leads |= more
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and overlaps(span_of(node), span)]
    leads = {name for name in leads if not name.startswith("__")} | {node.name for node in classes}
    return Focus(functions, defines, leads, [span_of(node) for node in classes])


def constants_in(tree: ast.AST, spans: list[Span]) -> list[Any]:
    """The numbers and the short texts on some lines. Docstrings are left out."""
    prose = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    found = [
        node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and id(node) not in prose and any(overlaps(span_of(node), s) for s in spans)
    ]
    return [each for each in found if type(each) in (int, float) or (type(each) is str and 0 < len(each) <= 80)]


@cache
def parameters_at(origin: str) -> list[Parameter]:
    """`origin` is `path:line`. Those that only *args and **kwargs take are not listed."""
    path, _, line = origin.rpartition(":")
    tree = tree_of(path)
    node = next((each.node for each in functions_in(tree) if str(each.span[0]) == line), None)
    if node is None:
        return []
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + node.args.defaults + node.args.kw_defaults
    return [
        Parameter(each.arg, each.annotation, default is not None, each not in positional, literal_of(default, tree))
        for each, default in zip([*positional, *node.args.kwonlyargs], defaults)
    ]


def literal_of(node: Any, tree: ast.Module) -> list[Node]:
    if isinstance(node, ast.Name):
        values = [each.value for each in tree.body if isinstance(each, ast.Assign) and node.id in defined_by(each)]
        node = values[-1] if values else None
    try:
        return [from_literal(ast.literal_eval(node))]
    except (ValueError, TypeError):
        return []
