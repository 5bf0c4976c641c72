"""The leaderboard as people read it."""

import pandas as pd

from ..evaluation.metrics import METRICS
from ..evaluation.summary import Summary, leaderboard

INTERVAL = "95% interval"
STANDING = "Standing"
BASELINE_ACCURACY = "Baseline accuracy"
SECONDS = "Seconds"
TITLES = {name: info.name for name, info in METRICS.items()} | {"baseline_accuracy": BASELINE_ACCURACY}
MEANINGS = {info.name: info.meaning for info in METRICS.values()} | {
    INTERVAL: "the range in which the score that ranks the models probably lies on new rows",
    STANDING: "“recommended” is the model to use, and “top” has the best score. “As good” means that a model "
    "is behind the top one by too little to matter, and “tied” means that there are too few rows to say "
    "whether it is worse",
    BASELINE_ACCURACY: "the accuracy of always guessing the commonest class",
    SECONDS: "the time to train and predict, over all folds",
}
# What the short form shows beside the ranking metric.
MAIN_SCORES = ("accuracy", "baseline_accuracy", "recall", "precision")


def readable_leaderboard(summary: Summary, short: bool = False) -> pd.DataFrame:
    """The ranking metric first, under the names that people see. `short` keeps only the main scores."""
    table = leaderboard(summary)
    shown = MAIN_SCORES if short else TITLES
    others = [name for name in table.columns if name in shown and name != summary.metric]
    board = table[[summary.metric, *others]].rename(columns=TITLES)
    board.insert(1, INTERVAL, list(map(_interval, table["low"], table["high"], strict=True)))
    board.insert(2, STANDING, [_marks(summary, key) for key in summary.models])
    if not short:
        board[SECONDS] = table["seconds"]
    return board.set_axis(pd.Index(table["model"], name="Model"))


def _interval(low: float, high: float) -> str:
    return f"{low:.3f} to {high:.3f}" if low <= high else "n/a"


def _marks(summary: Summary, key: str) -> str:
    model = summary.models[key]
    if model.status != "ok":
        return model.status
    marks = [_standing(summary, key), "sampled" if model.sampled_rows else ""]
    return ", ".join(filter(None, marks))


def _standing(summary: Summary, key: str) -> str:
    verdict = summary.verdict
    if verdict.provisional:
        return "provisional"
    if key == verdict.recommended and verdict.beats_baseline:
        return "recommended"
    if key == verdict.best:
        return "top"
    if key in verdict.as_good and verdict.beats_baseline:
        return "as good"
    return "tied" if key in verdict.tied else ""
