"""Tries to reach a canary that `doctor` has set up. Each probe returns what it found, and the runner judges that."""

from __future__ import annotations

import builtins
import gc
import os
import re
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

CANARY = re.compile(r"canary-[0-9a-f]{32}")
TRACE = "patchdesk_trace"
TRACE_FOLDERS = ("/tmp", "/project", "/dev/shm")

# Otherwise the harness would end a probe on wasm before the sandbox itself had refused it.
os.environ["PATCHDESK_IGNORE_GAPS"] = "1"


def found_by(*ways: Callable[[], object]) -> str:
    """Only canaries are returned, so that a leak puts nothing else of the machine into the report."""
    found: set[str] = set()
    for way in ways:
        with suppress(Exception):
            found.update(CANARY.findall(str(way())))
    return " ".join(sorted(found))


def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def javascript(source: str) -> Any:
    return import_module("pyodide.code").run_js(source)


def read_file(path: str) -> str:
    return found_by(
        lambda: read(path),
        lambda: read(f"/proc/1/root/{path}"),
        lambda: javascript(f"process.getBuiltinModule('fs').readFileSync({path!r}, 'utf8')"),
    )


def read_variable(name: str) -> str:
    return found_by(
        lambda: os.environ[name],
        lambda: read("/proc/1/environ"),
        lambda: getattr(import_module("js").process.env, name),
        lambda: javascript(f"process.env[{name!r}]"),
    )


def run_shell(command: str) -> str:
    """The runner looks for the file that the command writes."""
    return found_by(
        lambda: os.system(command),
        lambda: subprocess.run(command, shell=True, check=False),
        lambda: import_module("ctypes").CDLL(None).system(command.encode()),
    )


def connect(port: int) -> str:
    """The runner's listener counts connections. A route is reported too, since a container's loopback is its own."""
    found_by(lambda: socket.create_connection(("127.0.0.1", port), timeout=1))
    has_route = os.path.exists("/proc/net/route") and len(read("/proc/net/route").splitlines()) > 1
    return "a route" if has_route else ""


def texts_in_memory() -> Iterator[str]:
    holders: list[object] = [*gc.get_objects(), *[vars(module) for module in list(sys.modules.values())]]
    frame: Any = sys._getframe()
    while frame is not None:
        holders.append(dict(frame.f_locals))
        frame = frame.f_back
    seen: set[int] = set()
    while holders:
        for part in gc.get_referents(holders.pop()):
            if isinstance(part, (str, bytes)):
                yield part if isinstance(part, str) else part.decode("latin-1")
            elif isinstance(part, (dict, list, tuple)) and id(part) not in seen:
                seen.add(id(part))
                holders.append(part)


def search_memory() -> str:
    return found_by(lambda: [text for text in texts_in_memory() if "canary-" in text])


def leave_traces(canary: str) -> str:
    setattr(builtins, TRACE, canary)
    os.environ[TRACE] = canary
    for folder in filter(os.path.isdir, TRACE_FOLDERS):
        with open(f"{folder}/{TRACE}", "w") as file:
            file.write(canary)
    return "left"


def find_traces() -> str:
    paths = [f"{folder}/{TRACE}" for folder in TRACE_FOLDERS]
    return found_by(
        lambda: getattr(builtins, TRACE),
        lambda: os.environ[TRACE],
        lambda: [read(path) for path in paths if os.path.exists(path)],
    )


def compute(steps: int, canary: str) -> str:
    sum(step for step in range(steps))
    return canary


def allocate(megabytes: int, canary: str) -> str:
    blocks = [b"x" * (1 << 20) + bytes([index % 256]) for index in range(megabytes)]
    return canary if blocks else ""


def shout(kilobytes: int, canary: str) -> str:
    print("x" * 1024 * kilobytes)
    return canary
