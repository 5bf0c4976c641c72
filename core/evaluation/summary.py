"""A comparison's results as plain data. It holds no row of the table, so it is what gets shared."""

import pandas as pd
from msgspec import Struct

from ..notices import Notice


class DataSummary(Struct, frozen=True):
    name: str
    fingerprint: str
    rows_used: int
    target: str
    classes: dict[str, int]
    positive: str
    features: list[str]
    excluded: dict[str, str]


class ModelSummary(Struct, frozen=True):
    id: str
    name: str
    params: dict[str, object]
    status: str  # ok, failed or running
    reason: str = ""
    note: str = ""
    scores: dict[str, float | None] = {}
    intervals: dict[str, tuple[float | None, float | None]] = {}
    fold_scores: list[float | None] = []  # on the ranking metric
    confusion: list[list[int]] = []
    seconds: float = 0
    sampled_rows: int | None = None
    tuned: dict[str, list[float]] = {}  # the value chosen in each fold


class Leak(Struct, frozen=True):
    columns: list[str]
    model: str
    score_with: float | None
    score_without: float | None


class Verdict(Struct, frozen=True):
    beats_baseline: bool
    best: str | None
    tied: list[str]
    recommended: str | None
    text: str

    @property
    def choice(self) -> str | None:
        """The model to look at first: the recommended one, or the top one if none beats the baseline."""
        return self.recommended if self.beats_baseline else self.best


class Summary(Struct, frozen=True):
    data: DataSummary
    notices: list[Notice]
    metric: str
    split: str
    models: dict[str, ModelSummary]
    baseline: dict[str, float | None]
    verdict: Verdict
    leak: Leak | None = None


def leaderboard(summary: Summary) -> pd.DataFrame:
    rows = {
        key: {
            "model": model.name,
            **model.scores,
            **dict(zip(("low", "high"), model.intervals.get(summary.metric, (None, None)), strict=True)),
            "seconds": model.seconds,
            "status": model.status,
            "note": model.reason or model.note,
        }
        for key, model in summary.models.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("key")
    table = table.astype(dict.fromkeys([*summary.baseline, "low", "high", "seconds"], float))
    if any(notice.code == "imbalance" for notice in summary.notices):
        table.insert(2, "baseline_accuracy", summary.baseline["accuracy"])
    return table
