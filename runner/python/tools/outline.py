"""Describes Python source without running it."""

from __future__ import annotations

import ast
import warnings
from typing import Any

Function = (ast.FunctionDef, ast.AsyncFunctionDef)
NOT_COMPILED = (SyntaxError, ValueError, RecursionError, MemoryError)


def outline(sources: list[str]) -> list[dict[str, Any]]:
    """For each source, its syntax error or its top-level statements."""
    warnings.simplefilter("ignore")
    return [_outline(source) for source in sources]


def misspelt(snippets: list[dict[str, str]]) -> list[str]:
    """Names each of a task's own snippets that is not Python."""
    faults = []
    for snippet in snippets:
        source = f"(\n{snippet['source']}\n)" if snippet["mode"] == "eval" else snippet["source"]
        try:
            compile(source, "<task>", snippet["mode"], ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except NOT_COMPILED as error:
            faults.append(f"{snippet['place']}: bad Python syntax: {getattr(error, 'msg', error)}.")
    return faults


def _outline(source: str) -> dict[str, Any]:
    try:
        # Some errors, such as a return outside a function, appear only in compiling.
        compile(source, "<source>", "exec", dont_inherit=True)
        tree = ast.parse(source)
    except NOT_COMPILED as error:
        message = getattr(error, "msg", None) or str(error) or type(error).__name__
        return {"error": {"line": getattr(error, "lineno", None), "message": message}, "statements": []}
    return {"error": None, "statements": [_statement(node) for node in tree.body]}


def _statement(node: ast.stmt) -> dict[str, Any]:
    decorators = getattr(node, "decorator_list", [])
    return {
        "names": _names(node),
        "isImport": isinstance(node, (ast.Import, ast.ImportFrom)),
        "first": min([node.lineno] + [decorator.lineno for decorator in decorators]),
        "last": node.end_lineno,
        "signature": _signature(node) if isinstance(node, Function) else None,
        "headerEnd": _header_end(node) if isinstance(node, Function) else None,
    }


def _names(node: ast.stmt) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return [node.name]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [(alias.asname or alias.name).split(".")[0] for alias in node.names]
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        return [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    return []


def _signature(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    """What a caller relies on. Annotations and the values of defaults are left out: a default can be the bug."""
    spec = node.args
    positional = spec.posonlyargs + spec.args
    required = len(positional) - len(spec.defaults)
    parts = [each.arg + ("" if index < required else "=...") for index, each in enumerate(positional)]
    if spec.posonlyargs:
        parts.insert(len(spec.posonlyargs), "/")
    if spec.vararg or spec.kwonlyargs:
        parts.append("*" + (spec.vararg.arg if spec.vararg else ""))
    parts += [each.arg + ("=..." if default else "") for each, default in zip(spec.kwonlyargs, spec.kw_defaults)]
    if spec.kwarg:
        parts.append("**" + spec.kwarg.arg)
    return f"{'async ' if isinstance(node, ast.AsyncFunctionDef) else ''}{node.name}({', '.join(parts)})"


def _header_end(node: ast.FunctionDef | ast.AsyncFunctionDef) -> int | None:
    """The last line of the function's header and docstring."""
    for each in node.body:
        if isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant) and isinstance(each.value.value, str):
            return each.end_lineno
        if not isinstance(each, (ast.Import, ast.ImportFrom)):
            break
    return node.body[0].lineno - 1
