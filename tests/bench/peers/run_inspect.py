"""Checks the reference programs of a problem file with Inspect AI, and prints the time that the checking took."""

import json
import sys
import time
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import sandbox


@solver
def no_model() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state

    return solve


@scorer(metrics=[accuracy()])
def runs_cleanly() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = await sandbox().exec(["python3", "-c", state.input_text], timeout=30)
        return Score(value=CORRECT if result.success else INCORRECT)

    return score


def to_sample(problem: dict[str, str]) -> Sample:
    program = f"{problem['prompt']}{problem['canonical_solution']}\n{problem['test']}\ncheck({problem['entry_point']})"
    return Sample(id=problem["task_id"], input=program)


def main(problem_file: str, workers: int, kind: str) -> None:
    samples = [to_sample(json.loads(line)) for line in Path(problem_file).read_text().splitlines()]
    place = ("docker", "compose.yaml") if kind == "docker" else kind
    task = inspect_ai.Task(dataset=samples, solver=no_model(), scorer=runs_cleanly(), sandbox=place)
    start = time.perf_counter()
    [log] = inspect_ai.eval(task, model="none", max_samples=workers, max_sandboxes=workers, display="none")
    seconds = time.perf_counter() - start
    if log.results is None:
        sys.exit(log.error.message if log.error else "Inspect AI gave no result.")
    passed = round(log.results.scores[0].metrics["accuracy"].value * len(samples))
    print(json.dumps({"seconds": seconds, "passed": passed}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
