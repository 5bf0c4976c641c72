"""Losses as functions of the margin ys."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True)
class Loss:
    name: str
    of: Callable[[Floats], Floats]
    bounds_error: bool  # whether it lies on or above the 0/1 loss everywhere
    formula: str  # in TeX, for one row
    gradient: str = ""  # of that, with respect to w


LOSSES = {
    "zero_one": Loss("0/1 error", lambda m: (m <= 0) * 1.0, True, r"[ys \le 0]"),
    "squared": Loss("Squared loss", lambda m: (m - 1) ** 2, True, "(ys - 1)^2", r"2(ys - 1)\,yx"),
    "cross_entropy": Loss(
        "Cross-entropy", lambda m: np.logaddexp(0, -m), False, r"\ln(1 + e^{-ys})", r"-\sigma(-ys)\,yx"
    ),
    "scaled_cross_entropy": Loss(
        "Scaled cross-entropy",
        lambda m: np.logaddexp(0, -m) / np.log(2),
        True,
        r"\log_2(1 + e^{-ys})",
        r"-\sigma(-ys)\,yx / \ln 2",
    ),
    "hinge": Loss("Hinge loss", lambda m: np.maximum(0, 1 - m), True, r"\max(0, 1 - ys)", r"-[ys < 1]\,yx"),
    "perceptron": Loss(
        "Perceptron loss", lambda m: np.maximum(0, -m), False, r"\max(0, -ys)", r"-[ys \le 0]\,yx"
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
