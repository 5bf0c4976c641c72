"""The perceptron's mistakes beside the bounds on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..boundaries.study import Study, fit_rule
from ..data.builtin.populations import Slab, draw
from ..execution import checkpoint
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.training import TrainingSet
from ..theory.margins import MistakeBound, freund_schapire, is_separable, novikoff
from .perceptron import shuffled_runs
from .traces import patient_epochs, weights_of

SHRINKING_MARGINS = np.geomspace(0.4, 0.005, 7)
GENERATED_ROWS = 300


@dataclass(frozen=True)
class Mistakes:
    separable: bool
    bound: MistakeBound
    made: list[int]  # for each visiting order: in all if separable, else in one pass
    finished: bool


def mistakes_of(study: Study) -> Mistakes:
    return mistakes(study.train)


def mistakes(train: TrainingSet) -> Mistakes:
    separable = is_separable(train)
    runs = shuffled_runs(train, patient_epochs(train) if separable else 1)
    made = [fit.details["updates"] for fit in runs]
    if separable:
        return Mistakes(True, novikoff(train), made, all(fit.details["converged"] for fit in runs))
    direction = weights_of(fit_rule(ModelConfig("svm"), train))[0]
    return Mistakes(False, freund_schapire(train, direction), made, True)


def shrinking_margin(seed: int) -> pd.DataFrame:
    """Novikoff's bound and the real mistakes, on generated separable data with ever less room."""
    rows = []
    for margin in SHRINKING_MARGINS:
        checkpoint()
        population = Slab(np.array([0.5, 0.5]), margin, flipped=0)
        points, y = draw(population, GENERATED_ROWS, 2, np.random.default_rng(seed))
        measured = mistakes(TrainingSet(Matrix.of(points), y, 2))
        counts = {
            "Novikoff's (R/γ)²": measured.bound.mistakes,
            "Most mistakes made": max(measured.made),
            "Median mistakes": np.median(measured.made),
        }
        rows += [(name, measured.bound.margin, count) for name, count in counts.items()]
    return pd.DataFrame(rows, columns=["series", "x", "y"])
