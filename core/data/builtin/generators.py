"""Seeded synthetic data. Most classes are Gaussian mixtures, so their true densities are known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from ...arrays import Floats, Ints, blocks
from ...errors import InputError
from ...limits import enforce_shape
from ...settings import Setting, checked, setting, settings_of
from ...text import quoted

LABELS = "ABCDEFGHIJ"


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


class Population(Protocol):
    priors: Floats

    def draw(self, y: Ints, random: np.random.Generator) -> Floats:
        """A point for each label."""

    def log_densities(self, points: Floats) -> Floats:
        """ln p(x | class), up to a shared constant: shape (K, n)."""


@dataclass
class Mixture:
    """Each class is an equal mixture of Gaussians around its centres, a few of them inflated."""

    priors: Floats
    centres: list[Floats]
    factors: list[Floats]  # for each class, A with covariance A·Aᵀ
    inflations: dict[float, float] = field(default_factory=lambda: {1.0: 1.0})  # spread: share

    def draw(self, y: Ints, random: np.random.Generator) -> Floats:
        points = random.standard_normal((len(y), 2))
        points *= random.choice(list(self.inflations), (len(y), 1), p=list(self.inflations.values()))
        for k, (centres, factor) in enumerate(zip(self.centres, self.factors, strict=True)):
            points[y == k] = points[y == k] @ factor.T + random.choice(centres, int((y == k).sum()))
        return points

    def log_densities(self, points: Floats) -> Floats:
        densities = np.empty((len(self.centres), len(points)))
        for k, (centres, factor) in enumerate(zip(self.centres, self.factors, strict=True)):
            whiten, volume = np.linalg.inv(factor).T, abs(np.linalg.det(factor)) * len(centres)
            for rows in blocks(len(points), len(centres)):
                squared = (((points[rows] @ whiten)[:, None] - centres @ whiten) ** 2).sum(axis=2)
                terms = [
                    np.log(share / (volume * s**2)) - squared / (2 * s**2)
                    for s, share in self.inflations.items()
                ]
                densities[k, rows] = logsumexp(np.hstack(terms), axis=1)
        return densities


@dataclass
class Slab:
    """Uniform on each side of a line, `margin` clear of it, with some points on the wrong side."""

    priors: Floats
    margin: float
    flipped: float
    axes = np.array([[0.6, 0.8], [-0.8, 0.6]])  # across the line, and along it

    def draw(self, y: Ints, random: np.random.Generator) -> Floats:
        sides = np.where(random.random(len(y)) < self.flipped, 1 - 2 * y, 2 * y - 1)
        across = sides * random.uniform(self.margin, 1, len(y))
        return np.asarray(np.column_stack([across, random.uniform(-1, 1, len(y))]) @ self.axes)

    def log_densities(self, points: Floats) -> Floats:
        above = points @ self.axes[0] > 0
        return np.log(np.maximum(np.where([~above, above], 1 - self.flipped, self.flipped), 1e-300))


def _ring(count: int, radius: float, turn: float = np.pi / 4) -> Floats:
    angles = turn + np.pi + 2 * np.pi * np.arange(count) / count
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _ellipse(long: float, short: float, angle: float) -> Floats:
    return np.array(
        [[long * np.cos(angle), -short * np.sin(angle)], [long * np.sin(angle), short * np.cos(angle)]]
    )


def _round(r: Recipe, centres: Any, spread: float) -> Mixture:
    return Mixture(r.priors, [np.atleast_2d(c) for c in centres], [np.eye(2) * spread * r.noise] * r.classes)


def _gaussians(r: Recipe) -> Mixture:
    return _round(r, _ring(r.classes, 1 / np.sin(np.pi / r.classes)), 1)


def _correlated(r: Recipe) -> Mixture:
    centres = _ring(r.classes, 0.4 * r.classes, turn=0)
    return replace(_round(r, centres, 1), factors=[_ellipse(1.5, 0.5, np.pi / 4) * r.noise] * r.classes)


def _unequal(r: Recipe) -> Mixture:
    factors = [_ellipse(1.5, 0.55, np.pi / 4 + np.pi * k / r.classes) * r.noise for k in range(r.classes)]
    return replace(_round(r, _ring(r.classes, 0.35 * r.classes), 1), factors=factors)


def _heavy_tails(r: Recipe) -> Mixture:
    return replace(_gaussians(r), inflations={0.6: 0.7, 1.5: 0.22, 6.0: 0.08})


def _outliers(r: Recipe) -> Mixture:
    """One class has a far cluster on its own side: harmless to the best boundary, but not to its mean."""
    return _round(r, [[-1.0, 0.0], [[1.0, 0.0]] * 9 + [[14.0, 6.0]]], 0.6)


def _line(r: Recipe) -> Mixture:
    return _round(r, np.outer(np.arange(r.classes) - (r.classes - 1) / 2, [4.0, 4.0]), 1)


def _blobs(r: Recipe) -> Mixture:
    return _round(r, _ring(r.classes, 1 / np.sin(np.pi / r.classes), turn=-np.pi / 2), 0.35)


def _moons(r: Recipe) -> Mixture:
    arc = np.column_stack([np.cos(t := np.linspace(0, np.pi, 30)), np.sin(t)])
    return _round(r, [arc, [1, 0.5] - arc], 0.18)


def _circles(r: Recipe) -> Mixture:
    return _round(r, [_ring(40 * (k + 1), k + 1) for k in range(r.classes)], 0.22)


def _xor(r: Recipe) -> Mixture:
    return _round(r, [[[-1.0, -1], [1, 1]], [[-1.0, 1], [1, -1]]], 0.3)


def _spirals(r: Recipe) -> Mixture:
    t = np.sqrt(np.linspace(0.02, 1, 100))
    angles = [3 * np.pi * t + 2 * np.pi * k / r.classes for k in range(r.classes)]
    return _round(
        r, [3 * t[:, None] * np.column_stack([np.cos(a), np.sin(a)]) for a in angles], 0.3 / r.classes
    )


@dataclass(frozen=True)
class Generator:
    name: str
    population: Callable[[Recipe], Population] | None
    options: str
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
        "Separable", lambda r: Slab(r.priors, r.margin, 0), "margin imbalance", {"rows": 100}
    ),
    "flipped": Generator(
        "Separable, with flipped labels",
        lambda r: Slab(r.priors, r.margin, r.flipped),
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


def draw(population: Population, rows: int, columns: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Rows in the population's exact shares, in random order."""
    y = random.permutation(np.searchsorted(np.cumsum(population.priors), (np.arange(rows) + 0.5) / rows))
    return np.hstack([population.draw(y, random), random.standard_normal((rows, columns - 2))]), y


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
    return pd.DataFrame({
        "balance": balance.round(2),
        "income": income.round(2),
        "student": np.where(student, "Yes", "No"),
        "default": np.where(risk > np.quantile(risk, 0.97), "Yes", "No"),
    })  # fmt: skip
