"""What the runner asks of this execution. It stands in a file, as a selection can be too long for the environment."""

import json
import os
import re
from functools import lru_cache
from typing import Set

# What tells a subtest or a namesake from the test that the runner knows.
SUFFIX = re.compile(r"( \(subtest .*\))?( #\d+)?$", re.DOTALL)


class Settings:
    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            stored = json.load(file)
        self.written = os.stat(path).st_ctime
        self.mark = stored["mark"]  # type: str
        self.control = stored["control"]  # type: str
        self.root = os.path.realpath(stored["root"])  # type: str
        self.distributions = stored["distributions"]  # type: list[str]
        self.packages = stored["packages"]  # type: dict[str, list[str]]
        self.wants_descriptions = stored["wantsDescriptions"]  # type: bool
        # Failed subtests get ids of their own, and the exit status says what no test's result does.
        self.is_exact = stored["isExact"]  # type: bool
        self.is_part = stored["isPart"]  # type: bool
        self.watched = set(stored["watched"])  # type: set[str]
        parts = {name: set(values) for name, values in stored["selection"].items()}
        self.files = parts.get("files")  # type: set[str] | None
        self.except_files = parts.get("exceptFiles", set())  # type: set[str]
        self.ids = {SUFFIX.sub("", test) for test in parts["ids"]} if "ids" in parts else None  # type: set[str] | None
        self.containing = parts.get("containing")  # type: set[str] | None
        self._relative = {}  # type: dict[str, str]

    def relative(self, path: str) -> str:
        """A file's path from the project's root. A link to a file keeps its own name."""
        if path not in self._relative:
            folder, name = os.path.split(path)
            self._relative[path] = os.path.relpath(os.path.join(os.path.realpath(folder), name), self.root)
        return self._relative[path]

    def stable(self, test: str) -> str:
        """An id without the copy's path, which a test's parameters can hold."""
        return test.replace(self.root + "/", "")

    def is_narrowed(self) -> bool:
        return any(part is not None for part in (self.files, self.ids, self.containing)) or bool(self.except_files)

    def selects_file(self, path: str) -> bool:
        return (self.files is None or is_within(path, self.files)) and not is_within(path, self.except_files)

    def selects(self, path: str, test: str) -> bool:
        return (
            self.selects_file(path)
            and (self.ids is None or test in self.ids)
            and (self.containing is None or any(text in test for text in self.containing))
        )


def is_within(path: str, paths: Set[str]) -> bool:
    """A broken folder is reported by its path, so a selection may name one."""
    while path and path not in paths:
        path = path.rpartition("/")[0]
    return bool(path)


@lru_cache(maxsize=None)
def load() -> Settings:
    return Settings(os.path.join(os.path.dirname(__file__), "settings.json"))
