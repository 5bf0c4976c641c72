"""`compare`: the whole job in one call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from ..data.dataset import Dataset, build_dataset
from ..data.readers.reading import Input
from ..data.sources import source_table, test_table
from ..errors import InputError
from ..evaluation.own_models import with_table_layout
from ..evaluation.splits import Plan
from ..experiment import Experiment, Reading, Split, validated
from ..judging.comparison import run_experiment
from ..progress import progress_bar
from ..result import Result
from ..text import quoted
from .inputs import Column, Inputs, gathered
from .line_up import Models, as_list, model_configs
from .splitters import plan_from_splitter


def compare(
    data: Input,
    target: Column | None = None,
    *,
    positive: object = None,
    features: Sequence[str] | None = None,
    models: Models | None = None,
    params: Mapping[str, Mapping[str, Any]] | None = None,
    test: Input | tuple[Input, Column] | None = None,
    cv: Any = None,
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    metric: str | None = None,
    scale: bool = True,
    split: str | None = None,
    holdout: float | None = None,
    group: Column | None = None,
    time: Column | None = None,
    balanced: bool = False,
    tune: bool = False,
    calibrate: bool = False,
    types: Mapping[str, str] | None = None,
    undo: Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
) -> Result:
    """Compare classifiers on a table, as `compare(table, target="Churn")` or `compare(X, y)`.

    `data` is a path, a file's bytes, a pandas, Polars or Arrow table, or an array. `target`, `group` and
    `time` are each a column's name, or one value for each row. `models` lists model ids and scikit-learn
    classifiers, or maps names to them. `cv` is a scikit-learn splitter.

    Raises `InputError` if the data or a setting cannot be used. docs/reference.md explains each keyword.
    """
    with _naming_keywords(), progress_bar():
        if isinstance(cv, Integral):
            folds = int(cv)
            cv = None
        kind = _split_kind(
            split, holdout, group is not None, time is not None, test is not None, cv is not None
        )
        configs = model_configs(models, params or {})
        inputs = gathered(data, test, target, group, time)
        description = {
            "data": {
                "source": inputs.source,
                "test": inputs.test,
                "reading": dict(reading or {}),
                "target": inputs.target,
                "features": None if features is None else [str(name) for name in as_list(features)],
                "types": dict(types or {}),
                "undo": as_list(undo),
                "group": inputs.group,
                "time": inputs.time,
            },
            "protocol": {
                "split": {
                    "kind": kind,
                    "folds": folds,
                    "repeats": repeats,
                    "holdout": Split().holdout if holdout is None else holdout,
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
        checked = validated(msgspec.to_builtins(description, enc_hook=_plain), Experiment)
        experiment = Experiment(checked.data, configs, checked.protocol)
        experiment, dataset, plan = _prepared(experiment, inputs, cv)
        return Result.of(run_experiment(experiment, dataset, plan=plan))


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """An error's note, which a traceback shows, says which keyword would mend it."""
    try:
        yield
    except InputError as error:
        if error.setting in Reading.__struct_fields__:
            error.add_note(f'See compare(..., reading={{"{error.setting}": ...}}).')
        elif error.setting:
            error.add_note(f"See compare(..., {error.setting}=...).")
        raise


def _split_kind(
    split: str | None, holdout: float | None, grouped: bool, timed: bool, has_test: bool, has_splitter: bool
) -> str:
    implied = {"holdout": bool(holdout), "time": timed, "group": grouped, "folds": True}
    kind = split or next(name for name, applies in implied.items() if applies)
    if has_splitter and (has_test or kind not in ("folds", "group")):
        raise InputError("A splitter makes all the splits; leave out test, time and holdout.", setting="cv")
    if (timed and kind != "time") or (grouped and kind == "time") or (has_test and kind != "folds"):
        raise InputError(
            "Those ways of splitting exclude each other; choose one of test, time, or group and holdout."
        )
    return kind


def _prepared(
    experiment: Experiment, inputs: Inputs, splitter: Any
) -> tuple[Experiment, Dataset, Plan | None]:
    """Lets go of each form of the data once the next is made, so that a large file is never held twice."""
    data = experiment.data_to_audit
    table = source_table(data.source, data.reading, inputs.files)
    test = test_table(data, inputs.files)
    frame = inputs.frame
    inputs.files.clear()
    dataset = build_dataset(table, data, test)
    plan = None if splitter is None else plan_from_splitter(splitter, table, dataset, data.group)
    del table, test
    pa.default_memory_pool().release_unused()
    return with_table_layout(experiment, dataset, frame), dataset, plan


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(f"{quoted(value)} cannot be a setting; use a number, a string or a list.")
