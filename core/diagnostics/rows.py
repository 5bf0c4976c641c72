"""Single held-out rows, with their identifiers and their lines in the file."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask
from ..data.table import unique_names
from ..judging.comparison import Comparison
from ..models.rules import probabilities
from .held_out import Ranking, predicted_classes, tested_folds

SHOWN_ROWS = 500

Thresholds = Mapping[str, float | None]  # by model key; a model that is absent decides for itself


def out_of_fold(comparison: Comparison, thresholds: Thresholds | None = None) -> pd.DataFrame:
    """Each tested row's prediction from the models that were not trained on it."""
    dataset = comparison.dataset
    columns: dict[str, object] = {
        "line": dataset.lines[comparison.tested],
        "fold": tested_folds(comparison) + 1,
        "actual": np.take(dataset.classes, comparison.y),
    }
    for key, result in comparison.results.items():
        if result.failure:
            continue
        predicted = predicted_classes(comparison, key, (thresholds or {}).get(key))
        columns[f"{key}_prediction"] = np.take(dataset.classes, predicted)
        if result.probabilistic:
            shares = zip(dataset.classes, probabilities(result.scores), strict=True)
            columns |= {f"{key}_probability_{label}": share for label, share in shares}
    return pd.DataFrame(columns)


def mistakes(
    comparison: Comparison, key: str, threshold: float | None = None, max_rows: int | None = None
) -> pd.DataFrame:
    """The rows that the model gets wrong, in the file's order."""
    predicted = predicted_classes(comparison, key, threshold)
    return _predicted_rows(comparison, key, predicted, predicted != comparison.y, max_rows)


def cell_rows(
    comparison: Comparison, key: str, actual: int, called: int, threshold: float | None = None
) -> tuple[int, pd.DataFrame]:
    """How many rows lie in one cell of the confusion matrix, and the first of them."""
    predicted = predicted_classes(comparison, key, threshold)
    chosen = (comparison.y == actual) & (predicted == called)
    return int(chosen.sum()), _predicted_rows(comparison, key, predicted, chosen, SHOWN_ROWS)


def disagreements(
    comparison: Comparison, first: str, second: str, thresholds: Thresholds | None = None
) -> tuple[int, pd.DataFrame]:
    """How many rows two models class differently, and the first of them."""
    predicted = {
        key: predicted_classes(comparison, key, (thresholds or {}).get(key)) for key in (first, second)
    }
    differing = np.flatnonzero(predicted[first] != predicted[second])
    places = differing[:SHOWN_ROWS]
    classes = comparison.dataset.classes
    added = {comparison.names[key]: np.take(classes, called[places]) for key, called in predicted.items()}
    return len(differing), described(comparison, places, added)


def value_title(comparison: Comparison, key: str) -> str:
    label = comparison.dataset.classes[comparison.positive]
    return f"Probability of {label}" if comparison.results[key].probabilistic else f"Score for {label}"


def _predicted_rows(
    comparison: Comparison, key: str, predicted: Ints, chosen: Mask, max_rows: int | None
) -> pd.DataFrame:
    places = np.flatnonzero(chosen)[:max_rows]
    added = {
        "Predicted": np.take(comparison.dataset.classes, predicted[places]),
        value_title(comparison, key): Ranking.of(comparison, key).values[places],
    }
    return described(comparison, places, added)


def described(comparison: Comparison, places: Ints, added: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Some tested rows: who they are, their class, the `added` columns, and then their own."""
    dataset = comparison.dataset
    rows = comparison.tested[places]
    front = {"Line": dataset.lines[rows], "Actual": np.take(dataset.classes, dataset.y[rows]), **added}
    parts = [pd.DataFrame(front), dataset.features.frame(rows)[dataset.columns]]
    if (identifiers := dataset.features.identifiers) is not None:
        parts.insert(0, identifiers.iloc[rows].reset_index(drop=True).to_frame())
    table = pd.concat(parts, axis=1)
    return table.set_axis(unique_names(list(table.columns)), axis=1)
