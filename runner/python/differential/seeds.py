"""The cases from which a search starts: what the tests called, and calls of changed functions that they did not."""

from __future__ import annotations

import ast
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .script import Script
from .source import Focus, Function, Parameter, parameters_at
from .terms import ARGUMENTS, GUESSED, Node, Term, call_in, from_json, from_literal, is_whole, kind_of, refs_in, walk

SAMPLES: dict[str, list[Any]] = {
    "int": [3],
    "float": [2.5],
    "str": ["Ab c"],
    "bool": [True, False],
    "bytes": [b"ab"],
    "none": [None],
}
# For a parameter of which nothing says what it takes.
GUESSES = [from_literal(each) for each in (3, "Ab c", [3, 1, 2])]
SEQUENCES = ("list", "sequence", "mutablesequence", "iterable", "collection")
MOST_OBJECTS_USED = 10


class Recording:
    """What `record` wrote. A line that a dying test cut short is passed over."""

    def __init__(self, path: str) -> None:
        self.search_path: list[str] = []
        self.uses_pytest = False
        self.marks: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self.unrecorded: dict[int, list[str]] = defaultdict(list)
        steps: list[Term] = []
        with open(path, "rb") as file:
            for text in file:
                try:
                    line = json.loads(text)
                except ValueError:
                    continue
                if "step" in line:
                    steps.append(from_json(line["step"]))
                elif "at" in line:
                    self.marks[line["change"]].append((line["how"], line["at"]))
                elif "unrecorded" in line:
                    self.unrecorded[line["change"]].append(line["unrecorded"])
                elif "path" in line:
                    self.search_path = list(dict.fromkeys([*line["path"], *self.search_path]))
                    self.uses_pytest |= line["pytest"]
        self.stories: dict[str, list[Term]] = {}
        for step in sorted(steps, key=lambda each: each.name):
            earlier = {each.name: each for ref in refs_in(step) for each in self.stories.get(ref, [])}
            story = [earlier[name] for name in sorted(earlier)] + [step]
            self.stories.update(dict.fromkeys([each.name for each in story], story))

    def cases(self, change: int, how: str) -> list[Term]:
        found = [Term("case", "", tuple(self.stories.get(at, []))) for way, at in self.marks[change] if way == how]
        return list({repr(Script(case).lines): case for case in found if is_whole(case)}.values())


def values_by_parameter(cases: list[Term]) -> dict[str, list[Node]]:
    found: dict[str, dict[str, Node]] = defaultdict(dict)
    for _, node in (each for case in cases for each in walk(case)):
        if kind_of(node) in ARGUMENTS and node.name and node.origin != GUESSED and not refs_in(node):
            found[node.name][repr(node.items[0])] = node.items[0]
    return {name: list(values.values()) for name, values in found.items()}


def samples_for(parameter: Parameter, known: dict[str, list[Node]]) -> list[Node]:
    return [*known.get(parameter.name, []), *parameter.defaults, *samples_of(parameter.annotation)]


def samples_of(annotation: Any) -> list[Node]:
    """A value for each alternative of a type annotation."""
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        try:
            return samples_of(ast.parse(annotation.value, mode="eval").body)
        except SyntaxError:
            return []
    if isinstance(annotation, ast.BinOp):
        return samples_of(annotation.left) + samples_of(annotation.right)
    outer = annotation
    inner: list[Any] = []
    if isinstance(annotation, ast.Subscript):
        outer, inner = annotation.value, getattr(annotation.slice, "elts", [annotation.slice])
    name = ast.unparse(outer).rpartition(".")[2].lower() if outer else ""
    if name == "literal":
        return [from_literal(each.value) for each in inner if isinstance(each, ast.Constant)]
    if name in ("optional", "union"):
        return [sample for each in inner for sample in samples_of(each)] + ([None] if name == "optional" else [])
    choices = [samples_of(each) for each in inner if ast.unparse(each) != "..."]
    members = [each[0] for each in choices if each]
    if name not in SAMPLES and (not members or len(members) < len(choices)):
        return []
    if name in (*SEQUENCES, "set", "tuple"):
        return [Term("list" if name in SEQUENCES else name, "", tuple(members))]
    if name in ("dict", "mapping", "mutablemapping") and len(members) == 2:
        return [Term("dict", "", (Term("pair", "", tuple(members)),))]
    return [from_literal(each) for each in SAMPLES.get(name, [])]


