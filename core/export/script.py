"""A short Python script that gives a comparison's numbers again."""

from pprint import pformat
from typing import Any

import msgspec

from ..experiment import (
    EvaluationProtocol,
    Experiment,
    Generated,
    Points,
    Reading,
    Sample,
    Source,
    Split,
    Upload,
)
from ..judging.comparison import Comparison

NEEDS_PACKAGE = "# This needs the clflab package: run `pip install .` in a copy of Classifier Lab."
NEEDS_FILES = "# Run it in the folder that holds the data."
LINE_WIDTH = 200


def script(comparison: Comparison) -> str:
    """Users' text appears only inside Python literals."""
    experiment = comparison.experiment
    keywords = {
        "target": comparison.dataset.target,
        **_data_keywords(experiment),
        **_split_keywords(experiment),
        **_changes(msgspec.structs.replace(experiment.protocol, split=Split()), EvaluationProtocol()),
    }
    imports, source = _source(experiment.data.source)
    lines = [
        NEEDS_PACKAGE,
        *([NEEDS_FILES] if isinstance(experiment.data.source, Upload) else []),
        *imports,
        "",
        "result = compare(",
        f"    {source},",
        *(
            f"    {name}={pformat(value, width=LINE_WIDTH, compact=True)},"
            for name, value in keywords.items()
        ),
        ")",
        "print(result.summary.verdict.text)",
        "print(result.leaderboard.to_string())",
    ]
    return "\n".join(lines) + "\n"


def _data_keywords(experiment: Experiment) -> dict[str, Any]:
    data = experiment.data
    keywords = {
        "models": [config.id for config in experiment.models],
        "params": {key: config.params for key, config in experiment.configs.items() if config.params},
        "features": list(data.features or ()),
        "types": data.types,
        "undo": list(data.undo),
        "reading": _changes(data.reading, Reading()),
    }
    return {name: value for name, value in keywords.items() if value}


def _split_keywords(experiment: Experiment) -> dict[str, Any]:
    """Only the settings that this kind of split uses, since `compare` refuses those of another kind."""
    data, split = experiment.data, experiment.protocol.split
    keywords: dict[str, Any] = {name: column for name in ("group", "time") if (column := getattr(data, name))}
    if split.kind != Split().kind or keywords:
        keywords["split"] = split.kind
    if data.test:
        return keywords | {"test": data.test.name}
    unused = ["kind", "folds", "repeats"] if split.kind == "holdout" else ["kind", "holdout"]
    return keywords | {name: value for name, value in _changes(split, Split()).items() if name not in unused}


def _changes(given: msgspec.Struct, default: msgspec.Struct) -> dict[str, Any]:
    values = msgspec.structs.asdict(given)
    return {name: value for name, value in values.items() if value != getattr(default, name)}


def _source(source: Source) -> tuple[list[str], str]:
    """The imports, and the expression that gives the table."""
    match source:
        case Sample():
            return ["from clflab.core import compare, sample_frame"], f"sample_frame({source.name!r})"
        case Generated():
            call = f"generated_frame({source.name!r}, {source.params!r})"
            return ["from clflab.core import compare, generated_frame"], call
        case Points():
            frame = f"pd.DataFrame({list(source.rows)!r}, columns=['x1', 'x2', 'class'])"
            return ["import pandas as pd", "from clflab.core import compare"], frame
    return ["from clflab.core import compare"], repr(source.name)
