"""Many classes from a model that knows two."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from math import isqrt

import numpy as np

from ...arrays import Floats, blocks
from ...caching import cached_property
from ...execution import checkpoint
from ...matrix import Matrix
from ..fit import Fit
from ..rules import Linear, Rule, log_probabilities
from ..training import TrainingSet

Learner = Callable[[TrainingSet], Fit]


@dataclass(frozen=True)
class Committee(Rule):
    parts: list[Rule]

    @cached_property
    def _stacked(self) -> Floats | None:
        linear = [part.weights for part in self.parts if isinstance(part, Linear)]
        return np.vstack(linear) if len(linear) == len(self.parts) else None

    def opinions(self, X: Matrix) -> Floats:
        """Each part's score: shape (parts, n)."""
        if self._stacked is not None:
            return X.scores(self._stacked)
        return np.vstack([part.scores(X) for part in self.parts])


@dataclass(frozen=True)
class OneVsAll(Committee):
    """Part k scores class k against the rest, and the most confident part wins."""

    def scores(self, X: Matrix) -> Floats:
        opinions = self.opinions(X)
        if self.probabilistic:
            return np.asarray(log_probabilities(opinions.reshape(1, -1))[1].reshape(opinions.shape))
        return opinions

    @property
    def probabilistic(self) -> bool:
        return self.parts[0].probabilistic


@dataclass(frozen=True)
class OneVsOne(Committee):
    """A part for each pair of classes (a, b), a < b, scoring above 0 for b. Most votes win."""

    @property
    def classes(self) -> int:
        return (1 + isqrt(1 + 8 * len(self.parts))) // 2

    def tally(self, X: Matrix) -> tuple[Floats, Floats]:
        """Each class's votes and summed scores."""
        opinions = self.opinions(X)
        votes, sums = np.zeros((2, self.classes, len(X)))
        start = 0
        for a in range(self.classes - 1):
            against = opinions[start : start + self.classes - 1 - a]
            start += len(against)
            lost = against > 0
            votes[a] += len(lost) - lost.sum(axis=0)
            votes[a + 1 :] += lost
            sums[a] -= against.sum(axis=0)
            sums[a + 1 :] += against
        return votes, sums

    def scores(self, X: Matrix) -> Floats:
        tallies = (self.tally(X[rows]) for rows in blocks(len(X), len(self.parts)))
        # Squeezed below a third of a vote, summed scores can break a tie but never overturn a lead.
        return np.hstack([votes + sums / (3 * (np.abs(sums) + 1)) for votes, sums in tallies])

    @property
    def probabilistic(self) -> bool:
        return False


def one_vs_all(learn: Learner, train: TrainingSet) -> Fit:
    fits = []
    for k in range(train.classes):
        checkpoint()
        fits.append(learn(replace(train, y=(train.y == k).astype(np.int64), classes=2)))
    return _of_fits(OneVsAll, fits)


def one_vs_one(learn: Learner, train: TrainingSet) -> Fit:
    fits = []
    for a, b in combinations(range(train.classes), 2):
        checkpoint()
        rows = np.sort(np.concatenate([train.members[a], train.members[b]]))
        pair = train.take(rows)
        fits.append(learn(replace(pair, y=(pair.y == b).astype(np.int64), classes=2)))
    return _of_fits(OneVsOne, fits)


def _of_fits(committee: type[Committee], fits: list[Fit]) -> Fit:
    return Fit(committee([fit.rule for fit in fits]), committee_note([fit.note for fit in fits]))


def committee_note(notes: list[str]) -> str:
    """From one note, which may be empty, for each part."""
    given = list(filter(None, notes))
    return f"In {len(given)} of {len(notes)} two-class problems: {given[0]}" if given else ""
