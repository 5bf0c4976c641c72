"""Classes in the plane whose true densities are known."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy.special import logsumexp

from ...arrays import Floats, Ints, blocks

SMALLEST_DENSITY = 1e-300  # stands in for 0, whose logarithm is not finite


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
            whiten = np.linalg.inv(factor).T
            volume = abs(np.linalg.det(factor)) * len(centres)
            for rows in blocks(len(points), len(centres)):
                squared = (((points[rows] @ whiten)[:, None] - centres @ whiten) ** 2).sum(axis=2)
                terms = [
                    np.log(share / (volume * spread**2)) - squared / (2 * spread**2)
                    for spread, share in self.inflations.items()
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
        return np.log(np.maximum(np.where([~above, above], 1 - self.flipped, self.flipped), SMALLEST_DENSITY))


def draw(population: Population, rows: int, columns: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Rows in the population's exact shares, in random order."""
    y = random.permutation(np.searchsorted(np.cumsum(population.priors), (np.arange(rows) + 0.5) / rows))
    return np.hstack([population.draw(y, random), random.standard_normal((rows, columns - 2))]), y
