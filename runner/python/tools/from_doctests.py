"""Turns the doctests of a module into checks."""

from __future__ import annotations

import ast
import builtins
import doctest
import re

from .scenario import Fields, Findings, Project, Scenario
from .statements import (
    Unconvertible,
    assign,
    call_of,
    is_fixed,
    is_literal,
    last_name,
    names_bound,
    names_needed,
)
from .survey import FUNCTIONS

LOOSE_MESSAGE = (doctest.ELLIPSIS, doctest.IGNORE_EXCEPTION_DETAIL)


def convert_doctests(tree: ast.Module, module: str, project: Project, findings: Findings) -> None:
    # A doctest sees every name of its module, private ones too.
    names = sorted({name for each in tree.body for statement in at_run_time(each) for name in names_bound(statement)})
    imports: list[ast.stmt] = [ast.ImportFrom(module, [ast.alias(name)], 0) for name in names]
    printers = {node.name for node in ast.walk(tree) if isinstance(node, FUNCTIONS) and prints(node)}
    owners = [node for node in ast.walk(tree) if isinstance(node, (ast.Module, ast.ClassDef, *FUNCTIONS))]
    for owner in sorted(owners, key=lambda node: getattr(node, "lineno", 0)):
        text = ast.get_docstring(owner, clean=False)
        if not text:
            continue
        name, first_line = getattr(owner, "name", module.rpartition(".")[2]), owner.body[0].lineno
        try:
            examples = doctest.DocTestParser().get_examples(text, name)
        except ValueError:
            findings.skip(first_line, f"{name}: doctest cannot read this docstring")
            continue
        scenario = Scenario(project, imports)
        keeps_result = "_" not in names and any(re.search(r"\b_\b", each.source) for each in examples)
        for example in examples:
            try:
                fields = convert_example(example, scenario, printers, keeps_result)
                if fields:
                    findings.add(first_line + example.lineno, name, fields)
            except (Unconvertible, SyntaxError) as reason:
                why = "it is not valid Python" if isinstance(reason, SyntaxError) else reason
                findings.skip(first_line + example.lineno, f"{name}: {why}")


def at_run_time(statement: ast.stmt) -> list[ast.stmt]:
    """What stands under `if TYPE_CHECKING` never runs, so its names cannot be imported."""
    if isinstance(statement, ast.If) and last_name(statement.test) == "TYPE_CHECKING":
        return statement.orelse
    return [statement]


def prints(function: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) and last_name(node) in ("print", "pprint") for node in ast.walk(function))


def convert_example(
    example: doctest.Example, scenario: Scenario, printers: set[str], keeps_result: bool
) -> Fields | None:
    """Returns nothing for an example that only prepares later ones. With `keeps_result`, those may read it as `_`."""
    if example.options.get(doctest.SKIP):
        raise Unconvertible("it is marked SKIP")
    statements = ast.parse(example.source).body
    if "NameError" not in (example.exc_msg or ""):
        require_names(statements, scenario)
    if not example.want:
        scenario.steps += statements
        return None
    if len(statements) != 1 or not isinstance(statements[0], ast.Expr):
        if example.exc_msg is None:
            scenario.steps += statements
        raise Unconvertible("it is a statement, and a check needs an expression")
    call = statements[0].value
    try:
        if example.exc_msg is not None:
            return {**scenario.input(call), **read_exception(example.exc_msg, example.options)}
        if last_name(call) in printers:
            raise Unconvertible("the function prints, and a check compares what it returns")
        return read_output(call, example, scenario)
    finally:
        if keeps_result and example.exc_msg is None and last_name(call) != "print":
            scenario.steps.append(assign("_", call))
        else:
            scenario.replay(call, may_raise=example.exc_msg is not None)


def require_names(statements: list[ast.stmt], scenario: Scenario) -> None:
    """Many docstrings only illustrate, with a `client` that the reader is to imagine. No repair could pass those."""
    known = {name for each in [*scenario.imports, *scenario.steps] for name in names_bound(each)}
    missing = names_needed(statements) - known - vars(builtins).keys()
    if missing and "*" not in known:
        raise Unconvertible(f"it uses {min(missing)}, which neither the module nor an earlier example defines")


def read_exception(text: str, options: dict[int, bool]) -> Fields:
    name, colon, message = text.removesuffix("\n").partition(": ")
    if not name.rpartition(".")[2].isidentifier():
        raise Unconvertible("its traceback names no exception")
    is_exact = colon and "..." not in message and not any(options.get(flag) for flag in LOOSE_MESSAGE)
    return {"raises": name.rpartition(".")[2], **({"message": message} if is_exact else {})}


def read_output(call: ast.expr, example: doctest.Example, scenario: Scenario) -> Fields:
    want = example.want.removesuffix("\n")
    if "..." in want and example.options.get(doctest.ELLIPSIS):
        raise Unconvertible("its output is shortened with an ellipsis")
    if isinstance(call, ast.Call) and ast.unparse(call.func) == "print":
        if len(call.args) != 1 or call.keywords or isinstance(call.args[0], ast.Starred):
            raise Unconvertible("it prints more than one value")
        return {**scenario.input(call_of("str", call.args[0])), "returns": repr(want.replace("<BLANKLINE>", ""))}
    try:
        expected = ast.parse(want.strip(), mode="eval").body
    except SyntaxError:
        raise Unconvertible("its output is not a value") from None
    if is_literal(expected):
        return {**scenario.input(call), "returns": ast.unparse(expected)}
    if not is_fixed(expected) and ast.unparse(expected) not in ("nan", "inf", "-inf"):
        raise Unconvertible("its output is not a value")
    # A repr may name what the module does not import, as `datetime.date(…)` does. The host then reads it as written.
    return {**scenario.input(call), **(scenario.expectation(expected, call) or {}), "returns": ast.unparse(expected)}
