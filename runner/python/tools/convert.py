"""Makes checks out of a project's doctests, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TypedDict

from .from_doctests import convert_doctests
from .scenario import Fields, Findings, Project
from .statements import keeps_state, names_bound
from .survey import describe, imports_of


class Source(TypedDict):
    file: str
    module: str
    text: str


class Request(TypedDict):
    sources: list[Source]
    main: str
    # Folders at the top of the project, which import as packages even with no __init__.py.
    folders: list[str]


def convert(request: Request) -> dict[str, list[Fields]]:
    everything = [Findings(source["file"]) for source in request["sources"]]
    parsed = [
        (source, tree, findings)
        for source, findings in zip(request["sources"], everything)
        if (tree := parse(source["text"], findings))
    ]
    modules = {source["module"]: tree for source, tree, _ in parsed}
    project = describe_project(modules, request["main"], request["folders"])
    for source, tree, findings in parsed:
        convert_doctests(tree, source["module"], project, findings)
    return {
        "cases": [case for findings in everything for case in findings.cases],
        "skipped": [
            entry for findings in everything for entry in sorted(findings.skipped, key=lambda each: each["line"])
        ],
        "docstrings": [{"file": source["file"], **span} for source, tree, _ in parsed for span in doctests_in(tree)],
    }


def doctests_in(tree: ast.Module) -> Iterator[Fields]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and ">>>" in str(node.value.value):
            yield {"first": node.lineno, "last": node.end_lineno}


def parse(text: str, findings: Findings) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError) as error:
        findings.skip(getattr(error, "lineno", None) or 1, f"the file is not valid Python ({describe(error)})")
        return None


def describe_project(modules: dict[str, ast.Module], main: str, folders: list[str]) -> Project:
    imported = {name for tree in modules.values() for name in imports_of(tree)}
    bound = {name for statement in getattr(modules.get(main), "body", []) for name in names_bound(statement)}
    return Project(
        importable={name.partition(".")[0] for name in {*modules, *imported, *folders}},
        main=main,
        exported=set() if "__all__" in bound else {name for name in bound if not name.startswith("_")},
        keeps_state=any(map(keeps_state, modules.values())),
    )
