"""Writes reference-values.json. Run it with SciPy and statsmodels installed."""

import json
from pathlib import Path

import scipy
import statsmodels
from scipy.stats import binomtest, hypergeom
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint


def wilson(successes, trials):
    low, high = proportion_confint(successes, trials, method="wilson")
    second = binomtest(successes, trials).proportion_ci(method="wilson")
    assert abs(low - second.low) < 1e-12 and abs(high - second.high) < 1e-12
    return [successes, trials, low, high]


def pass_at_k(answers, passing, k):
    return [answers, passing, k, hypergeom.sf(0, answers, passing, k)]


def exact_mcnemar(first, second):
    return [first, second, mcnemar([[0, first], [second, 0]], exact=True).pvalue]


values = {
    "made_with": f"scipy {scipy.__version__}, statsmodels {statsmodels.__version__}",
    "wilson": [
        wilson(successes, trials)
        for trials in (1, 2, 7, 40, 164, 10_000)
        for successes in sorted({0, 1, min(2, trials), trials // 3, trials // 2, trials - 1, trials})
    ],
    "pass_at_k": [
        pass_at_k(answers, passing, k)
        for answers in (1, 5, 20, 200)
        for passing in sorted({0, 1, answers // 4, answers - 1, answers})
        for k in (1, 2, 5, 10, 100)
        if k <= answers
    ],
    "mcnemar": [exact_mcnemar(first, second) for first in (0, 1, 2, 5, 6, 30, 75) for second in (0, 1, 3, 9, 31)]
    + [exact_mcnemar(*pair) for pair in ((600, 700), (5_000, 5_200), (4_990, 5_010), (40, 900))],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(values) + "\n")
