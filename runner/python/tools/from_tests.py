"""Turns the tests of a pytest or unittest file into checks."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from copy import deepcopy
from importlib.util import resolve_name
from itertools import product

from .claims import makes_claim
from .scenario import Findings, Project, Scenario
from .statements import Unconvertible, assign, assignment_of, last_name
from .survey import FUNCTIONS
from .walk import Walk, is_idle

DECLARATIONS = (ast.Import, ast.ImportFrom, ast.ClassDef, *FUNCTIONS)
SET_UP = ("setUp", "setup_method", "setup_function")
UNFOLLOWED_SET_UP = ("setUpClass", "setUpModule", "setup_class", "setup_module")
PLAIN_BASES = ("object", "TestCase", "IsolatedAsyncioTestCase")
CONDITIONAL_MARKS = ("skip", "skipif", "xfail", "usefixtures")

Bindings = list[tuple[str, ast.expr]]


class TestFile:
    def __init__(self, tree: ast.Module, package: str, project: Project, findings: Findings) -> None:
        self.project, self.findings = project, findings
        self.definitions: list[ast.stmt] = []
        self.body = tree.body
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and 0 < node.level <= len(package.split(".")) and package:
                node.module, node.level = resolve_name("." * node.level + (node.module or ""), package), 0
        for statement in tree.body:
            self.define(statement)

    def define(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.ImportFrom):
            self.definitions += [ast.ImportFrom(statement.module, [each], statement.level) for each in statement.names]
        elif isinstance(statement, ast.Import):
            self.definitions += [ast.Import([each]) for each in statement.names]
        elif not (is_test(statement) or is_fixture(statement) or makes_claim(statement) or is_idle(statement)):
            self.definitions.append(statement)

    def convert(self) -> None:
        script = [each for each in self.body if not isinstance(each, DECLARATIONS)]
        if any(map(makes_claim, script)):
            declared: list[ast.stmt] = [each for each in self.definitions if isinstance(each, DECLARATIONS)]
            Walk(Scenario(self.project, declared), "module", self.findings).follow(script)
        if any(map(is_test, self.body)):
            for each in script:
                if each in self.definitions and not assignment_of(each) and not isinstance(each, ast.Try):
                    self.findings.skip(each.lineno, "this statement is outside any test, so checks may not run it")
        self.convert_group(self.body, [])

    def convert_group(self, body: list[ast.stmt], marks: list[ast.expr]) -> None:
        set_up = [step for each in body if isinstance(each, FUNCTIONS) and each.name in SET_UP for step in each.body]
        for node in body:
            for base in inherited_by(node):
                self.findings.skip(node.lineno, f"any tests and set-up that this class inherits from {base}")
            if isinstance(node, ast.ClassDef) and is_test(node):
                self.convert_group(node.body, [*marks, *node.decorator_list])
            elif isinstance(node, FUNCTIONS) and is_test(node):
                try:
                    self.convert_test(node, set_up, [*marks, *node.decorator_list])
                except Unconvertible as reason:
                    self.findings.skip(node.lineno, f"{node.name}: {reason}")
            elif isinstance(node, FUNCTIONS) and (node.name in UNFOLLOWED_SET_UP or "autouse" in decorators_of(node)):
                self.findings.skip(node.lineno, f"{node.name}: the checks do not run this set-up")

    def convert_test(
        self, test: ast.FunctionDef | ast.AsyncFunctionDef, set_up: list[ast.stmt], marks: list[ast.expr]
    ) -> None:
        tables = [list(self.rows_of(mark)) for mark in marks if is_table(mark)]
        given = {name for table in tables for row in table for name, _ in row}
        fixtures = [each.arg for each in [*test.args.args, *test.args.kwonlyargs] if each.arg not in {"self", *given}]
        if fixtures and all(tables):
            raise Unconvertible(f"it uses the fixture {fixtures[0]}")
        if not makes_claim(test):
            raise Unconvertible("it asserts nothing itself")
        if any(isinstance(node, ast.Nonlocal) for node in ast.walk(test)):
            raise Unconvertible("it uses nonlocal, and a check's setup is not a function")
        body = without_self([*set_up, *test.body])
        for rows in product(*tables):
            scenario = Scenario(self.project, self.definitions)
            scenario.steps = [assign(name, value) for row in rows for name, value in row]
            Walk(scenario, test.name, self.findings).follow(body)

    def rows_of(self, mark: ast.expr) -> Iterator[Bindings]:
        arguments = [self.value_of(each) for each in mark.args] if isinstance(mark, ast.Call) else []
        is_plain = len(arguments) >= 2 and "indirect=" not in ast.unparse(mark)
        if not is_plain or not isinstance(arguments[1], (ast.List, ast.Tuple)) or not arguments[1].elts:
            raise Unconvertible("its parameters are not written out as a list")
        texts = [str(node.value) for node in ast.walk(arguments[0]) if isinstance(node, ast.Constant)]
        names = " ".join(texts).replace(",", " ").split()
        is_bare = len(names) == 1 and isinstance(arguments[0], ast.Constant)
        for row in arguments[1].elts:
            values = [row] if is_bare else row.elts if isinstance(row, (ast.List, ast.Tuple)) else []
            if isinstance(row, ast.Call) and last_name(row) == "param":
                values = [] if any(each.arg == "marks" for each in row.keywords) else row.args
            if len(values) == len(names) and not any(isinstance(each, ast.Starred) for each in values):
                yield list(zip(names, values))
            else:
                self.findings.skip(row.lineno, "this row of parameters is marked, or is not written out")

    def value_of(self, node: ast.expr) -> ast.expr:
        values = dict(pair for each in self.definitions if (pair := assignment_of(each)))
        return values.get(node.id, node) if isinstance(node, ast.Name) else node


def decorators_of(node: ast.stmt) -> str:
    return " ".join(map(ast.unparse, getattr(node, "decorator_list", [])))


def is_test(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(is_test, node.body))
    return isinstance(node, FUNCTIONS) and node.name.startswith("test") and not is_fixture(node)


def inherited_by(node: ast.stmt) -> list[str]:
    """The bases of a test class that may bring tests of their own."""
    if not isinstance(node, ast.ClassDef):
        return []
    bases = [ast.unparse(base) for base in node.bases]
    if not is_test(node) and not any("Test" in name for name in [node.name, *bases]):
        return []
    return [name for name in bases if name.rpartition(".")[2] not in PLAIN_BASES]


def is_fixture(node: ast.stmt) -> bool:
    return "fixture" in decorators_of(node).replace("usefixtures", "")


def is_table(mark: ast.expr) -> bool:
    if last_name(mark) == "parametrize":
        return True
    if last_name(mark) in CONDITIONAL_MARKS or "mark." not in ast.unparse(mark).partition("(")[0]:
        raise Unconvertible(f"it is decorated with {ast.unparse(mark).partition('(')[0]}")
    return False


def without_self(body: list[ast.stmt]) -> list[ast.stmt]:
    """What a test keeps on `self` becomes a variable."""
    module = ast.Module(body, [])
    attributes = [node for node in ast.walk(module) if isinstance(node, ast.Attribute) and is_self(node.value)]
    kept = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}

    class Renaming(ast.NodeTransformer):
        def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
            # In a class of the test's own, `self` is another object.
            return node

        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            if is_self(node.value) and node.attr in kept:
                return ast.Name(f"self_{node.attr}", node.ctx)
            return self.generic_visit(node)

    return [Renaming().visit(statement) for statement in deepcopy(body)]


def is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"
