"""Single held-out rows, with their lines in the file."""

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..data.table import unique_names
from ..evaluation.comparison import Comparison
from ..models.rules import probabilities

SHOWN_ROWS = 500


def out_of_fold(comparison: Comparison) -> pd.DataFrame:
    """Each tested row's prediction from the models that were not trained on it."""
    classes, tested = comparison.dataset.classes, comparison.tested
    columns: dict[str, object] = {
        "line": comparison.dataset.lines[tested],
        "fold": comparison.plan.assignments[0][tested] + 1,
        "actual": np.take(classes, comparison.y),
    }
    for key, result in comparison.results.items():
        if not result.failure:
            columns[f"{key}_prediction"] = np.take(classes, result.predicted)
            if result.probabilistic:
                shares = zip(classes, probabilities(result.scores), strict=True)
                columns |= {f"{key}_probability_{label}": share for label, share in shares}
    return pd.DataFrame(columns)


def cell_rows(comparison: Comparison, key: str, actual: int, predicted: int) -> tuple[int, pd.DataFrame]:
    chosen = (comparison.y == actual) & (comparison.results[key].predicted == predicted)
    return _described(comparison, chosen, [key])


def misclassified(comparison: Comparison, key: str) -> tuple[int, pd.DataFrame]:
    return _described(comparison, comparison.results[key].predicted != comparison.y, [key])


def disagreements(comparison: Comparison, first: str, second: str) -> tuple[int, pd.DataFrame]:
    chosen = comparison.results[first].predicted != comparison.results[second].predicted
    return _described(comparison, chosen, [first, second])


def _described(comparison: Comparison, chosen: Mask, keys: list[str]) -> tuple[int, pd.DataFrame]:
    """How many rows are chosen, and the first of them."""
    places = np.flatnonzero(chosen)[:SHOWN_ROWS]
    dataset, rows = comparison.dataset, comparison.tested[places]
    front = {"Line": dataset.lines[rows], "Actual": np.take(dataset.classes, dataset.y[rows])}
    front |= {
        comparison.names[key]: np.take(dataset.classes, comparison.results[key].predicted[places])
        for key in keys
    }
    table = pd.concat([pd.DataFrame(front), dataset.features.frame(rows)], axis=1)
    return int(chosen.sum()), table.set_axis(unique_names(list(table.columns)), axis=1)
