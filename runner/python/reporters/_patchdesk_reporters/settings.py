"""What the runner asks of this execution. It stands in a file, as a selection can be too long for the environment."""

import json
import os
import re
from functools import lru_cache
from typing import Dict, List, Optional, Set

# What tells a subtest or a namesake from the test that the runner knows.
SUFFIX = re.compile(r"( \(subtest .*\))?( #\d+)?$", re.DOTALL)


class Settings:
    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            stored = json.load(file)
        self.written = os.stat(path).st_ctime
        self.mark: str = stored["mark"]
        self.control: str = stored["control"]
        self.root: str = os.path.realpath(stored["root"])
        self.distributions: List[str] = stored["distributions"]
        self.packages: Dict[str, List[str]] = stored["packages"]
        self.wants_descriptions: bool = stored["wantsDescriptions"]
        # Failed subtests get ids of their own, and the exit status says what no test's result does.
        self.is_exact: bool = stored["isExact"]
        self.watched: Set[str] = set(stored["watched"])
        parts = {name: set(values) for name, values in stored["selection"].items()}
        self.files: Optional[Set[str]] = parts.get("files")
        self.except_files: Set[str] = parts.get("exceptFiles", set())
        self.ids: Optional[Set[str]] = {SUFFIX.sub("", test) for test in parts["ids"]} if "ids" in parts else None
        self.containing: Optional[Set[str]] = parts.get("containing")
        self._relative: Dict[str, str] = {}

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
