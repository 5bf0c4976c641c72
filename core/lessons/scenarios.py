"""A generated scenario, drawn many times, against the Bayes error."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..boundaries.plane import Plane, generated_plane
from ..boundaries.study import error_rate, fit_rule
from ..data.builtin.generators import LABELS, generator_of
from ..data.builtin.populations import Population, draw
from ..errors import InputError
from ..execution import run_all
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.training import TrainingSet
from ..theory.bayes import bayes_error, posteriors
from .gaussians import RIVALS

TEST_ROWS = 2_000
MAX_TRAINING_ROWS = 2_000
BAYES_ROWS = 40_000
BOX_QUANTILES = {"low": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "high": 0.95}


@dataclass(frozen=True)
class Scenario:
    claim: str
    generator: str
    params: dict[str, float] = field(default_factory=dict)

    @property
    def population(self) -> Population:
        generator = generator_of(self.generator)
        if generator.population is None:
            raise InputError(f"{generator.name} has no known Bayes error; choose another generator.")
        return generator.population(generator.recipe(self.params))


# Links store these keys.
SCENARIOS = {
    "LDA wins": Scenario(
        "A small sample of Gaussians with one covariance is just what LDA assumes.",
        "correlated",
        {"rows": 30},
    ),
    "Logistic wins": Scenario(
        "Outliers drag LDA's means, but lie too far from the boundary to move logistic regression.",
        "outliers",
        {"rows": 60},
    ),
    "QDA wins": Scenario(
        "Unequal covariances curve the boundary, and there are rows enough to learn it.",
        "unequal",
        {"rows": 200},
    ),
    "QDA overfits": Scenario(
        "With ten columns and few rows, QDA's extra parameters fit noise.",
        "gaussians",
        {"rows": 40, "columns": 10},
    ),
    "KNN wins": Scenario(
        "No line or quadratic curve can follow two interlocking moons.", "moons", {"rows": 300}
    ),
}


@dataclass(frozen=True)
class Simulation:
    errors: pd.DataFrame  # a column for each model, a row for each repetition
    bayes: float

    def boxes(self) -> pd.DataFrame:
        """Indexed by model, with a column for each of BOX_QUANTILES."""
        return self.errors.quantile(list(BOX_QUANTILES.values())).T.set_axis(list(BOX_QUANTILES), axis=1)


def simulate(scenario: Scenario, repetitions: int, seed: int) -> Simulation:
    seeds = [(seed, number) for number in range(repetitions)]
    errors = run_all(_repetition, scenario, seeds, TEST_ROWS * len(RIVALS) * 5)
    return Simulation(
        pd.DataFrame(errors, columns=list(RIVALS)), bayes_error(scenario.population, BAYES_ROWS)
    )


def _repetition(scenario: Scenario, seeds: tuple[int, int]) -> list[float]:
    recipe = generator_of(scenario.generator).recipe(scenario.params)
    population = scenario.population
    random = np.random.default_rng(seeds)

    def drawn(rows: int) -> TrainingSet:
        points, y = draw(population, rows, recipe.columns, random)
        return TrainingSet(Matrix.of(points), y, len(population.priors))

    train = drawn(min(recipe.rows, MAX_TRAINING_ROWS))
    test = drawn(TEST_ROWS)
    return [error_rate(fit_rule(ModelConfig(model_id), train), test) for model_id in RIVALS]


def bayes_picture(scenario: Scenario) -> tuple[Plane, pd.DataFrame]:
    """One draw, and the regions of the best possible rule."""
    plane = generated_plane(scenario.generator, scenario.params)
    best = posteriors(scenario.population, plane.shown(plane.grid.dense)).argmax(axis=0)
    return plane, plane.regions(best, list(LABELS))
