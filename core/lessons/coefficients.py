"""Logistic regression's coefficients in the columns' own units."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..data.dataset import Dataset
from ..data.encoding import encode_training
from ..limits import enforce
from ..matrix import Matrix
from ..models.logistic import Logistic
from ..models.rules import Linear
from ..models.solvers.objective import CrossEntropy
from ..models.training import TrainingSet
from ..text import listed, quoted

MAX_TESTED_COLUMNS = 999
REDUNDANT = 1e-9


@dataclass(frozen=True)
class Coefficients:
    table: pd.DataFrame  # Term, Coefficient, Odds ratio and, where they are valid, Standard error, z, p
    note: str


def coefficients(dataset: Dataset, l2: float) -> Coefficients:
    """For two classes, on all rows. Each level is measured against its category's first."""
    rows = np.arange(dataset.training_rows)
    encoder, X = encode_training(dataset, rows, scale=True)
    encoder, X = encoder.against_first_levels(X)
    train = TrainingSet(X, dataset.y[rows], 2)
    names = np.array([*encoder.names, "(intercept)"])
    note = "Standard errors and p-values are not valid for a penalised fit, so none are shown."
    if not l2 and (train.wide or train.X.width > MAX_TESTED_COLUMNS):
        l2, note = (
            1.0,
            "There are too many columns for an unpenalised fit, so this one has a penalty of 1 and no "
            "p-values.",
        )
    kept = np.arange(len(names))
    if not l2:
        kept = _first_independent(train)
        enforce("matrix_bytes", 8 * len(train) * train.X.width, "The fit would take", "use a penalty")
        train = replace(train, X=Matrix.of(train.X.full()[:, kept[:-1]])) if len(kept) < len(names) else train
    fit = Logistic(l2=l2).learn(train)
    if fit.details["status"] == "separable":
        why = "The classes can be separated, wholly or in part, so no unpenalised fit exists."
        return replace(coefficients(dataset, 1.0), note=f"{why} This one has a penalty of 1 and no p-values.")
    assert isinstance(fit.rule, Linear)

    # In own units, w = factor·w' and b = b' − Σ centre·w.
    factor, centre = np.append(encoder.factors, 1), np.append(encoder.centres, 0)
    factor, shift, weights = factor[kept], -(centre * factor)[kept], fit.rule.weights[0]
    values = factor * weights
    values[-1] += shift @ weights
    table = pd.DataFrame(
        {"Term": names[kept], "Coefficient": values, "Odds ratio": np.exp(values.clip(-700, 700))}
    )
    if not l2:
        objective = CrossEntropy(train)
        covariance = np.linalg.inv(objective.hessian(objective.at(fit.rule.weights)) * len(train))
        units = np.diag(factor)
        units[-1] += shift
        errors = np.sqrt((units @ covariance * units).sum(axis=1))
        table = table.assign(
            **{"Standard error": errors, "z": values / errors, "p": 2 * ndtr(-np.abs(values / errors))}
        )
        note = "Unpenalised maximum likelihood. The p-values take the rows to be independent."
        if len(kept) < len(names):
            note += (
                f" Left out, as combinations of earlier terms: {listed(map(quoted, np.delete(names, kept)))}."
            )
    return Coefficients(table.iloc[np.roll(np.arange(len(table)), 1)].reset_index(drop=True), note)


def _first_independent(train: TrainingSet) -> np.ndarray:
    """Columns that are no combination of earlier ones, then the intercept."""
    gram = train.gram(np.ones(2))
    scatter = gram[:-1, :-1] - np.outer(gram[-1, :-1], gram[-1, :-1]) / len(train)
    floor, kept = REDUNDANT * np.maximum(gram.diagonal(), 1), []
    for j in range(len(scatter)):
        if scatter[j, j] > floor[j]:
            kept.append(j)
            scatter[j + 1 :, j + 1 :] -= np.outer(scatter[j, j + 1 :], scatter[j, j + 1 :] / scatter[j, j])
    return np.array([*kept, len(scatter)])
