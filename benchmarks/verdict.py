"""How often the intervals and the verdict are right.

`python -m benchmarks.verdict PART [runs] [default | textbook | id,id,...] [case ...]`, where PART is
coverage, noise, weak, equal or linear, and only the first two take cases; or
`python -m benchmarks.verdict seeds FILE TARGET`.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from clflab.benchmarks.verdict_tables import NOISE, WITH_SIGNAL, Case, linear, shifted
from clflab.core import compare
from clflab.core.evaluation.metrics import POSITION
from clflab.core.judging.comparison import Comparison
from clflab.core.judging.runs import compare_runs
from clflab.core.models.registry import DEFAULT_MODELS, TEXTBOOK_MODELS

LINE_UPS = {"textbook": TEXTBOOK_MODELS, "default": DEFAULT_MODELS}
# With this many fresh rows, the truth's own error adds at most a twentieth to the variance that is measured.
FRESH_FACTOR = 20
MIN_FRESH_ROWS = 10_000
SEEDS = 12


def run(case: Case, seed: int, models: Sequence[str]) -> Comparison:
    table = case.make(np.random.default_rng([seed, case.rows]), case.rows)
    return compare(table, "label", positive=1, models=models, seed=seed, **case.options)


def winners(case: Case, runs: int, models: Sequence[str]) -> float:
    return float(np.mean([run(case, seed, models).summary.verdict.beats_baseline for seed in range(runs)]))


def interval_checks(case: Case, seed: int, models: Sequence[str]) -> Iterator[dict[str, object]]:
    """Each interval beside the truth: the score on fresh rows of the model trained on the whole table."""
    result = run(case, seed, models)
    table = case.make(np.random.default_rng([seed, case.rows]), case.rows)
    fresh = case.make(np.random.default_rng([seed, 0]), max(FRESH_FACTOR * case.rows, MIN_FRESH_ROWS))
    features = result.dataset.columns
    refitted = compare(table, "label", positive=1, models=models, seed=seed, features=features, test=fresh)
    for key, model in result.summary.models.items():
        for metric, (low, high) in model.intervals.items():
            truth = refitted.results[key].means[POSITION[metric]]
            if low is None or high is None or np.isnan(truth):
                continue
            score = model.scores[metric]
            reach = high - score if truth > score else score - low
            yield {
                "model": key,
                "metric": metric,
                "top": key == result.summary.verdict.best,
                "covered": low - 1e-9 <= truth <= high + 1e-9,
                "used": abs(truth - score) / max(reach, 1e-9),  # of the interval, to reach the truth
            }


def coverage(runs: int, models: Sequence[str], *cases: str) -> None:
    tables = []
    for name in cases or WITH_SIGNAL:
        checks = [check for seed in range(runs) for check in interval_checks(WITH_SIGNAL[name], seed, models)]
        tables.append(pd.DataFrame(checks))
        print(f"{name}: {described(tables[-1])}", flush=True)
    print(f"All together: {described(pd.concat(tables))}")


def described(checks: pd.DataFrame) -> str:
    """Width is over the narrowest that would cover: the same intervals, shrunk until 95% just hold."""

    def mean_and_worst(table: pd.DataFrame, by: str | list[str]) -> str:
        shares = table.groupby(by)["covered"].mean()
        return f"{shares.mean():.1%}, worst {shares.min():.1%} {shares.idxmin()}"

    auc = checks[checks["metric"] == "roc_auc"]
    top = auc.loc[auc["top"], "covered"].mean()
    widths = 1 / auc.groupby("model")["used"].quantile(0.95)
    return (
        f"ROC AUC covered {mean_and_worst(auc, 'model')}; top model {top:.1%}; "
        f"all scores {mean_and_worst(checks, ['model', 'metric'])}; width {widths.round(2).to_dict()}"
    )


def noise(runs: int, models: Sequence[str], *cases: str) -> None:
    for name in cases or NOISE:
        print(f"{name}: a winner in {winners(NOISE[name], runs, models):.1%}", flush=True)


def weak(runs: int, models: Sequence[str]) -> None:
    for name in ("300 rows", "300 rows, 10% positive"):
        print(f"{name}: the signal is found in {winners(WITH_SIGNAL[name], runs, models):.1%}", flush=True)


def equal(runs: int, models: Sequence[str]) -> None:
    """Each model on one half of the columns against itself on the other half, which is just as telling."""
    make = partial(shifted, shift=0.6, columns=6, telling=2)
    halves = (["x0", "x2", "x3"], ["x1", "x4", "x5"])
    for rows in (300, 2_500):
        different = []
        for seed in range(runs):
            pair = [run(Case(make, rows, {"features": half}), seed, models) for half in halves]
            table = compare_runs(*pair).table
            different.append((table["low"] > 0) | (table["high"] < 0))
        shares = pd.DataFrame(different).mean()
        print(
            f"{rows:,} rows: called different in {shares.mean():.1%},",
            f"worst {shares.max():.1%} ({shares.idxmax()})",
        )


def linear_data(runs: int, models: Sequence[str]) -> None:
    for rows in (200, 1_000, 4_000):
        results = (run(Case(linear, rows), seed, models) for seed in range(runs))
        flat = [result.contest.is_linear(result.summary.verdict.choice) for result in results]
        print(f"{rows:,} rows: a linear model is chosen in {np.mean(flat):.1%}", flush=True)


def seeds(path: str, target: str) -> None:
    widths = []
    for seed in range(SEEDS):
        result = compare(path, target, seed=seed)
        widths.append(result.leaderboard["high"] - result.leaderboard["low"])
        print(f"seed {seed}: {result.summary.verdict.advice} Tied: {result.summary.verdict.tied}", flush=True)
    table = pd.DataFrame(widths).dropna(axis=1).agg(["min", "max"]).T
    print(table.assign(ratio=table["max"] / table["min"]).round(3))


PARTS = {"coverage": coverage, "noise": noise, "weak": weak, "equal": equal, "linear": linear_data}


def main(part: str, runs: str = "200", line_up: str = "default", *cases: str) -> None:
    PARTS[part](int(runs), LINE_UPS.get(line_up) or line_up.split(","), *cases)


if __name__ == "__main__":
    if sys.argv[1:2] == ["seeds"]:
        seeds(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
