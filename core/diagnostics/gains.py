"""Acting on the rows that a model ranks highest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints, spaced
from ..evaluation.inference.uncertainty import Estimate
from ..judging.comparison import Comparison
from .held_out import Ranking
from .rows import described, value_title
from .shares import Share

STEPS = 100


@dataclass(frozen=True)
class Shortlist:
    rows: int
    found: int  # how many of them are positive
    precision: Estimate
    positives: int  # among all tested rows
    by_chance: float  # how many as many rows picked at random would find


def best_first(ranking: Ranking) -> Ints:
    """Ties fall in a fixed random order, since a file may be sorted by its label."""
    shuffled = np.random.default_rng(0).permutation(len(ranking.values))
    return shuffled[np.argsort(-ranking.values[shuffled], kind="stable")]


def gains(comparison: Comparison, key: str) -> pd.DataFrame:
    """For each hundredth of the ranked rows: the positives `found` so far, their share, and the `lift`."""
    ranking = Ranking.of(comparison, key)
    total = len(ranking.values)
    rows = spaced(total + 1, STEPS + 1)[1:]
    found = np.cumsum(ranking.positive[best_first(ranking)])[rows - 1]
    share_found = found / max(found[-1], 1)
    columns = {
        "rows": rows,
        "share_of_rows": rows / total,
        "found": found,
        "share_found": share_found,
        "precision": found / rows,
        "lift": share_found * total / rows,
    }
    return pd.DataFrame(columns)


def usual_shortlist(comparison: Comparison) -> int:
    """The top tenth, for whoever has not said how many rows they can act on."""
    return max(len(comparison.y) // 10, 1)


def shortlist(comparison: Comparison, key: str, rows: int) -> Shortlist:
    """What acting on this many of the top rows would give."""
    ranking = Ranking.of(comparison, key)
    chosen = np.zeros(len(ranking.values), bool)
    chosen[best_first(ranking)[:rows]] = True
    return Shortlist(
        rows=int(chosen.sum()),
        found=int(ranking.positive[chosen].sum()),
        precision=Share.of(ranking.positive, chosen, ranking.units).estimate,
        positives=int(ranking.positive.sum()),
        by_chance=float(chosen.sum() * ranking.positive.mean()),
    )


def ranked_rows(comparison: Comparison, key: str, rows: int | None = None) -> pd.DataFrame:
    """The tested rows, or the top few, from the most likely to be positive to the least."""
    ranking = Ranking.of(comparison, key)
    places = best_first(ranking)[:rows]
    added = {"Rank": np.arange(1, len(places) + 1), value_title(comparison, key): ranking.values[places]}
    return described(comparison, places, added)
