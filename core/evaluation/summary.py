"""A comparison's results as plain data. It holds no row of the table, so it is what gets shared."""

from math import nan

import pandas as pd
from msgspec import Struct

from ..notices import Notice

FEW_ROWS = 50


class DataSummary(Struct, frozen=True):
    name: str
    fingerprint: str
    rows_used: int
    target: str
    classes: dict[str, int]
    positive: str
    features: list[str]
    excluded: dict[str, str]
    types: dict[str, str] = {}  # of each column in `features`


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


class OtherReading(Struct, frozen=True):
    """A model's score on new rows of subjects that it was trained on, where that is a fair question too."""

    model: str
    score: float


class Tested(Struct, frozen=True):
    """What the errors count."""

    unit: str  # row, subject, group or spell
    count: int


class Verdict(Struct, frozen=True):
    beats_baseline: bool
    best: str | None
    tied: list[str]
    recommended: str | None
    text: str  # the advice and the details as one paragraph
    advice: str = ""
    details: list[str] = []  # how good the choice is, what flexibility bought, and how sure that is
    provisional: bool = False  # some models are still running
    few_rows: bool = False  # a handful more could overturn it
    as_good: list[str] = []  # as the best, for practical purposes
    gain_through: list[str] = []  # the columns where the recommended model gains on a plainer one
    needed: int | None = None  # how many tested units would settle what is left open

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
    other_reading: OtherReading | None = None
    tested: Tested | None = None

    @property
    def trusted(self) -> bool:
        """Whether there is a winner, and neither a leak nor a shortage of rows casts doubt on it."""
        few_rows = self.verdict.few_rows or self.data.rows_used < FEW_ROWS
        return self.verdict.beats_baseline and not self.leak and not few_rows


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
