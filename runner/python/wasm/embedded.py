"""Readies the embedded interpreter for its snapshot: loads the harness and joins it to the runner's channel."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from os import read, write
from types import ModuleType
from typing import Any

CHANNEL = 3
PACKAGE = "_patchdesk"
CHUNK_BYTES = 1 << 16


def send(line: str) -> None:
    write(CHANNEL, f"{line}\n".encode())


def receive() -> str:
    parts = [read(CHANNEL, CHUNK_BYTES)]
    while parts[-1] and not parts[-1].endswith(b"\n"):
        parts.append(read(CHANNEL, CHUNK_BYTES))
    return b"".join(parts).decode()


class HarnessImporter:
    """Imports the harness from memory, since every check starts with an empty file system."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {
            f"{PACKAGE}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", "."): source
            for path, source in sources.items()
        }

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # These would only fail, halfway through loading, for want of the bridge to JavaScript.
        if name in ("pyodide", "_pyodide"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        loader: Any = self
        return ModuleSpec(name, loader, is_package=name == PACKAGE) if name in self.sources else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        code = compile(self.sources[module.__name__], f"<{module.__name__}>", "exec", dont_inherit=True)
        exec(code, vars(module))


def prepare() -> Callable[[], None]:
    sys.meta_path.insert(0, HarnessImporter(json.loads(receive())))
    check = import_module(f"{PACKAGE}.check")
    check.warm(heavy=True)
    import_module(f"{PACKAGE}.differences").install()
    print("{}.{}.{}".format(*sys.version_info), flush=True)
    return lambda: check.run_check(receive(), send, receive)


run_one_check = prepare()
