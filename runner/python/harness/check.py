"""The entry points: `warm` once, then `run_check` once in each copy of the warm interpreter."""

from __future__ import annotations

import atexit
import gc
import random
import sys
from _ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from collections.abc import Callable
from importlib import import_module
from mmap import mmap
from typing import Any

from . import hooks, project
from .api import Names, Steps, make_api
from .channel import Channel, Message, decode, flush_output
from .clock import SECOND, clock
from .endings import ending_of
from .snapshot import Numbers, write_state
from .values import write_value
from .web import server

IS_COROUTINE = 0x80
SEED = 0

USUAL_MODULES = "ast bisect collections copy functools heapq itertools math operator re string typing"
HEAVY_MODULES = """
    asyncio base64 csv dataclasses datetime decimal email.utils encodings.idna fractions hashlib http.client
    logging statistics urllib.error urllib.parse urllib.request uuid
"""


def warm(heavy: bool = False, packages: tuple[str, ...] = ()) -> None:
    """Loads what checks are likely to import. Each module makes a copy of the interpreter dearer, hence `heavy`."""
    sys.dont_write_bytecode = True
    sys.path[:] = [entry for entry in sys.path if entry not in ("", ".")]
    hooks.install()
    for name in [*USUAL_MODULES.split(), *(HEAVY_MODULES.split() if heavy else ()), *packages]:
        try:
            import_module(name)
        except Exception:
            # A check that needs the module meets the same error, and reports it.
            continue
    random.seed(SEED)
    atexit._clear()
    gc.collect()
    gc.freeze()


def run_check(request: str, send: Callable[[str], None], receive: Callable[[], str], shared: mmap | None = None) -> None:
    """A supervisor gives `shared` memory for bytecode, and standard streams that suit a call with no input."""
    check = Check(decode(request), Channel(send, receive), shared)
    end = check.perform()
    flush_output()
    # The channel is never released, so a thread that is still running can add nothing after the end.
    check.channel.turn.acquire()
    check.channel.tell({"kind": "end", "end": end})
    project.remove_project(check.request["files"])


def run_code(source: str, label: str, mode: str, names: Names) -> Any:
    code = compile(source, label, mode, PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    result = eval(code, names)
    return import_module(".loop", __package__).wait_for(result) if code.co_flags & IS_COROUTINE else result


class Check:
    def __init__(self, request: Message, channel: Channel, shared: mmap | None) -> None:
        self.request, self.channel, self.shared = request, channel, shared
        self.input: Message = request["input"]
        self.identities: Numbers = {}
        self.names: Names = vars(project.new_main())

    def perform(self) -> Message:
        try:
            self.set_up()
            self.report_watched()
        except BaseException as error:
            return ending_of(error, "setup")
        try:
            end = self.act()
        except BaseException as error:
            end = ending_of(error, "call")
        try:
            if end["kind"] != "limit":
                self.report_watched()
        except BaseException as error:
            return ending_of(error, "setup")
        return end

    def set_up(self) -> None:
        clock.start(self.channel, self.input, self.request["seconds"])
        project.write_project(self.request["files"], self.request.get("binary") or {}, clock.wall - SECOND)
        if "run" in self.input or "stdin" in self.input or self.shared is None:
            project.provide_input(self.input.get("stdin", ""))
            project.open_streams("run" in self.input)
        first = project.compile_first_import("\n".join(self.input["setup"]), self.request["files"], self.shared)
        if self.shared is not None:
            # Before any code of the task or the candidate runs, so that none can change what a later check loads.
            self.shared.close()
        steps = Steps(self.channel, self.names)
        server.steps = steps if self.request["playsHttp"] else None
        if "api" in self.input:
            self.names["api"] = make_api(self.input["api"], steps)
        if first is not None:
            project.import_directly(first)
        for source in self.input["setup"]:
            if source:
                run_code(source, "<setup>", "exec", self.names)

    def act(self) -> Message:
        if "run" in self.input:
            project.run_program(self.input["run"])
            return {"kind": "exited", "code": 0}
        value = run_code(self.input["call"].strip(), "<call>", "eval", self.names)
        return {"kind": "returned", "value": write_value(value)}

    def report_watched(self) -> None:
        if self.input["watch"]:
            values = [write_state(eval(name, self.names), self.identities) for name in self.input["watch"]]
            self.channel.tell({"kind": "watched", "values": values})
