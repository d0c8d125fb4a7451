"""The search for one change: try the tests' own inputs, vary them, shrink what differs, and confirm it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any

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

    def __init__(self, start: Callable[[str, int], Side], old: Side, new: Side, pause: float, deadline: float) -> None:
        self.start, self.old, self.new = start, old, new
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

    def run(self, groups: list[list[Term]], constants: list[Any] | None, uses_pytest: bool) -> dict[str, Any] | None:
        """Each group of seeds has its share of the inputs and the time. Without `constants`, nothing is varied."""
        for place, seeds in enumerate(groups):
            left = len(groups) - place
            most = self.inputs + (MOST_INPUTS - self.inputs) * 2 // (left + 1)
            until = monotonic() + (self.pause - monotonic()) * 2 / (left + 1)
            for case, finding in self.best(seeds, constants, most, until):
                if constants is not None:
                    case, finding = self.shrink(case, finding)
                claim = Claim(case, finding)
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

    def best(self, seeds: list[Term], constants: Any, most: int, until: float) -> Iterator[tuple[Term, Finding]]:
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

    def explore(self, seeds: list[Term], constants: Any, most: int, until: float) -> Iterator[Any]:
        """For each input, the case and its finding, or None."""
        variations = Variations(seeds, constants or [])
        kept, waiting = list(seeds), list(seeds)
        choice, slowest = variations.random.choice, 0.0
        # Those that ran the changed lines, where the tests' own inputs may not.
        reaching: list[Term] = []
        self.cpu, idle = MOST_CPU, 0
        while self.inputs < most and (monotonic() < until or not self.inputs) and idle < 5:
            is_seeding = bool(waiting)
            if is_seeding:
                cases, waiting = waiting[:BATCH], waiting[BATCH:]
            elif constants is None:
                return
            else:
                self.cpu = min(MOST_CPU, max(LEAST_CPU, 10 * slowest))
                cases = [variations.of(choice(choice((kept, reaching or kept)))) for _ in range(BATCH)]
            fresh = {repr(Script(case).lines): case for case in cases}
            cases = [case for key, case in fresh.items() if key not in self.tried][: most - self.inputs]
            self.tried.update(fresh)
            idle = 0 if cases else idle + 1
            for case, old, new in self.run_both(cases, until):
                slowest = max(slowest, new.get("cpu", 0) if is_seeding else 0, old.get("cpu", 0) if is_seeding else 0)
                outcome = self.judge(case, old, new)
                if isinstance(outcome, Finding):
                    outcome = (
                        self.alone(case) if outcome.is_of_values or not self.outcomes["differs"] % 10 else "differs"
                    )
                self.outcomes["differs" if isinstance(outcome, Finding) else outcome] += 1
                self.has_reached |= new.get("reached", False)
                if outcome == "unloaded":
                    self.load_error = new["observations"][0][3].partition(":")[2]
                arcs = {*new.get("arcs", ()), *(-arc for arc in old.get("arcs", ()))}
                if not arcs <= self.arcs or (outcome == "same" and variations.random.random() < 0.03):
                    self.arcs |= arcs
                    kept.append(case)
                    reaching += [case] if new.get("reached") else []
                yield (case, outcome) if isinstance(outcome, Finding) else None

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
