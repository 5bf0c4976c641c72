"""The leaderboard as people read it."""

import pandas as pd

from ..evaluation.metrics import METRICS
from ..evaluation.summary import Summary, leaderboard

INTERVAL, BASELINE_ACCURACY = "95% interval", "Baseline accuracy"
MEANINGS = {info.name: info.meaning for info in METRICS.values()} | {
    INTERVAL: "where the ranking score probably lies on new rows",
    BASELINE_ACCURACY: "the accuracy of always guessing the commonest class",
    "Seconds": "the time to train and predict, over all folds",
}


def readable_leaderboard(summary: Summary) -> pd.DataFrame:
    """The ranking metric first, under the names that pages use."""
    table, verdict = leaderboard(summary), summary.verdict
    standing = dict.fromkeys(verdict.tied, "tied") | {verdict.best: "top", verdict.recommended: "recommended"}
    marks = [
        model.status if model.status != "ok" else "sampled" if model.sampled_rows and key not in standing else
        f"{standing[key]}, sampled" if model.sampled_rows else standing.get(key, "")
        for key, model in summary.models.items()
    ]  # fmt: skip
    scores = [name for name in table.columns if name in METRICS or name == "baseline_accuracy"]
    first = ["accuracy", "baseline_accuracy"] if summary.metric == "accuracy" else [summary.metric]
    titles = {name: info.name for name, info in METRICS.items()} | {"baseline_accuracy": BASELINE_ACCURACY}
    board = table[sorted(scores, key=lambda name: name not in first)].rename(columns=titles)
    ends = zip(table["low"], table["high"], strict=True)
    board.insert(1, INTERVAL, [f"{low:.3f} to {high:.3f}" if low <= high else "n/a" for low, high in ends])
    board.insert(2, "Standing", marks)
    return board.assign(Seconds=table["seconds"]).set_axis(pd.Index(table["model"], name="Model"))
