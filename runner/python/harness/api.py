"""The `api` object of a check. It knows the methods' signatures; every answer comes from the host."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from importlib import import_module
from types import CodeType
from typing import Any

from . import PROJECT
from .channel import Channel
from .endings import ending_of, limit
from .values import TooLarge, write_call

Names = dict[str, Any]

# Where the names in a literal come from. They outrank the check's own, in which `time` may well be the module.
LITERAL_MODULES = {
    "nan": "math",
    "inf": "math",
    "Decimal": "decimal",
    "Fraction": "fractions",
    "UUID": "uuid",
    **dict.fromkeys(["date", "datetime", "time", "timedelta", "timezone"], "datetime"),
}
ERROR_MODULES = {
    "URLError": "urllib.error",
    "gaierror": "socket",
    "RemoteDisconnected": "http.client",
    "IncompleteRead": "http.client",
}


def look_further(name: str) -> Names:
    """A name that the setup did not import: a class of the project, or a usual network error."""
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        if str(names.get("__file__")).startswith(f"{PROJECT}/") and name in names:
            return {name: names[name]}
    source = {**LITERAL_MODULES, **ERROR_MODULES}.get(name)
    return {name: getattr(import_module(source), name)} if source else {}


def scope_for(code: CodeType, names: Names, is_literal: bool) -> Names:
    scope = dict(names)
    for name in code.co_names:
        if is_literal and name in LITERAL_MODULES:
            scope[name] = getattr(import_module(LITERAL_MODULES[name]), name)
        elif name not in scope and not hasattr(builtins, name):
            scope.update(look_further(name))
    return scope


def evaluate(text: str, names: Names, is_literal: bool = True) -> Any:
    code = compile(text.strip(), "<step>", "eval", dont_inherit=True)
    return eval(code, scope_for(code, names, is_literal))


class Steps:
    """Builds what a step returns or raises. A step that cannot be built ends the check, as a fault in its setup."""

    def __init__(self, channel: Channel, names: Names) -> None:
        self.channel, self.names = channel, names

    def value(self, literal: str) -> object:
        try:
            return evaluate(literal, self.names)
        except Exception as error:
            self.channel.abort(ending_of(error, "setup"))

    def error(self, expression: str) -> BaseException:
        try:
            made = evaluate(expression, self.names, is_literal=False)
            made = made() if isinstance(made, type) else made
            if not isinstance(made, BaseException):
                raise TypeError(f"{expression} is not an exception")
            return made
        except Exception as error:
            self.channel.abort(ending_of(error, "setup"))


def declare(signature: str) -> tuple[str, Callable[..., None]]:
    """A function with this signature and no body: calling it raises TypeError as the real method would."""
    head = signature.strip().removeprefix("async ").strip()
    name = head.partition("(")[0].strip()
    # The code inherits this file's postponed annotations, so those in a signature are never evaluated.
    code = compile(f"def {head}: pass", "<api>", "exec")
    scope = scope_for(code, {}, is_literal=True)
    exec(code, scope)
    return name, scope[name]


def make_method(signature: str, steps: Steps) -> Callable[..., object]:
    name, fit = declare(signature)

    def play(arguments: tuple[object, ...], keywords: Names) -> object:
        try:
            call = write_call(name, arguments, keywords)
        except TooLarge:
            steps.channel.abort(limit("output"))
        answer = steps.channel.ask({"kind": "call", "call": call})
        if "raises" in answer:
            raise steps.error(answer["raises"])
        return steps.value(answer["returns"])

    def method(*arguments: object, **keywords: object) -> object:
        fit(*arguments, **keywords)
        return play(arguments, keywords)

    async def async_method(*arguments: object, **keywords: object) -> object:
        return method(*arguments, **keywords)

    chosen: Any = async_method if signature.lstrip().startswith("async ") else method
    chosen.__name__ = chosen.__qualname__ = name
    chosen.__wrapped__ = fit
    made: Callable[..., object] = chosen
    return made


def make_api(signatures: list[str], steps: Steps) -> object:
    methods = [make_method(signature, steps) for signature in signatures]
    members: Names = {method.__name__: staticmethod(method) for method in methods}
    return type("Api", (), {**members, "__repr__": lambda self: "<api>"})()
