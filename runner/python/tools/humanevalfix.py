"""Turns a HumanEvalFix test function into checks, one for each assert that it executes."""

from __future__ import annotations

import ast
import copy
import random
from typing import Any

Check = dict[str, Any]


def convert(problem: dict[str, str]) -> list[Check]:
    """An example is a check whose call the problem's example test also makes."""
    checks = _record(problem, problem["test"])
    try:
        examples = {check["call"] for check in _record(problem, problem["examples"])}
    except Exception:  # A broken example test costs the task its examples, and nothing else.
        examples = set()
    return [{**check, "public": check["call"] in examples} for check in checks]


def _record(problem: dict[str, str], test: str) -> list[Check]:
    random.seed(0)
    recorder = _Recorder(problem["entry"], ast.parse(problem["reference"]))
    names: dict[str, Any] = {"_record": recorder.record}
    exec(problem["reference"], names)
    tree = ast.parse(test)
    exec(compile(ast.fix_missing_locations(recorder.visit(tree)), "<test>", "exec"), names)
    if recorder.asserts and not recorder.checks:
        names["check"](names[problem["entry"]])
    return recorder.checks


class _Recorder(ast.NodeTransformer):
    """Replaces each assert with a call that writes it down, with the values that its variables then hold."""

    def __init__(self, entry: str, reference: ast.Module) -> None:
        self.entry = entry
        self.reference = reference
        self.asserts: list[ast.expr] = []
        self.checks: list[Check] = []
        # Names that stand for the candidate, or for something that it computed.
        self.aliases: dict[str, ast.expr] = {"candidate": ast.Name(entry, ast.Load())}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return copy.deepcopy(self.aliases.get(node.id, node)) if isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        node.value = self.visit(node.value)
        target = node.targets[0]
        if not isinstance(target, ast.Name):
            return node
        if not self._needs_candidate(node.value):
            self.aliases.pop(target.id, None)
            return node
        self.aliases[target.id] = node.value
        return ast.Pass()

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        test = self.visit(node.test)
        if not self._needs_candidate(test):
            return ast.Pass()
        self.asserts.append(test)
        return ast.parse(f"_record({len(self.asserts) - 1}, {{**globals(), **locals()}})").body[0]

    def record(self, index: int, names: dict[str, Any]) -> None:
        test = self._fold(copy.deepcopy(self.asserts[index]), names)
        check = self._to_check(test)
        setup = self._helpers(test)
        self.checks.append({**check, "setup": setup} if setup else check)

    def _needs_candidate(self, node: ast.AST) -> bool:
        return any(isinstance(each, ast.Name) and each.id == self.entry for each in ast.walk(node))

    def _fold(self, node: Any, names: dict[str, Any]) -> Any:
        """Replaces each part that does not depend on the candidate with its value."""
        if isinstance(node, ast.expr) and not self._needs_candidate(node):
            value = eval(ast.unparse(node), names)
            return node if callable(value) else ast.parse(repr(value), mode="eval").body
        for field, child in ast.iter_fields(node):
            if isinstance(child, list):
                setattr(node, field, [self._fold(each, names) for each in child])
            elif isinstance(child, ast.AST):
                setattr(node, field, self._fold(child, names))
        return node

    def _to_check(self, test: ast.expr) -> Check:
        """Keeps the expected value on the host wherever the assert's shape allows."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return {"call": f"bool({ast.unparse(test.operand)})", "returns": "False"}
        if isinstance(test, ast.Compare) and len(test.ops) == 1 and not self._needs_candidate(test.comparators[0]):
            left, operator, right = test.left, test.ops[0], test.comparators[0]
            if isinstance(operator, (ast.Eq, ast.Is)):
                match = "equal" if isinstance(operator, ast.Eq) else "exact"
                return {"call": ast.unparse(left), "returns": ast.unparse(right), "match": match}
            gap = left.args[0] if isinstance(left, ast.Call) and ast.unparse(left.func) == "abs" else None
            if (
                isinstance(operator, (ast.Lt, ast.LtE))
                and isinstance(gap, ast.BinOp)
                and isinstance(gap.op, ast.Sub)
                and not self._needs_candidate(gap.right)
            ):
                expected = {"returns": ast.unparse(gap.right), "tolerance": ast.literal_eval(right)}
                return {"call": ast.unparse(gap.left), "match": "equal", **expected}
        return {"call": f"bool({ast.unparse(test)})", "returns": "True"}

    def _helpers(self, test: ast.expr) -> str:
        """The reference's own copy of any other function that the assert calls, so that a repair cannot replace it."""
        used = {each.id for each in ast.walk(test) if isinstance(each, ast.Name)} - {self.entry}
        body = self.reference.body
        helpers: list[ast.stmt] = [node for node in body if isinstance(node, ast.FunctionDef) and node.name in used]
        imports: list[ast.stmt] = [node for node in body if isinstance(node, (ast.Import, ast.ImportFrom))]
        return "\n".join(ast.unparse(node) for node in imports + helpers) if helpers else ""
