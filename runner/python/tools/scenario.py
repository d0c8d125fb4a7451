"""Holds what a docstring's examples have done so far, and gives each check the setup that lets it stand alone."""

from __future__ import annotations

import ast
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

from .statements import (
    Unconvertible,
    assignment_of,
    is_fixed,
    is_immutable,
    is_literal,
    names_bound,
    names_used,
    source_of,
    substitute,
)

Fields = dict[str, Any]


class Project(NamedTuple):
    # The project's modules, and the packages that it imports.
    importable: set[str]
    # The module that the task's own setup imports, and the names which that gives.
    main: str
    exported: set[str]
    keeps_state: bool

    def can_import(self, module: str) -> bool:
        top = module.partition(".")[0]
        if top in self.importable or top in sys.modules or top in getattr(sys, "stdlib_module_names", ()):
            return True
        return find_spec(top) is not None


class Findings:
    def __init__(self, file: str) -> None:
        self.file = file
        self.cases: list[Fields] = []
        self.skipped: list[Fields] = []

    def add(self, line: int, name: str, fields: Fields) -> None:
        self.cases.append({"file": self.file, "line": line, "name": name, **fields})

    def skip(self, line: int, reason: str) -> None:
        entry = {"file": self.file, "line": line, "reason": reason}
        if entry not in self.skipped:
            self.skipped.append(entry)


class Scenario:
    def __init__(self, project: Project, imports: list[ast.stmt]) -> None:
        self.project = project
        # A check repeats only those imports that it uses, but every step.
        self.imports = imports
        self.steps: list[ast.stmt] = []

    def replay(self, call: ast.expr, may_raise: bool = False) -> None:
        """Later examples must meet whatever this call has changed."""
        assigned = [each for each in self.steps if not isinstance(each, (ast.Import, ast.ImportFrom))]
        variables = {name for each in assigned for name in names_bound(each)}
        constants = {name for name, value in self.known_values().items() if is_immutable(value)}
        changeable = (names_used(call) & variables) - constants
        has_call = any(isinstance(node, ast.Call) for node in ast.walk(call))
        if has_call and (changeable or self.project.keeps_state):
            text = f"try:\n {ast.unparse(call)}\nexcept Exception:\n pass" if may_raise else ast.unparse(call)
            self.steps.extend(ast.parse(text).body)

    def known_values(self, call: ast.expr | None = None) -> dict[str, ast.expr]:
        """The variables that still hold the fixed value that was assigned to them."""
        known: dict[str, ast.expr] = {}
        for statement in [*self.steps, *([ast.Expr(call)] if call else [])]:
            name, value = assignment_of(statement) or ("", None)
            value = value and substitute(value, known)
            # A list or a dict may be changed by any code that is handed it.
            handed = {each for each in names_used(statement) & known.keys() if not is_immutable(known[each])}
            for stale in names_bound(statement) | handed:
                known.pop(stale, None)
            if value and is_fixed(value):
                known[name] = value
        return known

    def expectation(self, expected: ast.expr, call: ast.expr) -> Fields | None:
        """A literal is given as it is. The host has the sandbox build any other fixed value."""
        value = substitute(expected, self.known_values(call))
        if is_literal(value):
            return {"returns": ast.unparse(value)}
        if not is_fixed(value):
            return None
        setup = self.with_imports([step for step in self.steps if not runs_code(step)], value)
        return {"build": {"setup": setup, "call": ast.unparse(value)}}

    def input(self, call: ast.expr) -> Fields:
        steps = list(self.steps)
        last = assignment_of(steps[-1]) if steps else None
        if last and isinstance(call, ast.Name) and call.id == last[0]:
            call, steps = last[1], steps[:-1]
        else:
            call = substitute(call, self.values_for(call))
        needed, kept = names_used(call), []
        for step in reversed(steps):
            assigned = assignment_of(step)
            # An expected value that was given a name must not reach the candidate's process.
            if not assigned or assigned[0] in needed or not is_fixed(assigned[1]):
                kept.append(step)
                needed |= names_used(step)
        return {"setup": self.with_imports(kept[::-1], call), "call": ast.unparse(call)}

    def values_for(self, call: ast.expr) -> dict[str, ast.expr]:
        uses = [node.id for node in ast.walk(call) if isinstance(node, ast.Name)]
        known = {name: value for name, value in self.known_values().items() if is_literal(value)}
        return {name: value for name, value in known.items() if is_immutable(value) or uses.count(name) == 1}

    def with_imports(self, steps: list[ast.stmt], call: ast.expr) -> str:
        needed = names_used(call, *steps) | {"*"}
        statements = [each for each in self.imports if names_bound(each) & needed and not self.is_in_task_setup(each)]
        statements += steps
        self.require_imports(statements)
        return source_of(statements)

    def is_in_task_setup(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.ImportFrom) or statement.module != self.project.main:
            return False
        return all(not alias.asname and alias.name in {"*", *self.project.exported} for alias in statement.names)

    def require_imports(self, statements: list[ast.stmt]) -> None:
        for node in (each for statement in statements for each in ast.walk(statement)):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                modules = ["." * node.level + (node.module or "")]
            for module in modules:
                if module.partition(".")[0] == "pytest":
                    raise Unconvertible("it needs pytest while it runs")
                if module.startswith(".") or not self.project.can_import(module):
                    raise Unconvertible(f"it imports {module}, which is in neither the task nor the sandbox")


def runs_code(step: ast.stmt) -> bool:
    return not isinstance(step, (ast.Import, ast.ImportFrom, ast.ClassDef))
