"""Turns a finding into what a person reads: a few statements, one expression, and a test that holds them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from .compare import FAILURES, Finding, Seen
from .observe import IT
from .script import Script, variable_for
from .terms import Term, call_in, refs_in

# What the harness's literals may mention.
HOMES = dict.fromkeys(("date", "datetime", "time", "timedelta", "timezone"), "datetime")
HOMES |= {"Decimal": "decimal", "Fraction": "fractions", "UUID": "uuid", "inf": "math"}


class Claim:
    """Exactly this source is what gets confirmed."""

    def __init__(self, case: Term, finding: Finding) -> None:
        subject, expression = finding.subject, finding.expression
        index = int(subject.partition(".")[0])
        self.name = name_for(case.items[index])
        case = case if expression else case.holding(case.items[: index + 1])
        script = Script(case, {subject} if "." in subject else ())
        lines = list(script.lines)
        (line,) = [each for each in lines if each.subject == subject]
        self.is_statement = not expression and line.variable is None
        if line is lines[-1]:
            lines.pop()
        self.expression = (expression or IT).replace(IT, str(line.variable) if line in lines else line.code)
        if "islice(" in expression:
            script.need("from itertools import islice")
        used = {script.names[ref] for ref in refs_in(case)} | {line.variable}
        self.setup = []
        for each in lines:
            code = f"{each.variable} = {each.code}" if each.variable and each.variable in used else each.code
            if each.subject in finding.failing:
                script.need("from contextlib import suppress")
                code = f"with suppress(Exception):\n    {code}"
            self.setup.append(code)
        self.prelude = script.prelude

    @property
    def call(self) -> str:
        parts = [*self.setup, self.expression]
        return ("\n" if any("\n" in part for part in parts) else "; ").join(parts)

    def script(self, expression: str | None = None, imports: tuple[str, ...] = ()) -> dict[str, Any]:
        """Its last observation is that of the claim's expression, or of another in its place."""
        setup = [["setup", None, "\n".join(self.setup)]]
        last = ["last", None if self.is_statement else "last", expression or self.expression]
        return {"prelude": [*self.prelude, *imports], "lines": [*setup, last], "opens": False}

    def conditions(self, old: Seen, new: Seen, shown: Seen) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Ways to assert the new result, best first, each with its imports. `shown` is its repr."""
        if new.kind == "value":
            sign = "is" if new.text in ("None", "True", "False") else "=="
            yield f"{self.expression} {sign} {new.text}", imports_for(new.text)
        if shown.kind == "value":
            yield f"repr({self.expression}) == {shown.text}", ()
        if kind := re.fullmatch(r"<(\w+)>", new.text):
            yield f"type({self.expression}).__name__ == {kind[1]!r}", ()
        if old.kind == "value":
            yield f"{self.expression} != {old.text}", imports_for(old.text)

    def test(self, condition: str | None, imports: tuple[str, ...], new: Seen, uses_pytest: bool) -> str:
        """Without a condition, it expects the new exception, or that there is none."""
        prelude = [*self.prelude, *imports, *([] if uses_pytest else ["import unittest"])]
        last = self.expression
        if condition:
            last = f"assert {condition}"
        elif new.kind in FAILURES:
            module, name = new.text.split(":")[:2]
            prelude += [f"from {module} import {name}"] * (module != "builtins") + ["import pytest"] * uses_pytest
            last = f"with {'pytest.raises' if uses_pytest else 'self.assertRaises'}({name}):\n    {last}"
        body = indent("\n".join([*self.setup, last]), "    ")
        # Under the function's bare name it would replace a test that the file is likely to have.
        test = f"def test_{self.name}_as_changed({'' if uses_pytest else 'self'}):\n{body}"
        if not uses_pytest:
            test = f"class {self.name.title().replace('_', '')}Test(unittest.TestCase):\n{indent(test, '    ')}"
        imported = sorted({each for each in prelude if each.startswith(("import ", "from "))}, key=import_order)
        defined = [each for each in prelude if each not in imported]
        return "\n\n\n".join(filter(None, [joined(imported), *defined, test])) + "\n"


def import_order(line: str) -> tuple[bool, str]:
    return line.startswith("from "), line


def joined(imports: list[str]) -> str:
    """One line for all that comes from one module."""
    lines: list[str] = []
    for line in imports:
        start, _, name = line.partition(" import ")
        if name and lines and lines[-1].startswith(f"{start} import "):
            lines[-1] += f", {name}"
        else:
            lines.append(line)
    return "\n".join(lines)


def name_for(step: Term) -> str:
    call = call_in(step)
    target = call.items[0] if call.kind == "call" else call
    name = re.split("[:.]", target.name)[-1].strip("_")
    return (
        variable_for(call) if name[:1].isupper() else name if name.isidentifier() and target.kind != "ref" else "call"
    )


def imports_for(literal: str) -> tuple[str, ...]:
    names = {node.id for node in ast.walk(ast.parse(literal)) if isinstance(node, ast.Name)}
    return tuple(f"from {HOMES[name]} import {name}" for name in sorted(names & HOMES.keys()))
