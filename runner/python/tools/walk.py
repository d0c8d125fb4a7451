"""Goes through the statements of one test, and makes a check of each claim or says why it cannot."""

from __future__ import annotations

import ast

from .claims import condition_of, makes_claim, message_of, raising_of, read_condition
from .scenario import Fields, Findings, Scenario
from .statements import Unconvertible, names_used


class Walk:
    def __init__(self, scenario: Scenario, name: str, findings: Findings) -> None:
        self.scenario, self.name, self.findings = scenario, name, findings
        self.caught: dict[str, Fields] = {}

    def follow(self, body: list[ast.stmt]) -> None:
        lost_at = None
        for statement in body:
            try:
                if lost_at is None:
                    self.step(statement)
                elif makes_claim(statement):
                    raise Unconvertible(f"it depends on line {lost_at}")
            except Unconvertible as reason:
                self.findings.skip(statement.lineno, f"{self.name}: {reason}")
                if lost_at is None and condition_of(statement) is None:
                    lost_at = statement.lineno

    def step(self, statement: ast.stmt) -> None:
        condition, raising = condition_of(statement), raising_of(statement, self.scenario)
        if condition:
            for part in parts_of(condition):
                self.claim(statement.lineno, part)
        elif raising:
            self.scenario.steps += raising.before
            self.findings.add(statement.lineno, self.name, {**self.input(raising.call), "raises": raising.exception})
            self.caught[raising.caught or ""] = self.findings.cases[-1]
            self.scenario.replay(raising.call, may_raise=True)
            if raising.has_pattern:
                self.findings.skip(
                    statement.lineno, f"{self.name}: the class is checked, but not the message's pattern"
                )
        elif makes_claim(statement):
            raise Unconvertible("it asserts inside a block, through a helper or in a way that a check cannot")
        elif names_used(statement) & {"self", *self.caught} or isinstance(statement, ast.Return):
            raise Unconvertible("this statement cannot run outside its test")
        elif not is_idle(statement):
            self.scenario.steps.append(statement)

    def claim(self, line: int, condition: ast.expr) -> None:
        caught = min(names_used(condition) & self.caught.keys(), default=None)
        if caught:
            self.caught[caught]["message"] = message_of(condition, caught, self.scenario)
            return
        try:
            call, expected = read_condition(condition, self.scenario)
        except Unconvertible:
            self.scenario.replay(condition)
            raise
        self.findings.add(line, self.name, {**self.input(call), **expected})
        self.scenario.replay(call)

    def input(self, call: ast.expr) -> Fields:
        if "self" in names_used(call):
            raise Unconvertible("it uses the test's own class")
        return self.scenario.input(call)


def parts_of(condition: ast.expr) -> list[ast.expr]:
    return condition.values if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And) else [condition]


def is_idle(statement: ast.stmt) -> bool:
    """A docstring, or what a file does only to be run or to find the code under test."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or ast.unparse(statement).startswith(("if __name__ ==", "sys.path.", "super()."))
