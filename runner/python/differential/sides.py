"""The code with a change, without it, and before the patch. All stand at one path, in turn, so none tells them apart."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from glob import escape, glob
from select import select
from time import monotonic
from typing import Any

from .lines import Lines

Result = dict[str, Any]
Files = dict[str, Any]

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SERVE = f"import sys; sys.path[0] = {PACKAGE_FOLDER!r}; from {__package__}.worker import serve; serve()"


class Lost(Exception):
    """A worker ended as it loaded the project."""


class Tree:
    """The project's copy. Each version has the bytes, or None, of the files in which it differs from the head."""

    def __init__(self, without: Files, base: Files) -> None:
        head = {path: read(path) for path in without | base}
        self.versions = {"without": head | without, "with": head, "base": head | base}
        self.shown = "with"

    def show(self, side: str) -> None:
        for path, content in self.versions[side].items():
            if content == self.versions[self.shown][path]:
                continue
            folder, name = os.path.split(os.path.abspath(path))
            # Bytecode is told from its source by size and second, and both may be the same.
            for stale in glob(f"{escape(folder)}/__pycache__/{escape(os.path.splitext(name)[0])}.*.pyc"):
                os.remove(stale)
            with suppress(FileNotFoundError):
                os.remove(path)
            if content is not None:
                os.makedirs(folder, exist_ok=True)
                with open(path, "wb") as file:
                    file.write(content)
        self.shown = side

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.show("with")


def read(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


class Side:
    """A fresh interpreter. `seed` sets the order of its sets, and what `random` gives while the project loads."""

    def __init__(self, tree: Tree, name: str, settings: dict[str, Any], seed: int) -> None:
        self.tree, self.name = tree, name
        unset = ("PYTHONPATH", "PYTHONPYCACHEPREFIX", "PATCHDESK_CHANNEL")
        env = {key: value for key, value in os.environ.items() if key not in unset} | {"PYTHONHASHSEED": str(seed)}
        process: Any = subprocess.Popen(
            [sys.executable, "-c", SERVE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, bufsize=0
        )
        self.process = process
        os.set_blocking(self.process.stdin.fileno(), False)
        self.answers = Lines(self.process.stdout.fileno())
        self.unsent = json.dumps({**settings, "seed": seed}).encode() + b"\n"

    def run(
        self, scripts: list[Any], cpu: float, deadline: float, *, seconds: float, seed: int = 0, traces: bool = False
    ) -> list[Result]:
        """The results of those scripts that ran within `seconds` of loading. Raises TimeoutError and Lost."""
        if monotonic() >= deadline:
            raise TimeoutError
        self.tree.show(self.name)
        request = {"scripts": scripts, "cpu": cpu, "seconds": seconds, "seed": seed, "traces": traces}
        self.unsent += json.dumps(request).encode() + b"\n"
        pipe = self.process.stdin.fileno()
        try:
            while self.unsent and select([], [pipe], [], max(0, deadline - monotonic()))[1]:
                self.unsent = self.unsent[os.write(pipe, self.unsent) :]
        except BrokenPipeError:
            raise Lost from None
        results: list[Result] | None = self.answers.read(deadline)
        if results is None:
            raise Lost if self.answers.has_ended else TimeoutError
        return results

    def run_one(self, script: Any, cpu: float, deadline: float, seed: int = 0) -> Result:
        """In a copy that has run nothing else."""
        for result in self.run([script], cpu, deadline, seconds=deadline - monotonic(), seed=seed):
            return result
        raise TimeoutError

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()
