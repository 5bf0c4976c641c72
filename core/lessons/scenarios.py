"""A generated scenario, drawn many times, against the Bayes error."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..boundaries.plane import Plane, generated_plane
from ..data.builtin.generators import LABELS, generator_of
from ..data.builtin.populations import Population, draw
from ..errors import InputError
from ..execution import run_all
from ..matrix import Matrix
from ..models.rules import decide
from ..models.training import TrainingSet
from ..theory.bayes import bayes_error, posteriors
from .gaussians import RIVALS

TEST_ROWS = 2_000
MAX_TRAINING_ROWS = 2_000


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
        quantiles = self.errors.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).T
        return (
            quantiles.set_axis(["low", "q1", "median", "q3", "high"], axis=1)
            .rename_axis("series")
            .reset_index()
        )

    @property
    def sentence(self) -> str:
        means = self.errors.mean().sort_values()
        return (
            f"Over {len(self.errors)} draws, {means.index[0]} has the lowest mean test error "
            f"({means.iloc[0]:.1%}) and {means.index[-1]} the highest ({means.iloc[-1]:.1%}); no model can "
            f"beat the Bayes error of {self.bayes:.1%}."
        )


def simulate(scenario: Scenario, repetitions: int, seed: int) -> Simulation:
    errors = run_all(_repetition, scenario, [(seed, number) for number in range(repetitions)], TEST_ROWS * 20)
    return Simulation(pd.DataFrame(errors, columns=list(RIVALS)), bayes_error(scenario.population, 40_000))


def _repetition(scenario: Scenario, seeds: tuple[int, int]) -> list[float]:
    recipe, population = generator_of(scenario.generator).recipe(scenario.params), scenario.population
    random = np.random.default_rng(seeds)
    points, y = draw(population, min(recipe.rows, MAX_TRAINING_ROWS), recipe.columns, random)
    new, truth = draw(population, TEST_ROWS, recipe.columns, random)
    train, test = TrainingSet(Matrix.of(points), y, len(population.priors)), Matrix.of(new)
    return [
        float((decide(config.build().learn(train).rule.scores(test)) != truth).mean())
        for config in RIVALS.values()
    ]


def bayes_picture(scenario: Scenario) -> tuple[Plane, pd.DataFrame]:
    """One draw, and the regions of the best possible rule."""
    plane = generated_plane(scenario.generator, scenario.params)
    best = posteriors(scenario.population, plane.shown(plane.grid.dense)).argmax(axis=0)
    return plane, plane.regions(best, list(LABELS))
