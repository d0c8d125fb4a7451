"""Makes new cases from known ones. A value keeps its type, unless the signature or another test gives it another."""

from __future__ import annotations

from collections import defaultdict
from random import Random
from typing import Any

from .scalars import Scalars
from .seeds import GUESSES, origin_of, samples_for, values_by_parameter
from .source import Parameter, parameters_at
from .terms import ARGUMENTS, COLLECTIONS, Node, Path, Term, at, is_whole, kind_of, replace, walk

SCALARS = ("bool", "int", "float", "str")
LONGEST_CASE = 45
MOST_MEMBERS = 300


class Variations:
    def __init__(self, seeds: list[Term], constants: list[Any]) -> None:
        # The same search tries the same inputs.
        self.random = Random(0)
        nodes = [node for case in seeds for _, node in walk(case)]
        self.scalars = Scalars(self.random, constants, nodes)
        self.known = values_by_parameter(seeds)
        self.steps = [step for case in seeds for step in case.items]
        self.members: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            if kind_of(node) in COLLECTIONS:
                self.members[node.kind] += node.items

    def of(self, case: Term) -> Term:
        for _ in range(self.random.choice((1, 1, 1, 2, 2, 3, 5))):
            is_story = len(case.items) > 1
            varied = self.story(case) if is_story and self.random.random() < 0.3 else self.somewhere(case)
            case = varied if is_whole(varied) else case
        return case

    def story(self, case: Term) -> Term:
        """Drops a step, repeats one, or takes one from another test. A step that is added gets a new variable."""
        steps, choice = list(case.items), self.random.choice
        place = self.random.randrange(1, len(steps))
        if self.random.random() < 0.3 or len(steps) >= LONGEST_CASE:
            return case.holding(steps[:place] + steps[place + 1 :])
        step = choice(choice((steps[1:], self.steps)))
        own = [node for _, node in walk(case) if kind_of(node) == "ref"]
        for path, node in walk(step) if own else ():
            if kind_of(node) == "ref" and node not in own:
                step = replace(step, path, choice(own))
        steps.insert(choice((place, len(steps))), step._replace(name=f"added{self.random.getrandbits(32)}"))
        return case.holding(steps)

    def somewhere(self, case: Term) -> Term:
        """Each argument is as likely to be varied as any other, however large it is."""
        calls = [(path, node) for path, node in walk(case) if kind_of(node) in ("call", "assign")]
        places: list[tuple[Path, Parameter | None]] = []
        for path, call in calls:
            parameters = {each.name: each for each in parameters_at(call.origin)} if call.origin else {}
            places += [((*path, i), parameters.get(each.name)) for i, each in enumerate(call.items) if i]
            if call.kind == "call" and any(each.is_optional for each in parameters.values()):
                places.append((path, None))
        if not places:
            return case
        path, parameter = self.random.choice(places)
        node = at(case, path)
        varied: Term = replace(
            case, path, self.argument(node, parameter) if node.kind in ARGUMENTS else self.option(node)
        )
        return varied

    def option(self, call: Term) -> Term:
        """Gives an optional argument that the call left out, or leaves out one that it gave."""
        parameter = self.random.choice([each for each in parameters_at(call.origin) if each.is_optional])
        given = [each for each in call.items[1:] if each.name == parameter.name]
        if given:
            return call.holding(each for each in call.items if each is not given[0] or each.kind == "arg")
        samples = [each for each in samples_for(parameter, self.known) if each is not None] or GUESSES
        value = self.random.choice(samples)
        value = self.value(value) if value in parameter.defaults or self.random.random() < 0.5 else value
        return call.holding([*call.items, Term("keyword", parameter.name, (value,), origin_of(samples))])

    def argument(self, argument: Term, parameter: Parameter | None) -> Term:
        (value,) = argument.items
        others = samples_for(parameter, self.known) if parameter else []
        is_fixed = kind_of(value) in ("NoneType", "name", "code")
        if others and kind_of(value) != "ref" and (is_fixed or self.random.random() < 0.12):
            return argument.holding([self.random.choice(others)])
        if kind_of(value) in COLLECTIONS and not value.items:
            value = self.random.choice([each for each in others if kind_of(each) == value.kind] or [value])
        return argument.holding([self.value(value)])

    def value(self, node: Node) -> Node:
        kind = kind_of(node)
        if kind in SCALARS:
            ways: dict[str, Any] = {"int": self.scalars.integer, "float": self.scalars.real, "str": self.scalars.text}
            return not node if kind == "bool" else ways[kind](node)
        if kind in COLLECTIONS and not is_record(node) and (not node.items or self.random.random() < 0.6):
            return node.holding(self.members_for(node)[:MOST_MEMBERS])
        if kind not in (*COLLECTIONS, *ARGUMENTS, "pair", "bytes", "call") or len(node.items) <= (kind == "call"):
            return node
        index = self.random.randrange(kind == "call", len(node.items))
        # A key is more often a field's name than data.
        index = 1 if kind == "pair" and self.random.random() < 0.6 else index
        return replace(node, (index,), self.value(node.items[index]))

    def members_for(self, node: Term) -> list[Node]:
        items, random = list(node.items), self.random
        usual: list[Node] = [Term("pair", "", ("a", 1))] if node.kind == "dict" else [1]

        def new() -> Node:
            member = random.choice(items or self.members[node.kind] or usual)
            if node.kind == "dict":
                return replace(member, (0,), self.value(member.items[0]))
            return self.value(member)

        if not items:
            return [new() for _ in range(random.randint(1, 3))]
        place, end = sorted((random.randint(0, len(items)), random.randint(0, len(items))))
        ways = (
            lambda: [*items[:place], new(), *items[place:]],
            lambda: [*items, new()],
            lambda: [*items[:place], random.choice(items), *items[place:]],
            lambda: items[:place] + items[place + 1 :],
            lambda: items[place:end],
            lambda: random.sample(items, len(items)),
            lambda: random.choice((items[::-1], items * 2, items + items[::-1], [], items[:1])),
            lambda: (
                sorted(items) if all(type(each) is type(items[0]) is not Term for each in items) and items[0] else items
            ),
            lambda: [self.value(each) for each in items],
            lambda: [random.choice((new(), random.choice(items))) for _ in range(self.scalars.length())],
        )
        varied: list[Node] = random.choice(ways)()
        return varied


def is_record(node: Term) -> bool:
    """A pair, or a tuple of mixed types, has a place for each thing, and so keeps its length."""
    return node.kind == "tuple" and (len(node.items) == 2 or len(set(map(kind_of, node.items))) > 1)
