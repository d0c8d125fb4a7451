"""The program given to `python -c`. It installs the harness from memory, since the image holds none of it.

With no argument, the sources come on standard input and the host is at the other end. With one, they are in that file
and the checks are played from a script.
"""

from __future__ import annotations

import json
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

PACKAGE = "_patchdesk"


def read_exactly(length: int) -> bytes:
    data = b""
    while len(data) < length:
        data += os.read(0, length - len(data)) or sys.exit("The host has gone.")
    return data


class Importer:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}/{path}": text for path, text in sources.items()}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        loader: Any = self
        for origin in (f"{stem}.py", f"{stem}/__init__.py"):
            if origin in self.sources:
                return ModuleSpec(name, loader, origin=origin, is_package=origin.endswith("__init__.py"))
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        origin = str(module.__spec__ and module.__spec__.origin)
        exec(compile(self.sources[origin], origin, "exec", dont_inherit=True), vars(module))


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("The image's python3 is " + sys.version.split()[0] + ", and checks need 3.9 or later.")
    is_scripted = len(sys.argv) > 1
    if is_scripted:
        with open(sys.argv[1], "rb") as file:
            settings = json.load(file)
    else:
        # Some engines pass on the body of the request that attached to the container. A zero byte marks our start.
        while read_exactly(1) != b"\0":
            continue
        settings = json.loads(read_exactly(int.from_bytes(read_exactly(4), "big")))
    sys.meta_path.append(Importer(settings.pop("sources")))
    import_module(PACKAGE + (".supervisor.player" if is_scripted else ".supervisor.serve")).main(settings)


if __name__ == "__main__":
    main()
