"""The best possible classifier, where the true densities are known."""

import numpy as np
from scipy.special import softmax

from ..arrays import Floats
from ..data.builtin.populations import Population, draw


def posteriors(population: Population, points: Floats) -> Floats:
    return softmax(population.log_densities(points) + np.log(population.priors)[:, None], axis=0)


def bayes_error(population: Population, rows: int = 200_000) -> float:
    """The mean of 1 − max P(class | x) over seeded draws; its standard error is under 0.25/√rows."""
    points, _ = draw(population, rows, 2, np.random.default_rng(0))
    return float(1 - posteriors(population, points).max(axis=0).mean())
