"""Makes checks out of a project's doctests and test files, without running either."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TypedDict

from .from_doctests import convert_doctests
from .from_tests import TestFile, inherited_by, is_test
from .scenario import Fields, Findings, Project
from .statements import keeps_state, names_bound
from .survey import describe, imports_of


class Source(TypedDict):
    file: str
    module: str
    text: str


class Request(TypedDict):
    sources: list[Source]
    tests: list[Source]
    main: str
    # Folders at the top of the project, which import as packages even with no __init__.py.
    folders: list[str]


def convert(request: Request) -> dict[str, list[Fields]]:
    everything = [Findings(source["file"]) for source in [*request["sources"], *request["tests"]]]
    parsed = [
        (source, tree, findings)
        for source, findings in zip([*request["sources"], *request["tests"]], everything)
        if (tree := parse(source["text"], findings))
    ]
    modules = {source["module"]: tree for source, tree, _ in parsed if source in request["sources"]}
    project = describe_project(modules, request["main"], request["folders"])
    for source, tree, findings in parsed:
        if source in request["tests"]:
            TestFile(tree, source["module"].rpartition(".")[0], project, findings).convert()
        else:
            convert_doctests(tree, source["module"], project, findings)
    return {
        "cases": [case for findings in everything for case in findings.cases],
        "skipped": [
            entry for findings in everything for entry in sorted(findings.skipped, key=lambda each: each["line"])
        ],
        "tests": [
            {"file": source["file"], **span}
            for source, tree, _ in parsed
            for span in (tests_in(tree.body) if source in request["tests"] else doctests_in(tree))
        ],
    }


def tests_in(body: list[ast.stmt]) -> Iterator[Fields]:
    """The lines of each test function, and of each class that may inherit more tests."""
    for node in body:
        if inherited_by(node):
            yield {"first": node.lineno, "last": node.lineno, "inherits": True}
        if isinstance(node, ast.ClassDef):
            yield from tests_in(node.body)
        elif is_test(node):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            yield {"first": first, "last": node.end_lineno}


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
