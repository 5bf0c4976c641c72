"""Similarity between rows, and the rule that sums it over remembered rows."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, blocks
from ...matrix import Matrix
from ..rules import Rule

KERNELS = ("linear", "polynomial", "rbf")
MAX_POWER = 10


def similarity(left: Floats, right: Floats, kernel: str, gamma: float, power: int) -> Floats:
    """x·z, (γ·x·z + 1)^power or exp(−γ‖x − z‖²), for every pair of rows."""
    values = left @ right.T
    if kernel == "polynomial":
        values *= gamma
        values += 1
        values **= power
    elif kernel == "rbf":
        values *= 2
        values -= (left**2).sum(axis=1)[:, None]
        values -= (right**2).sum(axis=1)
        values *= gamma
        np.exp(values, out=values)
    return values


def default_gamma(rows: Floats) -> float:
    return 1 / (float(rows.var(axis=0).sum()) or 1)


@dataclass(frozen=True)
class KernelSum(Rule):
    rows: Floats
    weights: Floats  # (outputs, len(rows) + 1), intercept last
    kernel: str
    gamma: float
    power: int = 1

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS or not 1 <= self.power <= MAX_POWER:
            raise ValueError("the kernel is malformed")

    def scores(self, X: Matrix) -> Floats:
        parts = (X[rows].full() for rows in blocks(len(X), len(self.rows)))
        grams = (similarity(part, self.rows, self.kernel, self.gamma, self.power) for part in parts)
        return np.hstack([Matrix.of(gram).scores(self.weights) for gram in grams])

    @property
    def probabilistic(self) -> bool:
        return False

    @property
    def holds_rows(self) -> bool:
        return True
