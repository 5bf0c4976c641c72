"""How often the default verdict is wrong: `python -m benchmarks.verdict [runs]`."""

import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from clflab.core import compare
from clflab.core.evaluation.metrics import POSITION

ROWS, COLUMNS, FRESH_ROWS = 300, 5, 10_000
LABELS = {"balanced": (0.5, 0.5), "10% positive": (0.9, 0.1), "three classes": (1 / 3, 1 / 3, 1 / 3)}


def table(
    random: np.random.Generator, shares: Sequence[float], shift: float, rows: int = ROWS
) -> pd.DataFrame:
    y = random.choice(len(shares), rows, p=shares)
    values = random.standard_normal((rows, COLUMNS))
    values[:, 0] += shift * y
    return pd.DataFrame(values).add_prefix("x").assign(label=y)


def finds_a_winner(shares: Sequence[float], shift: float, seed: int) -> bool:
    return compare(table(np.random.default_rng(seed), shares, shift), "label").summary.verdict.beats_baseline


def covered(shares: Sequence[float], seed: int) -> dict[str, bool]:
    """Whether each model's interval holds its score on fresh rows, once trained on the whole table."""
    random = np.random.default_rng(seed)
    train, fresh = table(random, shares, 0.8), table(random, shares, 0.8, FRESH_ROWS)
    summary, truth = compare(train, "label").summary, compare(train, "label", test=fresh).results
    found = {}
    for key, model in summary.models.items():
        low, high = model.intervals[summary.metric]
        if key != "baseline" and low is not None and high is not None:
            found[key] = low <= truth[key].means[POSITION[summary.metric]] <= high
    return found


def main(runs: int) -> None:
    seeds = range(runs)
    with ProcessPoolExecutor() as pool:
        for name, shares in LABELS.items():
            false, found = (
                np.mean(list(pool.map(finds_a_winner, [shares] * runs, [shift] * runs, seeds)))
                for shift in (0, 0.8)
            )
            cover = pd.DataFrame(pool.map(covered, [shares] * runs, seeds)).mean()
            print(f"{name}: false winner {false:.1%}, signal found {found:.1%}, covered {cover.mean():.1%}")
            print("   ", ", ".join(f"{key} {share:.0%}" for key, share in cover.items()), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
