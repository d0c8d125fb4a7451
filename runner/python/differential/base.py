"""Asks the code from before the patch. Half of a refactoring may differ from the head where the whole does not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .compare import FAILURES, Finding, Seen, is_same
from .sides import Lost, Side, Tree


class Base:
    """Its interpreter starts at the first question, and only if the patch has more than the one change."""

    def __init__(self, tree: Tree, start: Callable[[str, int], Side]) -> None:
        self.start = start
        self.is_asked = tree.versions["base"] != tree.versions["without"]
        self.side: Side | None = None

    def agrees(self, script: Any, finding: Finding, cpu: float, deadline: float) -> bool:
        """Whether it gives what the head does, in the observation of a finding."""
        if not self.is_asked:
            return False
        self.side = self.side or self.start("base", 0)
        try:
            result = self.side.run_one(script, cpu, deadline)
        except Lost:
            self.is_asked = False
            return False
        for subject, expression, kind, text in result.get("observations", []):
            if (subject, expression) == (finding.subject, finding.expression):
                if finding.new.kind in FAILURES:
                    return bool(kind == "raised")
                return kind == "value" and is_same(Seen(kind, text), finding.new)
        return False

    def close(self) -> None:
        if self.side:
            self.side.close()
