"""A fitted model with its preprocessing and threshold, ready to score new rows."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.columns.base import Stored
from ..data.columns.column import Columns
from ..data.encoding import Encoder
from ..data.features import Features, Schema
from ..data.matching import Matched, locate, match_table
from ..data.readers.layout import Expected
from ..data.readers.reading import Input, read_table
from ..data.table import Table
from ..diagnostics.decision import decide_at
from ..errors import InputError
from ..execution import Threads, in_order
from ..experiment import Reading, validated
from ..explain.contributions import explain_rows, top_reasons
from ..models.rules import Rule, probabilities
from .files import write_file
from .formats import packed
from .plain import to_plain
from .scoring import Predictions, beside_input, with_unread_rows

BLOCK_ROWS = 10_000


@dataclass(frozen=True)
class Record:
    """How the model did in the comparison that it came from, and what it was made from and with."""

    metric: str
    split: str
    scores: dict[str, float | None]
    intervals: dict[str, tuple[float | None, float | None]]
    rows: int
    fingerprint: str
    versions: dict[str, str]

    stored_as: ClassVar[Stored] = Stored(
        "record", ("metric", "split", "scores", "intervals", "rows", "fingerprint", "versions")
    )


@dataclass(frozen=True, repr=False)
class SavedModel:
    name: str
    target: str
    classes: list[str]
    positive: int
    threshold: float | None  # None: the model's own
    schema: Schema
    encoder: Encoder
    rule: Rule
    note: str = ""
    columns: list[str] = field(default_factory=list)  # all that the model was offered, in the file's order
    record: Record | None = None

    stored_as: ClassVar[Stored] = Stored(
        "model",
        (
            "name",
            "target",
            "classes",
            "positive",
            "threshold",
            "schema",
            "encoder",
            "rule",
            "note",
            "columns",
            "record",
        ),
    )

    @property
    def holds_rows(self) -> bool:
        return self.rule.holds_rows

    @property
    def classes_(self) -> np.ndarray:
        """The classes in the order of `predict_proba`'s columns, as scikit-learn names them."""
        return np.array(self.classes, object)

    def predict(self, data: Input, reading: dict[str, Any] | None = None) -> pd.DataFrame:
        """The input's columns, then `prediction`, then each class's probability if the model has any.

        If any row needs one, `warning` says why not to trust its score and `problem` why it has none.
        `attrs["notices"]` holds what is said once about the whole table.
        """
        predictions = self.predictions(data, validated(reading or {}, Reading))
        predictions.table.attrs["notices"] = [notice.text for notice in predictions.notices]
        return predictions.table

    def predict_proba(self, data: Input, reading: dict[str, Any] | None = None) -> Floats:
        """One row for each input row and one column for each of `classes_`; NaN for an unreadable row."""
        if not self.rule.probabilistic:
            raise InputError(f"{self.name} gives no probabilities; calibrate it.", setting="calibrate")
        table, _, matched = self._read(data, validated(reading or {}, Reading))
        chances = pd.DataFrame(probabilities(self.scores(matched.features)).T)
        return with_unread_rows(chances, table).to_numpy(copy=True)

    def explain(self, data: Input, reading: dict[str, Any] | None = None) -> pd.DataFrame:
        """What each column adds to each row's log-odds, which is their sum with `base`.

        The odds are the positive class's or, with more than two classes, the predicted class's.
        """
        table, _, matched = self._read(data, validated(reading or {}, Reading))
        classes = self.positive if len(self.classes) == 2 else self._decide(self.scores(matched.features))
        contributions = self._contributions(matched.features, classes)
        unused = [name for name in self.columns if name not in self.schema.places]
        for name in unused:
            contributions.insert(contributions.shape[1] - 1, name, 0.0, allow_duplicates=True)
        if isinstance(data, pd.DataFrame):
            return contributions.set_axis(data.index)
        return with_unread_rows(contributions, table).reset_index(drop=True)

    def _contributions(self, features: Features, classes: Ints | int) -> pd.DataFrame:
        rule = self.rule.plain()
        by_row = np.broadcast_to(classes, len(features))

        def explained(rows: Ints) -> pd.DataFrame:
            return explain_rows(rule, self.encoder, features.take(rows), by_row[rows])

        return pd.concat(self._in_blocks(explained, len(features)), ignore_index=True)

    def predictions(self, data: Input, reading: Reading, reasons: bool = False) -> Predictions:
        """`reasons` adds the three columns that do most for each row's prediction."""
        table, columns, matched = self._read(data, reading)
        scores = self.scores(matched.features)
        predicted = self._decide(scores)
        added: dict[str, Any] = {"prediction": np.take(self.classes_, predicted)}
        if self.rule.probabilistic:
            for label, probability in zip(self.classes, probabilities(scores), strict=True):
                added[f"probability_{label}"] = probability
        if reasons:
            contributions = self._contributions(matched.features, predicted)
            for name, texts in top_reasons(contributions, matched.features).items():
                added[str(name)] = texts.to_numpy()
        if (warnings := matched.warnings()) is not None:
            added["warning"] = warnings
        decimal = table.reading.decimal or columns.decimal
        written = msgspec.structs.replace(table.reading, decimal=decimal)
        return Predictions(beside_input(data, table, added), [*table.notices, *matched.notices], written)

    def _read(self, data: Input, reading: Reading) -> tuple[Table, Columns, Matched]:
        schema = self.schema
        table = read_table(data, reading, Expected(None if schema.positions else schema.names))
        located = locate(table, schema, schema.names, self.target)
        columns = Columns(table, schema.decimal)
        return table, columns, match_table(columns, schema, located, np.arange(len(table)))

    def scores(self, features: Features) -> Floats:
        work = partial(self.encoder.applied, self.rule.scores, features)
        return np.hstack(self._in_blocks(work, len(features)))

    def _in_blocks[T](self, work: Callable[[Ints], T], count: int) -> list[T]:
        """On all cores. A user's estimator may not be safe there, and KNN would index its rows each time."""
        whole = self.rule.holds_rows or not self.rule.saveable
        parts = np.array_split(np.arange(count), 1 if whole else count // BLOCK_ROWS + 1)
        return in_order(Threads().run(lambda _, rows: work(rows), None, parts), len(parts))

    def _decide(self, scores: Floats) -> Ints:
        if self.threshold is None:
            return self.rule.decide(scores)
        return decide_at(scores, self.rule.probabilistic, self.positive, self.threshold)

    def to_bytes(self) -> bytes:
        if not self.rule.saveable:
            raise InputError(
                f"{self.name} is your own estimator, and a model file holds only names and numbers, never "
                "code; keep this object, or save one of the built-in models."
            )
        return packed(to_plain(replace(self, rule=self.rule.plain())), self.holds_rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_bytes())
