"""Searches for each change in turn, and writes a line of JSON for each. It runs in the project's folder."""

from __future__ import annotations

import json
import os
from base64 import b64decode
from contextlib import closing
from difflib import SequenceMatcher
from time import monotonic
from typing import Any

from .base import Base
from .search import Search
from .seeds import Recording, invented
from .sides import Files, Lost, Side, Tree
from .source import Focus, Span, constants_in, focus_on, parse, tree_of

# With less, loading the project would take each change's whole share.
SHORTEST_SHARE = 2.0
# Kept back from the last search, to shrink and confirm what it finds.
CONFIRMING_SHARE, LONGEST_CONFIRMING = 0.4, 5.0
LONGEST_LOOKING = 12.0


def main(folder: str, seconds: float) -> None:
    deadline = monotonic() + seconds
    with open(os.path.join(folder, "job.json"), encoding="utf-8") as file:
        job = json.load(file)
    recording = Recording(os.path.join(folder, "calls.jsonl"))
    with open(os.path.join(folder, "searches.jsonl"), "w", buffering=1, encoding="utf-8") as out:
        for place, change in enumerate(job["changes"]):
            left = deadline - monotonic()
            looking = left - min(LONGEST_CONFIRMING, left * CONFIRMING_SHARE)
            share = min(looking, LONGEST_LOOKING, max(SHORTEST_SHARE, looking / (len(job["changes"]) - place)))
            if left <= 0:
                return
            report = {"change": change["change"], "unrecorded": recording.unrecorded[change["change"]], "outcomes": {}}
            try:
                report |= search_for(change, job["base"], recording, share, deadline)
            except Exception as error:
                # A project can do anything to its copy, and the other changes still get their turn.
                report |= {"end": "broken", "error": f"{type(error).__name__}: {error}"}
            out.write(json.dumps(report) + "\n")


def decoded(files: Files) -> Files:
    return {name: None if text is None else b64decode(text) for name, text in files.items()}


def search_for(change: dict[str, Any], base: Files, recording: Recording, share: float, deadline: float) -> Any:
    number, path = change["change"], change["path"]
    focus = focus_on(path, change["lines"], change["isRemoval"])
    tree = Tree(decoded(change["without"]), decoded(base))
    outer, near, inner = (recording.cases(number, how) for how in ("changed", "near", "inner"))
    if not outer and not inner:
        inner = list(invented(path, focus, near, recording.search_path))
    # A difference that a caller can see says more than one in a helper, so the tests' own calls come first.
    groups = [group for group in (outer or near, inner) if group]
    if not groups:
        return {"end": "no-calls"}
    settings = {"path": recording.search_path, "file": os.path.abspath(path), "lines": change["lines"]}

    def start(name: str, seed: int) -> Side:
        return Side(tree, name, settings, seed)

    constants = constants_for(path, focus, tree)
    report: dict[str, Any] = {}
    with (
        tree,
        closing(start("without", 0)) as old,
        closing(start("with", 0)) as new,
        closing(Base(tree, start)) as before,
    ):
        search = Search(start, old, new, before, monotonic() + share, deadline)
        try:
            report |= {"found": search.run(groups, constants, recording.uses_pytest), "end": "finished"}
        except TimeoutError:
            report["end"] = "time"
        except Lost:
            report["end"] = "lost"
    is_in_function = any(each.node.body[0].lineno <= change["lines"][0] <= each.span[1] for each in focus.functions)
    is_unreached = is_in_function and not change["isRemoval"] and search.outcomes["same"] > 0 and not search.has_reached
    return report | {"outcomes": +search.outcomes, "isUnreached": is_unreached, "error": search.load_error}


def constants_for(path: str, focus: Focus, tree: Tree) -> list[Any]:
    """Those of the diff count three times as much as those of the functions around it."""
    old, new = (tree.versions[side].get(path) or b"" for side in ("without", "with"))
    edits = [
        each for each in SequenceMatcher(None, old.splitlines(), new.splitlines()).get_opcodes() if each[0] != "equal"
    ]
    old_spans: list[Span] = [(start + 1, end) for _, start, end, _, _ in edits]
    new_spans: list[Span] = [(start + 1, end) for _, _, _, start, end in edits]
    changed = constants_in(parse(old), old_spans) + constants_in(tree_of(path), new_spans)
    return changed * 3 + constants_in(tree_of(path), [each.span for each in focus.functions])
