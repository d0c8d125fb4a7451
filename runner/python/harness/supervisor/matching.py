"""Decides whether a call or request has earned the next step's answer, where the host cannot be asked.

It refuses what surely differs. The host reads the transcript afterwards and has the last word, so what is left open
here, such as the fields of an object, can never lead to a pass. Nothing that the candidate wrote is evaluated.
"""

from __future__ import annotations

import ast
import inspect
import json
import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ..api import declare
from ..bodies import BOUNDARY
from ..channel import Message
from ..values import write_value

USUAL_PORTS = {"http": 80, "https": 443}


def outline(node: ast.expr | None) -> object:
    """A form of a literal in which equal values are equal, and 1, 1.0 and True are not."""
    if isinstance(node, (ast.List, ast.Tuple)):
        return type(node), tuple(map(outline, node.elts))
    if isinstance(node, ast.Set):
        return ast.Set, frozenset(map(outline, node.elts))
    if isinstance(node, ast.Dict):
        return ast.Dict, frozenset(zip(map(outline, node.keys), map(outline, node.values)))
    if isinstance(node, ast.Call):
        return ast.Call, ast.unparse(node.func)
    if node is None or any(isinstance(part, ast.Name) for part in ast.walk(node)):
        return node and ast.unparse(node)
    value = ast.literal_eval(node)
    return type(value), value


def bind(signatures: list[str], text: str) -> object:
    call: Any = ast.parse(text, mode="eval").body
    signature = inspect.signature(dict(map(declare, signatures))[call.func.id])
    given = signature.bind(*map(outline, call.args), **{each.arg: outline(each.value) for each in call.keywords})
    defaults = {
        name: outline(ast.parse(write_value(parameter.default), mode="eval").body)
        for name, parameter in signature.parameters.items()
        if parameter.default is not parameter.empty
    }
    return call.func.id, {**defaults, **given.arguments}


def is_expected_call(signatures: list[str], expected: str, made: str) -> bool:
    return expected == made or bind(signatures, expected) == bind(signatures, made)


def pairs_of(query: str) -> list[tuple[str, str]]:
    return sorted(parse_qsl(query, keep_blank_values=True))


def address_of(url: str) -> object:
    parts = urlsplit(url)
    port = parts.port or USUAL_PORTS[parts.scheme]
    return parts.scheme, parts.hostname, port, unquote(parts.path) or "/", pairs_of(parts.query)


def is_expected_header(name: str, expected: str, sent: str) -> bool:
    is_form = name == "content-type" and sent.endswith(BOUNDARY)
    return sent == expected or (is_form and expected.lower().startswith("multipart/form-data"))


def is_expected_body(step: Message, request: Message) -> bool:
    if not request["headers"].get("content-type", "").endswith(BOUNDARY):
        return pairs_of(step["body"]) == pairs_of(request["body"])
    parts = [part.partition("\r\n\r\n") for part in request["body"].split(f"--{BOUNDARY}")[1:-1]]
    values = sorted(re.sub(r"\r\n\Z", "", value).replace("\r\n", "\n") for _, _, value in parts)
    return step["values"] is None or values == sorted(value.replace("\r\n", "\n") for value in step["values"])


def is_expected_request(step: Message, request: Message) -> bool:
    sent = request["headers"]
    return (
        step["method"] == request["method"].upper()
        and address_of(step["url"]) == address_of(request["url"])
        and all(is_expected_header(name, value, sent[name]) for name, value in step.get("headers", {}).items())
        and ("json" not in step or json.loads(step["json"]) == json.loads(request["body"]))
        and ("body" not in step or is_expected_body(step, request))
    )


class Script:
    """The steps of one check that are still to come."""

    def __init__(self, check: Message) -> None:
        self.signatures: list[str] = check["request"]["input"].get("api", [])
        self.steps: dict[str, list[Message]] = {"call": list(check["exchange"]), "request": list(check["http"])}

    def answer(self, line: bytes) -> str | None:
        """A line to send back, an empty text where none is owed, or None where the check must stop."""
        try:
            message = json.loads(line)
            kind = message["kind"]
            if kind not in self.steps:
                return "" if kind in ("sleep", "watched", "end") else None
            step = self.steps[kind].pop(0)
            if kind == "call":
                is_expected = is_expected_call(self.signatures, step["call"], message["call"])
            else:
                is_expected = is_expected_request(step, message["request"])
            return f"{step['answer']}\n" if is_expected else None
        except Exception:
            # Garbage, a call that fits no signature, or one call too many.
            return None
