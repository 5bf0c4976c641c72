"""The perceptron's mistakes beside the bounds on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..boundaries.study import Study
from ..data.builtin.populations import Slab, draw
from ..execution import checkpoint
from ..matrix import Matrix
from ..models.rules import Linear
from ..models.svm import SVM
from ..models.training import TrainingSet
from ..theory.margins import MistakeBound, freund_schapire, is_separable, novikoff
from .perceptron import shuffled_runs


@dataclass(frozen=True)
class Mistakes:
    separable: bool
    bound: MistakeBound
    made: list[int]  # for each visiting order: in all if separable, else in one pass
    finished: bool

    @property
    def sentence(self) -> str:
        bound, made = self.bound, f"{min(self.made):,} to {max(self.made):,}"
        sizes = f"R = {bound.radius:.3g} and γ = {bound.margin:.3g}"
        if self.separable:
            stopped = "" if self.finished else " before some runs were stopped"
            return (
                f"The training rows are separable, with {sizes}, so Novikoff's (R/γ)² allows at most "
                f"{bound.mistakes:,.0f} mistakes. The perceptron made {made}{stopped}."
            )
        return (
            "The training rows are not separable, so Novikoff's bound does not apply. With D = "
            f"{bound.shortfall:.3g}, {sizes}, Freund and Schapire's ((R + D)/γ)² allows "
            f"{bound.mistakes:,.0f} mistakes in one pass. The perceptron made {made}."
        )


def mistakes_of(study: Study) -> Mistakes:
    return mistakes(study.train)


def mistakes(train: TrainingSet) -> Mistakes:
    if is_separable(train):
        runs = shuffled_runs(train)
        return Mistakes(
            True,
            novikoff(train),
            [f.details["updates"] for f in runs],
            all(f.details["converged"] for f in runs),
        )
    direction = SVM().learn(train).rule
    assert isinstance(direction, Linear)
    made = [fit.details["updates"] for fit in shuffled_runs(train, epochs=1)]
    return Mistakes(False, freund_schapire(train, direction.weights[0]), made, True)


def shrinking_margin(seed: int) -> pd.DataFrame:
    """Novikoff's bound and the real mistakes, on generated separable data with ever less room."""
    rows = []
    for margin in np.geomspace(0.4, 0.005, 7):
        checkpoint()
        points, y = draw(Slab(np.array([0.5, 0.5]), margin, 0), 300, 2, np.random.default_rng(seed))
        found = mistakes(TrainingSet(Matrix.of(points), y, 2))
        counts = {
            "Novikoff's (R/γ)²": found.bound.mistakes,
            "Most mistakes made": max(found.made),
            "Median mistakes": np.median(found.made),
        }
        rows += [(name, found.bound.margin, count) for name, count in counts.items()]
    return pd.DataFrame(rows, columns=["series", "x", "y"])
