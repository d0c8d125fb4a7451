"""Joins the steps that share an object, and writes those stories that came to a change."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from .terms import Term, refs_in

LONGEST_STORY = 40
MOST_OBJECTS = 2000
MOST_OF_ONE_ENTRY = 100
MOST_OF_ONE_CHANGE = 400


class Story:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        # How it came to each change.
        self.marks: set[tuple[int, str]] = set()


class Step:
    def __init__(self, term: Term, origin: str, story: Story) -> None:
        self.term, self.origin, self.story = term, origin, story
        self.is_written = False


class Stories:
    def __init__(self, write: Callable[[dict[str, Any]], None]) -> None:
        self.write, self.getpid = write, os.getpid
        self.count = 0
        # Each object is held, so that no other gets its address.
        self.objects: dict[int, tuple[object, Step]] = {}
        self.makers: dict[str, Step] = {}
        self.functions: dict[int, list[tuple[FunctionType, Term]]] = {}
        self.kept: Counter[object] = Counter()
        self.seen: set[object] = set()

    def variable_of(self, value: object) -> str | None:
        known = self.objects.get(id(value))
        return known[1].term.name if known else None

    def track(self, value: object, step: Step) -> None:
        if id(value) in self.objects or step.term.name in self.makers:
            return
        if len(self.objects) >= MOST_OBJECTS:
            del self.makers[self.objects.pop(next(iter(self.objects)))[1].term.name]
        self.objects[id(value)], self.makers[step.term.name] = (value, step), step
        if type(value) is FunctionType:
            ref = Term("ref", step.term.name)
            offered = [(each, Term("attr", name, (ref,))) for name, each in vars(value).items() if name[0] != "_"]
            for function, target in [(value, ref), *offered]:
                if type(function) is FunctionType:
                    earlier = self.functions.get(id(function.__code__), [])
                    self.functions[id(function.__code__)] = [(function, target), *earlier[:10]]

    def functions_with(self, code: CodeType) -> Iterator[tuple[FunctionType, Term]]:
        return (each for each in self.functions.get(id(code), []) if refs_in(each[1]) <= self.makers.keys())

    def add(self, expression: Term, origin: str) -> Step | None:
        """None where its story has grown too long to be read as a test."""
        joined = list({id(story): story for story in (self.makers[ref].story for ref in refs_in(expression))}.values())
        if sum(len(each.steps) for each in joined) >= LONGEST_STORY:
            return None
        story = joined[0] if joined else Story()
        for other in joined[1:]:
            story.steps += other.steps
            story.marks |= other.marks
            for each in other.steps:
                each.story = story
        self.count += 1
        step = Step(Term("step", f"{self.getpid()}.{self.count:09}", (expression,)), origin, story)
        story.steps.append(step)
        if story.marks:
            self.flush(story)
        return step

    def mark(self, step: Step, reaches: dict[int, str]) -> None:
        story = step.story
        for mark in reaches.items():
            if mark in story.marks or self.kept[mark] >= MOST_OF_ONE_CHANGE:
                continue
            # A call that makes no object and uses none is its whole story, so its repeats add nothing.
            is_alone = len(story.steps) == 1 and step.term.name not in self.makers
            content = (mark, repr(step.term.items) if is_alone else step.term.name)
            if self.kept[mark, step.origin] >= MOST_OF_ONE_ENTRY or content in self.seen:
                continue
            self.seen.add(content)
            self.kept.update([mark, (mark, step.origin)])
            story.marks.add(mark)
            self.flush(story)
            self.write({"change": mark[0], "how": mark[1], "at": step.term.name})

    def flush(self, story: Story) -> None:
        for step in story.steps:
            if not step.is_written:
                step.is_written = True
                self.write({"step": step.term})
