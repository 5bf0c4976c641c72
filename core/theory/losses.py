"""Losses as functions of the margin ys."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class Loss:
    name: str
    of: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # its derivative; at a kink, the one that training uses
    bounds_error: bool  # whether it lies on or above the 0/1 loss everywhere
    formula: str  # in TeX, for one row
    gradient: str  # of that, with respect to w


LOSSES = {
    "zero_one": Loss(
        name="0/1 error",
        of=lambda margin: np.where(margin <= 0, 1.0, 0),
        slope=np.zeros_like,
        bounds_error=True,
        formula=r"[ys \le 0]",
        gradient="0",
    ),
    "squared": Loss(
        name="Squared loss",
        of=lambda margin: (margin - 1) ** 2,
        slope=lambda margin: 2 * (margin - 1),
        bounds_error=True,
        formula="(ys - 1)^2",
        gradient=r"2(ys - 1)\,yx",
    ),
    "cross_entropy": Loss(
        name="Cross-entropy",
        of=lambda margin: np.logaddexp(0, -margin),
        slope=lambda margin: -expit(-margin),
        bounds_error=False,
        formula=r"\ln(1 + e^{-ys})",
        gradient=r"-\sigma(-ys)\,yx",
    ),
    "scaled_cross_entropy": Loss(
        name="Scaled cross-entropy",
        of=lambda margin: np.logaddexp(0, -margin) / np.log(2),
        slope=lambda margin: -expit(-margin) / np.log(2),
        bounds_error=True,
        formula=r"\log_2(1 + e^{-ys})",
        gradient=r"-\sigma(-ys)\,yx / \ln 2",
    ),
    "hinge": Loss(
        name="Hinge loss",
        of=lambda margin: np.maximum(0, 1 - margin),
        slope=lambda margin: np.where(margin < 1, -1.0, 0),
        bounds_error=True,
        formula=r"\max(0, 1 - ys)",
        gradient=r"-[ys < 1]\,yx",
    ),
    "perceptron": Loss(
        name="Perceptron loss",
        of=lambda margin: np.maximum(0, -margin),
        slope=lambda margin: np.where(margin <= 0, -1.0, 0),
        bounds_error=False,
        formula=r"\max(0, -ys)",
        gradient=r"-[ys \le 0]\,yx",
    ),
}


def surrogate(loss: str | None) -> str | None:
    """The form of a model's loss whose mean bounds its error, if there is one."""
    if loss == "cross_entropy":
        return "scaled_cross_entropy"
    return loss if loss and LOSSES[loss].bounds_error else None


def margins(scores: Floats, y: Ints) -> Floats:
    """ys for two classes; for more, how far the true class's score is above the best other."""
    if len(scores) == 1:
        return np.asarray(scores[0] * (2 * y - 1))
    is_true_class = np.arange(len(scores))[:, None] == y
    return np.asarray(scores[y, np.arange(len(y))] - np.where(is_true_class, -np.inf, scores).max(axis=0))
