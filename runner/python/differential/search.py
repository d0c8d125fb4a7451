"""The search for one change: try the tests' own inputs, vary them, shrink what differs, and confirm it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any

from .base import Base
from .claim import Claim
from .compare import Finding, compare
from .confirm import confirm, test_for
from .script import Script
from .shrink import simpler_cases
from .sides import Result, Side
from .terms import Term, call_in, is_guessed
from .vary import Variations

MOST_INPUTS = 2000
BATCH = 40
# The share of unremarkable inputs that are varied further, so that the search can stray from the tests' own.
DRIFT = 0.03
# Batches in a row with no new input, as where a function takes only a flag.
MOST_IDLE = 5
# Two values say more than an exception does, so after an exception the search goes on for this many inputs.
INPUTS_FOR_A_BETTER = 300
# An input may take ten times the processor time of the tests' slowest, within these bounds.
LEAST_CPU, MOST_CPU = 0.03, 1.0
MOST_SHRINKING_SECONDS = 4.0
MOST_UNSTEADY = 3
MOST_REFUTED = 3


def script_of(case: Term) -> dict[str, Any]:
    script = Script(case)
    return {"prelude": script.prelude, "lines": script.lines, "opens": True}


class Search:
    """It looks until `pause`. Shrinking and confirming what it found may go on until `deadline`."""

    def __init__(
        self, start: Callable[[str, int], Side], old: Side, new: Side, base: Base, pause: float, deadline: float
    ) -> None:
        self.start, self.old, self.new, self.base = start, old, new, base
        self.pause, self.deadline = pause, deadline
        self.cpu = MOST_CPU
        # How each input ended: `same`, `differs`, or why it could not be compared.
        self.outcomes: Counter[str] = Counter()
        self.has_reached = False
        self.load_error = ""
        self.tried: set[str] = set()
        self.arcs: set[int] = set()
        self.unsteady: Counter[tuple[str, ...]] = Counter()
        self.refuted = 0

    @property
    def inputs(self) -> int:
        return sum(self.outcomes.values())

    def run(self, groups: list[list[Term]], constants: list[Any], uses_pytest: bool) -> dict[str, Any] | None:
        """Each group of seeds has its share of the inputs and the time."""
        for place, seeds in enumerate(groups):
            left = len(groups) - place
            most = self.inputs + (MOST_INPUTS - self.inputs) * 2 // (left + 1)
            until = monotonic() + (self.pause - monotonic()) * 2 / (left + 1)
            for case, finding in self.best(seeds, constants, most, until):
                claim = Claim(*self.shrink(case, finding))
                runs = confirm(claim, self.start, self.deadline, bool(self.unsteady or self.refuted))
                if runs:
                    found = {"call": claim.call, "runs": runs}
                    with suppress(TimeoutError):
                        found["test"] = test_for(claim, runs, (self.old, self.new), self.deadline, uses_pytest) or ""
                    return found
                self.outcomes.subtract(["differs"])
                self.outcomes["unsteady"] += 1
                self.refuted += 1
                if self.refuted >= MOST_REFUTED:
                    return None
        return None

    def best(self, seeds: list[Term], constants: list[Any], most: int, until: float) -> Iterator[tuple[Term, Finding]]:
        held, held_at = None, 0
        for found in self.explore(seeds, constants, most, until):
            if found and found[1].is_of_values:
                yield found
            elif found and not held:
                held, held_at = found, self.inputs
            if held and self.inputs > held_at + INPUTS_FOR_A_BETTER:
                yield held
                held = None
        if held:
            yield held

    def explore(self, seeds: list[Term], constants: list[Any], most: int, until: float) -> Iterator[Any]:
        """For each input, the case and its finding, or None."""
        variations = Variations(seeds, constants)
        random, kept = variations.random, list(seeds)
        # Those that ran the changed lines, where the tests' own inputs may not.
        reaching: list[Term] = []
        # The tests pass on both sides, so a sample of their own inputs is enough. It shows how long one takes.
        self.cpu, idle = MOST_CPU, 0
        results = list(self.run_both(self.untried(random.sample(seeds, min(len(seeds), BATCH)), most), until))
        slowest = max((result.get("cpu", 0) for _, *both in results for result in both), default=0)
        self.cpu = min(MOST_CPU, max(LEAST_CPU, 10 * slowest))
        while True:
            for case, old, new in results:
                outcome = self.count(case, old, new)
                arcs = {*new.get("arcs", ()), *(-arc for arc in old.get("arcs", ()))}
                if not arcs <= self.arcs or (outcome == "same" and random.random() < DRIFT):
                    self.arcs |= arcs
                    kept.append(case)
                    reaching += [case] if new.get("reached") else []
                yield (case, outcome) if isinstance(outcome, Finding) else None
            idle = 0 if results else idle + 1
            if self.inputs >= most or monotonic() >= until or idle >= MOST_IDLE:
                return
            parents = [random.choice(random.choice((kept, reaching or kept))) for _ in range(BATCH)]
            results = list(self.run_both(self.untried(list(map(variations.of, parents)), most), until))

    def untried(self, cases: list[Term], most: int) -> list[Term]:
        fresh = {key: case for case in cases if (key := repr(Script(case).lines)) not in self.tried}
        self.tried.update(fresh)
        return list(fresh.values())[: most - self.inputs]

    def count(self, case: Term, old: Result, new: Result) -> Finding | str:
        outcome = self.judge(case, old, new)
        if isinstance(outcome, Finding):
            # One finding with an exception is all that the search holds, so few more need a second look.
            is_wanted = outcome.is_of_values or self.outcomes["differs"] % 10 == 0
            outcome = self.alone(case) if is_wanted else "differs"
        self.outcomes["differs" if isinstance(outcome, Finding) else outcome] += 1
        self.has_reached |= new.get("reached", False)
        if outcome == "unloaded":
            self.load_error = new["observations"][0][3].partition(":")[2]
        return outcome

    def run_both(self, cases: list[Term], until: float) -> Iterator[tuple[Term, Result, Result]]:
        """The new side gets half of the time that is left, so that the old one can follow it."""
        scripts = [script_of(case) for case in cases]
        seconds = max((until - monotonic()) / 2, 0.2)
        news = self.new.run(scripts, self.cpu, self.deadline, seconds=seconds, traces=True)
        ended = [script for script, new in zip(scripts, news) if "stopped" not in new]
        olds = iter(self.old.run(ended, self.cpu, self.deadline, seconds=seconds, traces=True))
        for case, new in zip(cases, news):
            old = new if "stopped" in new else next(olds, None)
            if old is not None:
                yield case, old, new

    def judge(self, case: Term, old: Result, new: Result) -> Finding | str:
        def is_ignored(subject: str, expression: str) -> bool:
            return bool(self.unsteady) and self.unsteady[key_of(case, subject, expression)] >= MOST_UNSTEADY

        outcome = compare(old, new, is_ignored)
        if isinstance(outcome, Finding) and not outcome.is_of_values and is_guessed(case):
            # A function may be strict or lax with a type that it was never meant for.
            return "guessed"
        if isinstance(outcome, Finding) and self.base.agrees(script_of(case), outcome, MOST_CPU, self.deadline):
            return "same"
        return "unsteady" if outcome == "raised" and self.unsteady else outcome

    def alone(self, case: Term, times: int = 3) -> Finding | str:
        """In a batch, an input finds what the earlier ones left in the project's variables."""
        script, outcomes = script_of(case), []
        for seed in range(times):
            old, new = (side.run_one(script, MOST_CPU, self.deadline, seed) for side in (self.old, self.new))
            outcomes.append(self.judge(case, old, new))
        if len(set(outcomes)) == 1:
            return outcomes[0]
        self.unsteady.update(
            {key_of(case, each.subject, each.expression) for each in outcomes if isinstance(each, Finding)}
        )
        return "unsteady"

    def shrink(self, case: Term, finding: Finding) -> tuple[Term, Finding]:
        until = monotonic() + min(MOST_SHRINKING_SECONDS, (self.deadline - monotonic()) / 3)
        candidates, seen = simpler_cases(case), {repr(case)}

        def is_as_good(outcome: Finding | str) -> bool:
            return isinstance(outcome, Finding) and outcome.is_of_values >= finding.is_of_values

        while monotonic() < until and (batch := list(islice(candidates, BATCH // 2))):
            for each, old, new in self.run_both([each for each in batch if repr(each) not in seen], until):
                seen.add(repr(each))
                outcome = self.alone(each, 1) if is_as_good(self.judge(each, old, new)) else "same"
                if isinstance(outcome, Finding) and is_as_good(outcome):
                    case, finding, candidates = each, outcome, simpler_cases(each)
                    break
        return case, finding


def key_of(case: Term, subject: str, expression: str) -> tuple[str, ...]:
    """Names an observation by the function that was called, so that it is known again in another case."""
    step, _, argument = subject.partition(".")
    return call_in(case.items[int(step)]).origin, argument, expression
