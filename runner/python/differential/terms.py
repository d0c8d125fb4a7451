"""Calls and their arguments as trees, which can be stored, varied, shrunk and written as source."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

# A Term, or else None, a bool, an int, a float or a str.
Node = Any
Path = tuple[int, ...]


class Term(NamedTuple):
    """
    kind             name            items
    case                             steps
    step             its variable    one expression
    call                             what is called, then its arguments
    assign           an attribute    the object, and one argument
    arg, keyword     the parameter   the value
    attr             the attribute   the object
    drain            a key of DRAINS the call that makes a generator or a coroutine
    ref              a step's variable
    name             module:qualified.name
    code             a lambda or a def
    list, tuple, set                 the members
    dict                             pairs
    pair                             the key and the value
    bytes                            a str, with one character for each byte
    """

    kind: str
    name: str = ""
    items: tuple[Node, ...] = ()
    # On a call of the project's code: `path:line` of the function, whose signature says what else it takes.
    # On an argument: GUESSED, where nothing says which type it takes.
    origin: str = ""

    def holding(self, items: Any) -> Term:
        return self._replace(items=tuple(items))


COLLECTIONS = ("list", "tuple", "set", "dict")
ARGUMENTS = ("arg", "keyword")
GUESSED = "guessed"


def kind_of(node: Node) -> str:
    return node.kind if isinstance(node, Term) else type(node).__name__


def from_json(data: Any) -> Node:
    if not isinstance(data, list):
        return data
    kind, name, items, origin = data
    return Term(kind, name, tuple(map(from_json, items)), origin)


def from_literal(value: Any) -> Node:
    """Raises ValueError for what no literal can write."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is bytes:
        return Term("bytes", "", (value.decode("latin-1"),))
    if kind is dict:
        return Term("dict", "", tuple(Term("pair", "", tuple(map(from_literal, pair))) for pair in value.items()))
    if kind in (list, tuple, set):
        return Term(kind.__name__, "", tuple(map(from_literal, value)))
    raise ValueError(kind.__name__)


def call_of(name: str, *arguments: Node) -> Term:
    return Term("call", "", (Term("name", name), *(Term("arg", "", (each,)) for each in arguments)))


def walk(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    if isinstance(node, Term):
        for index, item in enumerate(node.items):
            yield from walk(item, (*path, index))


def at(node: Node, path: Path) -> Node:
    for index in path:
        node = node.items[index]
    return node


def replace(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    items = list(node.items)
    items[path[0]] = replace(items[path[0]], path[1:], new)
    return node.holding(items)


def refs_in(node: Node) -> set[str]:
    return {each.name for _, each in walk(node) if kind_of(each) == "ref"}


def is_guessed(case: Term) -> bool:
    return any(isinstance(each, Term) and each.origin == GUESSED for _, each in walk(case))


def is_whole(case: Term) -> bool:
    """Whether each variable is made before it is used."""
    made: set[str] = set()
    for step in case.items:
        if not refs_in(step) <= made:
            return False
        made.add(step.name)
    return bool(made)


def call_in(step: Term) -> Term:
    (expression,) = step.items
    found: Term = expression.items[0] if expression.kind == "drain" else expression
    return found
