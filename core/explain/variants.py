"""Scores for many versions of the same rows, each with another column changed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..arrays import Floats
from ..data.features import Features
from ..execution import checkpoint

STACKED_CELLS = 2_000_000
STACKED_ROWS = 10_000  # since each row also has a score for every class

type Edit = tuple[str, np.ndarray]  # a column's name, and its stored value for each row or for all


def variant_scores(
    score: Callable[[Features], Floats], features: Features, edits: Iterable[Edit], cumulative: bool = False
) -> Iterator[Floats]:
    """The rows' scores after each edit alone or, if `cumulative`, after it and all before it.

    Versions are stacked and scored together, since for many models a call costs far more than a row does.
    """
    n = len(features)
    max_rows = min(STACKED_CELLS // max(features.encoded_width, 1), STACKED_ROWS)
    at_once = max(max_rows // n, 1)
    features = replace(features, identifiers=None)
    waiting = iter(edits)
    while batch := list(islice(waiting, at_once)):
        checkpoint()
        stacked = features.take(np.tile(np.arange(n), len(batch)))
        for place, (name, stored) in enumerate(batch):
            versions = stacked.stored(name).reshape(-1, n)
            versions[place : None if cumulative else place + 1] = stored
        yield from np.split(score(stacked), len(batch), axis=1)
        if cumulative:
            features = stacked.take(np.arange(len(stacked) - n, len(stacked)))
