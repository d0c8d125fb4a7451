"""Checks the reference programs of a problem file with human-eval, and prints the time that the checking took."""

import json
import sys
import time
from pathlib import Path

from human_eval.evaluation import evaluate_functional_correctness


def main(problem_file: str, workers: int) -> None:
    problems = [json.loads(line) for line in Path(problem_file).read_text().splitlines()]
    samples = [{"task_id": each["task_id"], "completion": each["canonical_solution"]} for each in problems]
    Path("samples.jsonl").write_text("\n".join(map(json.dumps, samples)))
    start = time.perf_counter()
    scores = evaluate_functional_correctness("samples.jsonl", [1], workers, problem_file=problem_file)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "passed": round(scores["pass@1"] * len(problems))}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
