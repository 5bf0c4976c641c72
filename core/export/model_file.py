"""Making a saved model, from a comparison or from its file."""

import os
import platform
from dataclasses import replace
from importlib import metadata

import numpy as np

from ..data.encoding import Encoder
from ..data.features import Features, Schema
from ..data.readers.reading import load
from ..errors import InputError
from ..evaluation.fitting import Trained, Trainer
from ..execution import single_blas_thread
from ..text import listed, quoted
from ..version import version
from .formats import DAMAGED, unpacked
from .plain import from_plain
from .saved_model import Record, SavedModel
lazy from ..judging.comparison import Comparison

RECORDED_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn")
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
        _check_threshold(threshold, trained.rule.probabilistic)
    schema = dataset.features.summarised(dataset.training_rows).schema
    if trained.rule.saveable:  # a user's pipeline reads the columns itself, and may need any of them
        schema = _for_saving(schema, trainer.encoder)
    return SavedModel(
        name=comparison.names[key],
        target=dataset.target,
        classes=dataset.classes,
        positive=comparison.positive,
        threshold=threshold,
        schema=schema,
        encoder=trainer.encoder,
        rule=trained.rule,
        note=_note(trained, schema, len(rows)),
        columns=dataset.columns,
        record=_record(comparison, key),
    )


def _check_threshold(threshold: float, probabilistic: bool) -> None:
    if not (0 <= threshold <= 1 if probabilistic else np.isfinite(threshold)):
        raise InputError(f"The threshold {threshold} is not a probability; give a number from 0 to 1.")


def _for_saving(schema: Schema, encoder: Encoder) -> Schema:
    """Without dates and texts from which nothing was learned, which new rows then need not have."""
    saved = [
        feature.for_saving(encoder.codings_of(feature.name))
        for feature in schema.features
        if feature.direct or encoder.codings_of(feature.name)
    ]
    return replace(schema, features=saved, undo=())


def _record(comparison: Comparison, key: str) -> Record:
    summary = comparison.summary
    model = summary.models[key]
    return Record(
        metric=summary.metric,
        split=summary.split,
        scores=model.scores,
        intervals=model.intervals,
        rows=comparison.dataset.training_rows,
        fingerprint=summary.data.fingerprint,
        versions={"clflab": version(), "python": platform.python_version()}
        | {library: metadata.version(library) for library in RECORDED_LIBRARIES},
    )


def _note(trained: Trained, schema: Schema, training_rows: int) -> str:
    notes = [trained.note]
    if trained.sampled_rows:
        notes.append(f"Trained on a sample of {trained.sampled_rows:,} rows.")
    if trained.rule.holds_rows:
        notes.append("This file holds training rows, so share it only as you would the data.")
    if trained.rule.saveable:
        notes += [feature.caution(training_rows) for feature in schema.features]
    return " ".join(filter(None, notes))


def load_model(source: str | os.PathLike[str] | bytes) -> SavedModel:
    """Open a model file. It holds only names and numbers, so nothing in it is ever run."""
    contents = load(source)
    try:
        model: SavedModel = from_plain(unpacked(contents), SavedModel)  # type: ignore[arg-type]
        _try_out(model)
    except InputError:
        raise
    except ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, MemoryError:
        raise InputError(DAMAGED) from None
    return model


def _try_out(model: SavedModel) -> None:
    """Score one empty row, which fails unless all the parts fit together."""
    row = Features.one_row(model.schema)
    if model.encoder.average.shape != (model.encoder.width,):
        raise ValueError("the averages do not fit the columns")
    outputs = 1 if len(model.classes) == 2 else len(model.classes)
    if model.scores(row).shape != (outputs, 1) or not 0 <= model.positive < len(model.classes):
        raise ValueError("the scores do not fit the classes")
