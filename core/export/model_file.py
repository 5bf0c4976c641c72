"""A fitted model with its preprocessing and threshold, as versioned JSON."""

import hashlib
import os
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.columns.column import Columns
from ..data.encoding import Encoder
from ..data.features import Features, Schema, locate, matched_features
from ..data.readers.layout import Expected
from ..data.readers.reading import Input, load, read_table
from ..data.table import Table, unique_names
from ..diagnostics.rows import SHOWN_ROWS
from ..diagnostics.thresholds import positive_values
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..evaluation.fitting import Trainer
from ..execution import single_blas_thread
from ..experiment import Reading, validated
from ..models.rules import Rule, decide, probabilities
from ..notices import Notice
from ..text import listed, quoted
from .files import write_file
from .plain import from_plain, to_plain

FORMAT, VERSION = "clflab-model", 1
SCORED_ROWS = 20_000  # how many rows a saved model is expected to score at once, for its time budget


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    notices: list[Notice]

    @property
    def preview(self) -> pd.DataFrame:
        """The first rows, with the predictions in front."""
        first = list(self.table.columns).index("prediction")
        return self.table.iloc[:SHOWN_ROWS, [*range(first, self.table.shape[1]), *range(min(first, 100))]]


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

    @property
    def holds_rows(self) -> bool:
        return self.rule.holds_rows

    def predict(self, data: Input, reading: dict[str, Any] | None = None) -> pd.DataFrame:
        """The input's columns, then `prediction`, then each class's probability if the model has any."""
        return self.predictions(data, validated(reading or {}, Reading)).table

    def predictions(self, data: Input, reading: Reading) -> Predictions:
        table = read_table(data, reading, Expected(None if self.schema.positions else self.schema.names))
        own = locate(table, self.schema, self.schema.names, self.target)
        rows = np.arange(len(table))
        features, notices = matched_features(Columns(table, self.schema.decimal), self.schema, own, rows)
        scores = self._scores(features)
        chosen = decide(scores)
        if self.threshold is not None:
            above = positive_values(scores, self.rule.probabilistic, self.positive) > self.threshold
            chosen = np.where(above, self.positive, 1 - self.positive)
        added: dict[str, Any] = {"prediction": np.take(self.classes, chosen)}
        if self.rule.probabilistic:
            added |= {
                f"probability_{label}": p
                for label, p in zip(self.classes, probabilities(scores), strict=True)
            }
        return Predictions(_beside(data, table, added), [*table.notices, *notices])

    def _scores(self, features: Features) -> Floats:
        with single_blas_thread():
            return self.rule.scores(self.encoder.encode(features, np.arange(len(features))))

    def to_bytes(self) -> bytes:
        model = to_plain(self)
        head = {"format": FORMAT, "version": VERSION, "holds_training_rows": self.holds_rows}
        return msgspec.json.encode(head | {"sha256": _checksum(model), "model": model})

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_bytes())


def _beside(data: Input, table: Table, added: dict[str, Any]) -> pd.DataFrame:
    """Every input row in order. One that could not be read comes out with its text and no prediction."""
    if isinstance(data, pd.DataFrame):
        given = data
    else:
        given = pd.DataFrame({c: table.text(c).to_pandas() for c in range(len(table.names))}).set_axis(
            table.names, axis=1
        )
    # Earlier columns with these names are kept under other names.
    names = unique_names([*added, "problem", *map(str, given.columns)])[len(added) + 1 :]
    given = given.rename(
        columns={old: new for old, new in zip(given.columns, names, strict=True) if old in added}
    )
    result = pd.concat([given, pd.DataFrame(added, index=given.index)], axis=1)
    if not table.set_aside:
        return result
    problems = {
        line: f"Line {line} was not scored, as a row {why}: {text}"
        for line, (why, text) in table.set_aside.items()
    }
    unread = pd.Series(problems, name="problem").to_frame()
    return pd.concat([result.set_axis(table.lines), unread]).sort_index().reset_index(drop=True)


