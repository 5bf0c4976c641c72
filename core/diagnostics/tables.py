"""Tables of scores: by tuned value, by class, and model against model."""

from itertools import permutations

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..evaluation.inference.verdict import outcome
from ..evaluation.metrics import per_class_metrics
from ..judging.comparison import Comparison


def validation_curve(comparison: Comparison, key: str) -> pd.DataFrame:
    """The inner score at each value that tuning tried, averaged over the outer folds."""
    result, grid = comparison.results[key], comparison.experiment.configs[key].info.grid
    scores = pd.DataFrame(result.validation)
    chosen = [result.chosen.count(value) for value in grid]
    return pd.DataFrame(
        {"x": grid, "y": scores.mean(), "low": scores.min(), "high": scores.max(), "chosen": chosen}
    )


def class_table(table: Ints, classes: list[str]) -> pd.DataFrame:
    """Scores for each class from a confusion matrix, the worst first."""
    precision, recall, f1 = per_class_metrics(table)
    errors = table - np.diag(table.diagonal())
    rivals = [classes[row.argmax()] if row.any() else "" for row in errors]
    columns = {
        "Class": classes,
        "Rows": table.sum(axis=1),
        "Precision": precision,
        "Recall": recall,
        "F1": f1,
    }
    return pd.DataFrame(columns | {"Most often taken for": rivals}).sort_values("F1")


def pairwise(comparison: Comparison, negligible: float) -> pd.DataFrame:
    """Each model's lead over each other, in intervals that hold for all its rivals at once."""
    contest, names = comparison.contest, comparison.names
    rows = []
    for key, rival in permutations(contest.ranked, 2):
        lead = contest.lead(key, rival, len(contest.ranked) - 1)
        rows.append((names[key], names[rival], lead.mean, lead.low, lead.high, outcome(lead, negligible)))
    return pd.DataFrame(rows, columns=["model", "rival", "lead", "low", "high", "finding"])
