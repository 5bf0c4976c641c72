"""Seeded synthetic data. Most classes are Gaussian mixtures, so their true densities are known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError
from ...limits import enforce_shape
from ...settings import Setting, checked, setting, settings_of
from ...text import quoted
from .populations import Mixture, Population, Slab, draw

LABELS = "ABCDEFGHIJ"
DEFAULT_RATE = 0.03  # of the credit table


@dataclass(frozen=True)
class Recipe:
    rows: int = setting(300, "Rows", "", low=10, high=100_000, kind="whole")
    noise: float = setting(1.0, "Noise", "1 is the usual amount.", low=0.05, high=5)
    imbalance: float = setting(
        1.0, "Imbalance", "Rows of the first class for each of the last.", low=1, high=50
    )
    classes: int = setting(2, "Classes", "", low=2, high=10, kind="whole")
    columns: int = setting(
        2, "Columns", "Those after the first two carry no signal.", low=2, high=50, kind="whole"
    )
    margin: float = setting(
        0.1, "Margin", "The empty band on each side of the true line.", low=0.001, high=0.5
    )
    flipped: float = setting(0.1, "Flipped labels", "The share of labels that are wrong.", high=0.5)
    seed: int = setting(0, "Data seed", "Another seed draws other rows.", high=2**31 - 1, kind="whole")

    @property
    def priors(self) -> Floats:
        weights = np.geomspace(self.imbalance, 1, self.classes)
        return np.asarray(weights / weights.sum())


def _ring(count: int, radius: float, turn: float = np.pi / 4) -> Floats:
    angles = turn + np.pi + 2 * np.pi * np.arange(count) / count
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _ellipse(long: float, short: float, angle: float) -> Floats:
    return np.array(
        [[long * np.cos(angle), -short * np.sin(angle)], [long * np.sin(angle), short * np.cos(angle)]]
    )


def _round(recipe: Recipe, centres: Any, spread: float) -> Mixture:
    return Mixture(
        recipe.priors,
        [np.atleast_2d(c) for c in centres],
        [np.eye(2) * spread * recipe.noise] * recipe.classes,
    )


def _gaussians(recipe: Recipe) -> Mixture:
    return _round(recipe, _ring(recipe.classes, 1 / np.sin(np.pi / recipe.classes)), 1)


def _correlated(recipe: Recipe) -> Mixture:
    centres = _ring(recipe.classes, 0.4 * recipe.classes, turn=0)
    return replace(
        _round(recipe, centres, 1), factors=[_ellipse(1.5, 0.5, np.pi / 4) * recipe.noise] * recipe.classes
    )


def _unequal(recipe: Recipe) -> Mixture:
    factors = [
        _ellipse(1.5, 0.55, np.pi / 4 + np.pi * k / recipe.classes) * recipe.noise
        for k in range(recipe.classes)
    ]
    return replace(_round(recipe, _ring(recipe.classes, 0.35 * recipe.classes), 1), factors=factors)


def _heavy_tails(recipe: Recipe) -> Mixture:
    return replace(_gaussians(recipe), inflations={0.6: 0.7, 1.5: 0.22, 6.0: 0.08})


def _outliers(recipe: Recipe) -> Mixture:
    """One class has a far cluster on its own side: harmless to the best boundary, but not to its mean."""
    return _round(recipe, [[-1.0, 0.0], [[1.0, 0.0]] * 9 + [[14.0, 6.0]]], 0.6)


def _line(recipe: Recipe) -> Mixture:
    return _round(recipe, np.outer(np.arange(recipe.classes) - (recipe.classes - 1) / 2, [4.0, 4.0]), 1)


def _blobs(recipe: Recipe) -> Mixture:
    return _round(recipe, _ring(recipe.classes, 1 / np.sin(np.pi / recipe.classes), turn=-np.pi / 2), 0.35)


def _moons(recipe: Recipe) -> Mixture:
    angles = np.linspace(0, np.pi, 30)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    return _round(recipe, [arc, [1, 0.5] - arc], 0.18)


def _circles(recipe: Recipe) -> Mixture:
    return _round(recipe, [_ring(40 * (k + 1), k + 1) for k in range(recipe.classes)], 0.22)


def _xor(recipe: Recipe) -> Mixture:
    return _round(recipe, [[[-1.0, -1], [1, 1]], [[-1.0, 1], [1, -1]]], 0.3)


def _spirals(recipe: Recipe) -> Mixture:
    t = np.sqrt(np.linspace(0.02, 1, 100))
    angles = [3 * np.pi * t + 2 * np.pi * k / recipe.classes for k in range(recipe.classes)]
    arms = [3 * t[:, None] * np.column_stack([np.cos(turn), np.sin(turn)]) for turn in angles]
    return _round(recipe, arms, 0.3 / recipe.classes)


@dataclass(frozen=True)
class Generator:
    name: str
    population: Callable[[Recipe], Population] | None
    options: str  # the names of the settings that it offers besides rows and seed, with spaces between
    defaults: dict[str, float] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Setting]:
        offered = ["rows", *self.options.split(), "seed"]
        every = settings_of(Recipe)
        return {
            name: replace(every[name], default=self.defaults.get(name, every[name].default))
            for name in offered
        }

    def recipe(self, params: Mapping[str, float]) -> Recipe:
        recipe = Recipe(**(self.defaults | checked(self.settings, params, self.name)))  # type: ignore[arg-type]
        enforce_shape(recipe.rows, recipe.columns)
        return recipe


_ALL = "noise imbalance classes columns"
GENERATORS = {
    "separable": Generator(
        "Separable", lambda recipe: Slab(recipe.priors, recipe.margin, 0), "margin imbalance", {"rows": 100}
    ),
    "flipped": Generator(
        "Separable, with flipped labels",
        lambda recipe: Slab(recipe.priors, recipe.margin, recipe.flipped),
        "margin flipped imbalance",
    ),
    "gaussians": Generator("Gaussians, shared covariance", _gaussians, _ALL),
    "correlated": Generator("Gaussians, correlated", _correlated, _ALL),
    "unequal": Generator("Gaussians, unequal covariance", _unequal, _ALL),
    "heavy_tails": Generator("Heavy tails", _heavy_tails, _ALL),
    "outliers": Generator("Outliers", _outliers, "noise imbalance columns"),
    "line": Generator("Classes in a line", _line, _ALL, {"classes": 3}),
    "blobs": Generator("Blobs", _blobs, _ALL, {"classes": 4}),
    "moons": Generator("Moons", _moons, "noise imbalance columns"),
    "circles": Generator("Circles", _circles, _ALL),
    "xor": Generator("XOR", _xor, "noise imbalance columns"),
    "spirals": Generator("Spirals", _spirals, _ALL),
    "credit": Generator("Credit default (3% positive)", None, "noise", {"rows": 5000}),
}


def generator_of(name: str) -> Generator:
    if name not in GENERATORS:
        raise InputError(f"There is no generator {quoted(name)}; choose from {', '.join(GENERATORS)}.")
    return GENERATORS[name]


def generated_frame(name: str, params: Mapping[str, float]) -> pd.DataFrame:
    generator = generator_of(name)
    recipe = generator.recipe(params)
    random = np.random.default_rng(recipe.seed)
    if generator.population is None:
        return _credit(recipe, random)
    points, y = draw(generator.population(recipe), recipe.rows, recipe.columns, random)
    # Rounded, so that a link gives the same table on a machine whose last digits differ.
    frame = pd.DataFrame(points.round(6), columns=[f"x{j + 1}" for j in range(recipe.columns)])
    return frame.assign(**{"class": np.array(list(LABELS))[y]})


def _credit(recipe: Recipe, random: np.random.Generator) -> pd.DataFrame:
    student = random.random(recipe.rows) < 0.3
    balance = np.abs(random.normal(770 + 220 * student, 480))
    income = np.abs(random.normal(np.where(student, 18_000, 40_000), np.where(student, 4_500, 10_000)))
    risk = 0.0057 * balance - 0.65 * student + recipe.noise * random.logistic(size=recipe.rows)
    return pd.DataFrame(
        {
            "balance": balance.round(2),
            "income": income.round(2),
            "student": np.where(student, "Yes", "No"),
            "default": np.where(risk > np.quantile(risk, 1 - DEFAULT_RATE), "Yes", "No"),
        }
    )
