"""Reports what the files of a project define and import, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TypedDict

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Survey(TypedDict):
    functions: list[str]
    methods: list[str]
    # A relative import keeps its leading dots.
    imports: list[str]
    error: str | None


def survey(sources: dict[str, str]) -> dict[str, Survey]:
    return {path: survey_file(source) for path, source in sources.items()}


def survey_file(source: str) -> Survey:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        return Survey(functions=[], methods=[], imports=[], error=describe(error))
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    return Survey(
        functions=[node.name for node in tree.body if isinstance(node, FUNCTIONS)],
        methods=[
            f"{owner.name}.{node.name}" for owner in classes for node in owner.body if isinstance(node, FUNCTIONS)
        ],
        imports=sorted(set(imports_of(tree))),
        error=None,
    )


def describe(error: Exception) -> str:
    return f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else str(error)


def imports_of(tree: ast.AST) -> Iterator[str]:
    """`from a import b` gives both `a` and `a.b`, as `b` may be a module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (node.module or "")
            yield base
            yield from (f"{base}{'.' if node.module else ''}{alias.name}" for alias in node.names if alias.name != "*")