def invented(path: str, focus: Focus, recorded: list[Term], search_path: list[str]) -> Iterator[Term]:
    """Calls of the changed functions by their signatures. A method is called on objects that the tests made."""
    known, module = values_by_parameter(recorded), module_of(path, search_path)
    for function in focus.functions if module else ():
        if len(function.within) > 1 or any(not isinstance(each, ast.ClassDef) for each in function.within):
            continue
        name, marks = (
            function.node.name,
            {ast.unparse(each).rpartition(".")[2] for each in function.node.decorator_list},
        )
        owner = function.within[0] if function.within else None
        if owner is None or name == "__init__" or marks & {"staticmethod", "classmethod"}:
            qualified = name if owner is None else owner.name if name == "__init__" else f"{owner.name}.{name}"
            skip = owner is not None and "staticmethod" not in marks
            for call in calls_of(Term("name", f"{module}:{qualified}"), path, function, skip, known):
                yield Term("case", "", (Term("step", "call", (call,)),))
        elif "setter" not in marks and (name.endswith("__") or not name.startswith("__")):
            for story, variable in objects_of(f"{module}:{owner.name}", owner, path, recorded, known):
                target = Term("attr", name, (Term("ref", variable),))
                is_property = marks & {"property", "cached_property"}
                for call in [target] if is_property else calls_of(target, path, function, True, known):
                    yield story.holding([*story.items, Term("step", "call", (call,))])


def objects_of(name: str, owner: Any, path: str, recorded: list[Term], known: Any) -> list[tuple[Term, str]]:
    """Stories that make an object of a class, each with its variable."""
    made = [
        (case, step.name)
        for case in recorded
        for step in case.items
        if call_in(step).kind == "call" and call_in(step).items[0].name.endswith(f":{owner.name}")
    ]
    if made:
        return made[:MOST_OBJECTS_USED]
    own = next((Function(each, ()) for each in owner.body if getattr(each, "name", "") == "__init__"), None)
    calls = calls_of(Term("name", name), path, own, True, known) if own else [Term("call", "", (Term("name", name),))]
    return [(Term("case", "", (Term("step", "made", (call,)),)), "made") for call in calls]


def calls_of(target: Term, path: str, function: Function, skip: bool, known: dict[str, list[Node]]) -> list[Term]:
    origin = f"{path}:{function.span[0]}"
    required = [each for each in parameters_at(origin)[skip:] if not each.is_optional]
    choices = [samples_for(each, known)[:3] or GUESSES for each in required]
    inside = [type(node) for node in ast.walk(function.node)]
    yields, waits = ast.Yield in inside or ast.YieldFrom in inside, isinstance(function.node, ast.AsyncFunctionDef)
    drain = " ".join(["await"] * waits + ["some"] * yields)
    calls = []
    for turn in range(max(map(len, choices), default=1)):
        arguments = [
            Term(
                "keyword" if each.is_keyword_only else "arg",
                each.name,
                (values[turn % len(values)],),
                origin_of(values),
            )
            for each, values in zip(required, choices)
        ]
        call = Term("call", "", (target, *arguments), origin)
        calls.append(Term("drain", drain, (call,)) if drain else call)
    return calls


def origin_of(samples: list[Node]) -> str:
    return GUESSED if samples is GUESSES else ""


def module_of(path: str, search_path: list[str]) -> str | None:
    """The shortest name by which the tests could import a file, from outside any package."""
    roots = [root for root in search_path if not os.path.exists(os.path.join(root, "__init__.py"))]
    names = [os.path.relpath(path, root).removesuffix(".py").removesuffix("/__init__").split("/") for root in roots]
    valid = [parts for parts in names if all(part.isidentifier() for part in parts)]
    return min(map(".".join, valid), key=lambda name: name.count("."), default=None)
