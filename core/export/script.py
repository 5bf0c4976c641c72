"""A short Python script that gives a comparison's numbers again."""

from pprint import pformat
from typing import Any

import msgspec

from ..evaluation.comparison import Comparison
from ..experiment import EvaluationProtocol, Generated, Points, Sample, Source, Split


def script(comparison: Comparison) -> str:
    """Users' text appears only inside Python literals."""
    experiment = comparison.experiment
    data, protocol, split = experiment.data, experiment.protocol, experiment.protocol.split
    keywords: dict[str, Any] = {
        "target": comparison.dataset.target,
        "models": [config.id for config in experiment.models],
        "params": {key: config.params for key, config in experiment.configs.items() if config.params},
        "features": list(data.features or ()),
        "test": data.test.name if data.test else None,
        "types": data.types,
        "undo": list(data.undo),
        "group": data.group,
        "time": data.time,
    }
    keywords = {name: value for name, value in keywords.items() if value}
    if reading := _changes(data.reading, type(data.reading)()):
        keywords["reading"] = reading
    splitting = _changes(split, Split())
    if split.kind != "holdout":
        splitting.pop("holdout", None)
    if (kind := splitting.pop("kind", None)) and not data.test:
        splitting["split"] = kind
    keywords |= {
        name: value for name, value in _changes(protocol, EvaluationProtocol()).items() if name != "split"
    } | splitting

    imports, source = _source(data.source)
    arguments = "".join(
        f"    {name}={pformat(value, width=200, compact=True)},\n" for name, value in keywords.items()
    )
    return (
        f"from clflab.core import compare\n{imports}\n"
        f"result = compare(\n    {source},\n{arguments})\n"
        "print(result.summary.verdict.text)\nprint(result.leaderboard.to_string())\n"
    )


def _changes(given: msgspec.Struct, default: msgspec.Struct) -> dict[str, Any]:
    return {
        name: value
        for name, value in msgspec.structs.asdict(given).items()
        if value != getattr(default, name)
    }


def _source(source: Source) -> tuple[str, str]:
    match source:
        case Sample():
            return "from clflab.core import sample_frame\n", f"sample_frame({source.name!r})"
        case Generated():
            return (
                "from clflab.core import generated_frame\n",
                f"generated_frame({source.name!r}, {source.params!r})",
            )
        case Points():
            return (
                "import pandas as pd\n",
                f"pd.DataFrame({list(source.rows)!r}, columns=['x1', 'x2', 'class'])",
            )
    return "", repr(source.name)
