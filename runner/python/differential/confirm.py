"""Runs a claim again in fresh interpreters, so that chance, the clock and the order of a set give no difference."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from time import monotonic

from .claim import Claim
from .compare import FAILURES, Seen
from .sides import Result, Side

# Two rounds settle it for code that is not random. A set of two has the same order in twelve once in 2,048 times.
FEWEST_ROUNDS, MOST_ROUNDS = 2, 12
# Where the project is slow to load, no round after the fewest starts later than this.
ROUNDS_SECONDS = 6.0
CPU_SECONDS = 2.0

# What each run gave, by side.
Runs = dict[str, list[Seen]]


def last_of(result: Result) -> Seen | None:
    """None unless the statements before the claim's expression ran to their end."""
    observations = result.get("observations", [])
    return Seen(*observations[1][2:]) if len(observations) == 2 and observations[0][2] == "value" else None


def confirm(claim: Claim, start: Callable[[str, int], Side], deadline: float, is_suspect: bool) -> Runs | None:
    """None if a side gave two results. Code that `is_suspect` of being random gets every round, or raises TimeoutError."""
    runs: Runs = {"without": [], "with": []}
    started_at = monotonic()
    for done in range(MOST_ROUNDS):
        now = monotonic()
        is_late = now > started_at + ROUNDS_SECONDS or now + 2 * (now - started_at) / max(done, 1) + 0.5 > deadline
        if done >= FEWEST_ROUNDS and is_late and not is_suspect:
            break
        with closing(start("without", done + 1)) as old, closing(start("with", done + 1)) as new:
            # In this order, what only grows or alternates, such as a clock, cannot keep to one value on each side.
            for turn, side in enumerate((old, new, new, old)):
                seen = last_of(side.run_one(claim.script(), CPU_SECONDS, deadline, seed=4 * done + turn + 1))
                if seen is None or seen != (runs[side.name] or [seen])[0]:
                    return None
                runs[side.name].append(seen)
    return runs


def test_for(claim: Claim, runs: Runs, sides: tuple[Side, Side], deadline: float, uses_pytest: bool) -> str | None:
    """A test that was seen to pass with the change, and to fail without it."""
    old, new = runs["without"][0], runs["with"][0]
    if new.kind in FAILURES or claim.is_statement:
        return claim.test(None, (), new, uses_pytest)

    def value_of(side: Side, expression: str, imports: tuple[str, ...] = ()) -> Seen:
        return last_of(side.run_one(claim.script(expression, imports), CPU_SECONDS, deadline)) or Seen("raised", "")

    for condition, imports in claim.conditions(old, new, value_of(sides[1], f"repr({claim.expression})")):
        if [value_of(side, condition, imports).text == "True" for side in sides] == [False, True]:
            return claim.test(condition, imports, new, uses_pytest)
    return None
