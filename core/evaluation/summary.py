"""A comparison's results as plain data. It holds no row of the table, so it is what gets shared."""

from math import nan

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


def _numbers(model: ModelSummary, metric: str) -> dict[str, float]:
    low, high = model.intervals.get(metric, (None, None))
    numbers = model.scores | {"low": low, "high": high}
    return {name: nan if value is None else value for name, value in numbers.items()}


def leaderboard(summary: Summary) -> pd.DataFrame:
    rows = {
        key: {
            "model": model.name,
            **_numbers(model, summary.metric),
            "seconds": float(model.seconds),
            "status": model.status,
            "note": model.reason or model.note,
        }
        for key, model in summary.models.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("key")
    if any(notice.code == "imbalance" for notice in summary.notices):
        table.insert(2, "baseline_accuracy", summary.baseline["accuracy"])
    return table
