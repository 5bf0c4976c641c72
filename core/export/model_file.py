"""Making a saved model, from a comparison or from its file."""

import os
from dataclasses import replace

import numpy as np

from ..arrays import Ints
from ..data.encoding import Encoder
from ..data.features import Features, Schema, storage_order
from ..data.readers.reading import load
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..evaluation.fitting import Trained, Trainer
from ..execution import single_blas_thread
from ..text import listed, quoted
from .formats import DAMAGED, unpacked
from .plain import from_plain
from .saved_model import SavedModel

__all__ = ["SavedModel", "load_model", "refit"]

SCORED_ROWS = 20_000  # how many rows a saved model is expected to score at once, for its time budget


def refit(comparison: Comparison, key: str | None = None, threshold: float | None = None) -> SavedModel:
    """A compared model (by default the recommended one), trained on all the training file's rows."""
    dataset = comparison.dataset
    summary = comparison.summary
    configs = comparison.experiment.configs
    key = key or summary.verdict.choice or next(iter(configs))
    if key not in configs:
        raise InputError(
            f"{quoted(key)} is not among the compared models; choose from {listed(configs, 20)}."
        )
    if summary.models[key].reason:
        raise InputError(f"{comparison.names[key]} cannot be saved. {summary.models[key].reason}")
    rows = np.arange(dataset.training_rows)
    with single_blas_thread():
        trainer = Trainer(dataset, rows, comparison.experiment.protocol, comparison.plan)
        trained = trainer.fit(configs[key], min(SCORED_ROWS, len(dataset)), final=True)
    if threshold is not None:
        _check_threshold(threshold, len(dataset.classes), trained.rule.probabilistic)
    return SavedModel(
        name=comparison.names[key],
        target=dataset.target,
        classes=dataset.classes,
        positive=comparison.positive,
        threshold=threshold,
        schema=_for_saving(dataset.features, rows, trainer.encoder),
        encoder=trainer.encoder,
        rule=trained.rule,
        note=_note(trained, trainer.encoder),
    )


def _check_threshold(threshold: float, classes: int, probabilistic: bool) -> None:
    if classes > 2:
        raise InputError("A threshold needs two classes; leave it out.")
    if not (0 <= threshold <= 1 if probabilistic else np.isfinite(threshold)):
        raise InputError(f"The threshold {threshold} is not a probability; give a number from 0 to 1.")


def _for_saving(features: Features, rows: Ints, encoder: Encoder) -> Schema:
    saved = [
        feature.for_saving(features.stored(feature.name)[: len(rows)], encoder.codings_of(feature.name))
        for feature in features.schema.features
    ]
    return replace(features.schema, features=saved)


def _note(trained: Trained, encoder: Encoder) -> str:
    notes = [trained.note]
    if trained.sampled_rows:
        notes.append(f"Trained on a sample of {trained.sampled_rows:,} rows.")
    if trained.rule.holds_rows:
        notes.append("This file holds training rows, so share it only as you would the data.")
    notes += [coding.caution for coding in encoder.codings]
    return " ".join(filter(None, notes))


def load_model(source: str | os.PathLike[str] | bytes) -> SavedModel:
    """Open a model file. It holds only names and numbers, so nothing in it is ever run."""
    contents = load(source)
    try:
        model: SavedModel = from_plain(unpacked(contents), SavedModel)  # type: ignore[arg-type]
        _try_out(model)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, MemoryError):
        raise InputError(DAMAGED) from None
    return model


def _try_out(model: SavedModel) -> None:
    """Score one empty row, which fails unless all the parts fit together."""
    schema = model.schema
    if schema.features != sorted(schema.features, key=storage_order) or len(schema.places) < len(
        schema.names
    ):
        raise ValueError("the columns are out of order")
    row = Features(
        schema, np.full((1, len(schema.numbers)), np.nan), np.zeros((1, len(schema.categories)), np.int32)
    )
    outputs = 1 if len(model.classes) == 2 else len(model.classes)
    if model.scores(row).shape != (outputs, 1) or not 0 <= model.positive < len(model.classes):
        raise ValueError("the scores do not fit the classes")
