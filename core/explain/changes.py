"""Changes in one column that mean something to a reader, and what each does to a model's terms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import floor, log10

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.features import Features
from ..matrix import Matrix
from ..text import quoted
from .groups import BLANK, MAX_NUMBER_LEVELS, written_number

MAX_LEVELS = 12  # of one category, the commonest
MIN_LEVEL_ROWS = 5
PROBED_QUANTILES = np.linspace(0, 1, 9)  # enough to move each of a spline's terms

Design = Callable[[Features], Matrix]  # the terms that a model weighs


@dataclass(frozen=True)
class Change:
    column: str
    words: str
    rows: int  # that it rests on
    step: Floats  # in each term, and 0 for the intercept


def changes(features: Features, name: str, design: Design) -> Iterator[Change]:
    """Dates and text reach a model as several columns at once, so no one change describes them."""
    pair = features.take(np.zeros(2, np.intp))

    def step(before: object, after: object) -> Floats:
        first, second = design(pair.with_values(name, [before, after])).full()
        return np.append(second - first, 0)

    if features.type_of(name) == "category":
        counts = features.values(name).value_counts().head(MAX_LEVELS)
        levels = counts.index[counts >= MIN_LEVEL_ROWS].tolist()
        for level in levels[1:]:
            words = f"{quoted(level or BLANK, 30)} against {quoted(levels[0] or BLANK, 30)}"
            yield Change(name, words, int(counts[level]), step(levels[0], level))
    elif features.type_of(name) == "number" and (known := features.values(name).dropna()).nunique() > 1:
        words, before, after = _rise(known, step)
        yield Change(name, words, len(known), step(before, after))
        if (blanks := len(features) - len(known)) >= MIN_LEVEL_ROWS:
            to_blank = step(known.median(), np.nan)
            to_numbers = [step(known.median(), value) for value in known.quantile(PROBED_QUANTILES)]
            # With no term of its own, a blank is just filled in, and its ratio says nothing about blanks.
            if to_blank[~np.any(to_numbers, axis=0)].any():
                yield Change(name, "blank against the median", blanks, to_blank)


def _rise(known: pd.Series, step: Callable[[float, float], Floats]) -> tuple[str, float, float]:
    """In words, and its two ends."""
    least, greatest = float(known.min()), float(known.max())
    if known.nunique() == 2 and (least, greatest) == (0, 1):
        return "1 against 0", 0, 1
    is_count = greatest - least < MAX_NUMBER_LEVELS and not (known % 1).any()
    size = 1 if is_count else _round(float(known.std()))
    start = float(known.median())
    if np.allclose(step(start, start + size), step(start + size, start + 2 * size)):
        return f"{written_number(size)} more", start, start + size

    # The model bends this column, so it matters where a step starts.
    low, high = (float(f"{quartile:.2g}") for quartile in known.quantile([0.25, 0.75]))
    high = high if high > low else low + size
    return f"from {written_number(low)} to {written_number(high)}", low, high


def _round(size: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    candidates = [float(f"{digit}e{floor(log10(size))}") for digit in (1, 2, 5, 10)]
    return min(candidates, key=lambda candidate: abs(log10(candidate / size)))
