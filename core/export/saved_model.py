"""A fitted model with its preprocessing and threshold, ready to score new rows."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.columns.base import Stored
from ..data.columns.column import Columns
from ..data.encoding import Encoder
from ..data.features import Features, Schema
from ..data.matching import locate, matched_features
from ..data.readers.layout import Expected
from ..data.readers.reading import Input, read_table
from ..diagnostics.decision import decide_at
from ..execution import single_blas_thread
from ..experiment import Reading, validated
from ..models.rules import Rule, probabilities
from .files import write_file
from .formats import packed
from .plain import to_plain
from .scoring import Predictions, beside_input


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

    stored_as: ClassVar[Stored] = Stored(
        "model", ("name", "target", "classes", "positive", "threshold", "schema", "encoder", "rule", "note")
    )

    @property
    def holds_rows(self) -> bool:
        return self.rule.holds_rows

    def predict(self, data: Input, reading: dict[str, Any] | None = None) -> pd.DataFrame:
        """The input's columns, then `prediction`, then each class's probability if the model has any."""
        return self.predictions(data, validated(reading or {}, Reading)).table

    def predictions(self, data: Input, reading: Reading) -> Predictions:
        table = read_table(data, reading, Expected(None if self.schema.positions else self.schema.names))
        located = locate(table, self.schema, self.schema.names, self.target)
        columns = Columns(table, self.schema.decimal)
        features, notices = matched_features(columns, self.schema, located, np.arange(len(table)))
        scores = self.scores(features)
        added: dict[str, Any] = {"prediction": np.take(self.classes, self._decide(scores))}
        if self.rule.probabilistic:
            for label, probability in zip(self.classes, probabilities(scores), strict=True):
                added[f"probability_{label}"] = probability
        written = msgspec.structs.replace(table.reading, decimal=table.reading.decimal or columns.decimal)
        return Predictions(beside_input(data, table, added), [*table.notices, *notices], written)

    def scores(self, features: Features) -> Floats:
        with single_blas_thread():
            return self.encoder.averaged(self.rule.scores, self.encoder.encode(features))

    def _decide(self, scores: Floats) -> Ints:
        if self.threshold is None:
            return self.rule.decide(scores)
        return decide_at(scores, self.rule.probabilistic, self.positive, self.threshold)

    def to_bytes(self) -> bytes:
        return packed(to_plain(self), self.holds_rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_bytes())