def refit(comparison: Comparison, key: str | None = None, threshold: float | None = None) -> SavedModel:
    """A compared model (by default the recommended one), trained on all the training file's rows."""
    dataset, summary = comparison.dataset, comparison.summary
    verdict, configs = summary.verdict, comparison.experiment.configs
    key = key or verdict.choice or next(iter(configs))
    if key not in configs:
        raise InputError(
            f"{quoted(key)} is not among the compared models; choose from {listed(configs, 20)}."
        )
    if summary.models[key].reason:
        raise InputError(f"{comparison.names[key]} cannot be saved. {summary.models[key].reason}")
    with single_blas_thread():
        trainer = Trainer(
            dataset, np.arange(dataset.training_rows), comparison.experiment.protocol, comparison.plan
        )
        trained = trainer.fit(configs[key], min(SCORED_ROWS, len(dataset)))
    if threshold is not None:
        if len(dataset.classes) > 2:
            raise InputError("A threshold needs two classes; leave it out.")
        if not (0 <= threshold <= 1 if trained.rule.probabilistic else np.isfinite(threshold)):
            raise InputError(f"The threshold {threshold} is not a probability; give a number from 0 to 1.")
    schema, encoder = _without_pooled_levels(dataset.features.schema, trainer.encoder)
    notes = [
        trained.note,
        f"Trained on a sample of {trained.sampled_rows:,} rows." if trained.sampled_rows else "",
        "This file holds training rows, so share it only as you would the data."
        if trained.rule.holds_rows
        else "",
    ]
    return SavedModel(
        comparison.names[key], dataset.target, dataset.classes, comparison.positive, threshold,
        schema, encoder, trained.rule, " ".join(filter(None, notes)),
    )  # fmt: skip


def _without_pooled_levels(schema: Schema, encoder: Encoder) -> tuple[Schema, Encoder]:
    """Rare values could name people, and are treated like unseen ones anyway."""
    categories, kept_slots = {}, []
    for (name, levels), slots in zip(schema.categories.items(), encoder.slots, strict=True):
        kept = (slots[:-1] != slots[-1]) | (slots[-1] < 0 and len(levels) <= 10)
        categories[name] = [level for level, keep in zip(levels, kept, strict=True) if keep]
        kept_slots.append(slots[np.r_[kept, True]])
    return msgspec.structs.replace(schema, categories=categories), replace(encoder, slots=kept_slots)


def load_model(source: str | os.PathLike[str] | bytes) -> SavedModel:
    """Open a model file. It holds only names and numbers, so nothing in it is ever run."""
    contents = load(source)
    try:
        file = msgspec.json.decode(contents)  # type: ignore[arg-type]
        foreign = file["format"] != FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        foreign = True
    if foreign:
        raise InputError("This is not a Classifier Lab model file, or it is damaged; save the model again.")
    if file.get("version") != VERSION:
        raise InputError(
            f"This model file has format {quoted(file.get('version'))}; upgrade Classifier Lab to open it."
        )
    try:
        model: SavedModel = from_plain(file["model"], SavedModel)
        if _checksum(to_plain(model)) != file["sha256"]:
            raise ValueError
        _try_out(model)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, MemoryError):
        raise InputError("This model file is damaged; save the model again.") from None
    return model


def _try_out(model: SavedModel) -> None:
    """Score one empty row, which fails unless all the parts fit together."""
    schema, numbers = model.schema, len(model.schema.numbers)
    slots = zip(model.encoder.slots, schema.categories.values(), strict=True)
    if any(own.shape != (len(levels) + 1,) or ((own >= 0) & (own < numbers)).any() for own, levels in slots):
        raise ValueError
    row = Features(schema, np.full((1, numbers), np.nan), np.zeros((1, len(schema.categories)), np.int32))
    outputs = 1 if len(model.classes) == 2 else len(model.classes)
    if model._scores(row).shape != (outputs, 1) or not 0 <= model.positive < len(model.classes):
        raise ValueError


def _checksum(plain: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(plain)).hexdigest()
