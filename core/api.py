"""`compare`: the whole job in one call."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from .data.dataset import Dataset, build_dataset
from .data.readers.reading import Input, load
from .data.sources import describe_upload, source_table, test_table
from .errors import InputError
from .evaluation.comparison import Comparison, run_experiment
from .experiment import Data, Experiment, model_keys, validated
from .models.registry import DEFAULT_MODELS, model_info
from .settings import checked
from .text import listed, quoted


def compare(
    data: Input,
    target: str | None = None,
    *,
    positive: object = None,
    features: Sequence[str] | None = None,
    models: Sequence[str] | None = None,
    params: Mapping[str, Mapping[str, Any]] | None = None,
    test: Input | None = None,
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    metric: str | None = None,
    scale: bool = True,
    split: str | None = None,
    holdout: float | None = None,
    group: str | None = None,
    time: str | None = None,
    balanced: bool = False,
    tune: bool = False,
    calibrate: bool = False,
    types: Mapping[str, str] | None = None,
    undo: Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
) -> Comparison:
    """Compare classifiers on a table: a path, a file's bytes or a DataFrame.

    Raises `InputError` if the data or a setting cannot be used. docs/reference.md explains each keyword.
    """
    kind = split or ("holdout" if holdout else "time" if time else "group" if group else "folds")
    if (time and kind != "time") or (group and kind == "time") or (test is not None and kind != "folds"):
        raise InputError(
            "Those ways of splitting exclude each other; choose one of test, time, or group and holdout."
        )
    files, uploads = {}, []
    for given in (data, test):
        if given is not None:
            contents = load(given)
            upload = describe_upload(
                Path(given).name if isinstance(given, str | PathLike) else "table", contents
            )
            files[upload.sha256] = contents
            uploads.append(msgspec.to_builtins(upload))
            del contents
    if not uploads:
        raise InputError("There is no data; give a path, bytes or a DataFrame.")
    description = {
        "data": {
            "source": uploads[0],
            "test": uploads[1] if test is not None else None,
            "reading": dict(reading or {}),
            "target": None if target is None else str(target),
            "features": None if features is None else [str(name) for name in _sequence(features)],
            "types": dict(types or {}),
            "undo": _sequence(undo),
            "group": group,
            "time": time,
        },
        "models": _configs(_sequence(DEFAULT_MODELS if models is None else models), params or {}),
        "protocol": {
            "split": {
                "kind": kind,
                "folds": folds,
                "repeats": repeats,
                "holdout": 0.25 if holdout is None else holdout,
            },
            "seed": seed,
            "positive": None if positive is None else str(positive),
            "metric": metric,
            "scale": scale,
            "balanced": balanced,
            "tune": tune,
            "calibrate": calibrate,
        },
    }
    experiment = validated(msgspec.to_builtins(description, enc_hook=_plain), Experiment)
    return run_experiment(experiment, _dataset(experiment.data, files))


def _dataset(data: Data, files: dict[str, Any]) -> Dataset:
    table, test = source_table(data.source, data.reading, files), test_table(data, files)
    files.clear()  # a large file's bytes would otherwise stay in memory beside its numbers
    dataset = build_dataset(table, data, test)
    del table, test
    pa.default_memory_pool().release_unused()
    return dataset


def _sequence(values: Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(f"{quoted(value)} cannot be a setting; use a number, a string or a list.")


def _configs(ids: list[str], params: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    keys = model_keys(ids)
    if strays := [quoted(key) for key in params if key not in keys]:
        raise InputError(
            f"There are settings for {listed(strays)}, which is not among the models; add it or drop them."
        )
    if not all(isinstance(values, Mapping) for values in params.values()):
        raise InputError('Each model\'s settings must be a mapping, as in {"knn": {"k": 1}}.')
    return [
        {"id": name, "params": checked(model_info(name).settings, params.get(key, {}), key)}
        for name, key in zip(ids, keys, strict=True)
    ]
