"""Patches a module when it is first imported, so that a check pays only for the modules that it uses."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import PROJECT, clock, file_times, gaps, sql_time, waits, web

Patch = Callable[[ModuleType], None]

PATCHES: dict[str, Patch] = {
    "time": clock.patch_time,
    "datetime": clock.patch_datetime,
    "uuid": clock.patch_uuid,
    "sqlite3.dbapi2": sql_time.patch_sqlite,
    "threading": waits.patch_threading,
    "queue": waits.patch_queue,
    "socket": waits.patch_socket,
    "signal": waits.patch_signal,
    "subprocess": waits.patch_subprocess,
    "multiprocessing.util": waits.patch_multiprocessing,
    "multiprocessing.pool": waits.keep_real_time,
    "multiprocessing.connection": waits.keep_real_time,
    "zoneinfo": gaps.patch_zoneinfo,
    "asyncio": lambda module: import_module(".loop", __package__).install(),
    "http.client": web.patch_http_client,
    "urllib3.connection": web.patch_urllib3,
    "httpx": web.patch_httpx,
}


class PatchingLoader:
    def __init__(self, loader: Any, patch: Patch) -> None:
        self.loader, self.patch = loader, patch

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        self.patch(module)


class PatchingFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in PATCHES else None
        if spec is None or spec.origin is None or spec.origin.startswith(f"{PROJECT}/"):
            return None
        spec.loader = PatchingLoader(spec.loader, PATCHES[name])
        found: ModuleSpec = spec
        return found


def install() -> None:
    waits.patch_built_ins()
    file_times.install()
    for name, patch in PATCHES.items():
        if name in sys.modules:
            patch(sys.modules[name])
    sys.meta_path.insert(sys.meta_path.index(PathFinder), PatchingFinder())
