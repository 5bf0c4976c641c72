"""All that a visitor chose, and what each kind of change keeps of it."""

from collections.abc import Mapping

from msgspec import field
from msgspec.structs import replace

from clflab.core.diagnostics.thresholds import Goal
from clflab.core.experiment import (
    Data,
    Experiment,
    Frozen,
    Generated,
    Sample,
    Source,
    Split,
    SplitKind,
    Upload,
)

type View = dict[str, str | float | bool]  # the pages' own controls, by name
type Thresholds = dict[str, Goal]  # by model key

SPLITS_BY_COLUMN = ("group", "time")


class Choices(Frozen, frozen=True):
    """What a link holds, and what Undo brings back."""

    experiment: Experiment = field(default_factory=Experiment)
    view: View = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=dict)


def data_id(source: Source) -> str:
    """Tells data sets apart. A generator with other settings, or with a point moved, is the same data set."""
    match source:
        case Upload():
            return f"upload {source.sha256}"
        case Sample():
            return f"sample {source.name}"
        case Generated():
            return f"generated {source.name}"
    return "points"


def uploads(data: Data) -> list[Upload]:
    return [part for part in (data.source, data.test) if isinstance(part, Upload)]


def with_split(
    experiment: Experiment, kind: SplitKind, group: str | None = None, time: str | None = None
) -> Experiment:
    """The kind of split and its column change together, so that no column stays out unseen."""
    protocol = experiment.protocol
    return replace(
        experiment,
        data=replace(experiment.data, group=group, time=time),
        protocol=replace(protocol, split=replace(protocol.split, kind=kind)),
    )


def with_split_of(experiment: Experiment, other: Experiment) -> Experiment:
    return with_split(experiment, other.protocol.split.kind, other.data.group, other.data.time)


def with_positive(experiment: Experiment, positive: str | None) -> Experiment:
    return replace(experiment, protocol=replace(experiment.protocol, positive=positive))


def with_new_data(experiment: Experiment, data: Data) -> Experiment:
    """The same models and scoring, without the choices that only made sense for the last data."""
    kind = experiment.protocol.split.kind
    moved = with_positive(replace(experiment, data=data), None)
    return with_split(moved, Split().kind if kind in SPLITS_BY_COLUMN else kind)


def with_earlier_data(experiment: Experiment, earlier: Experiment) -> Experiment:
    """The same models and scoring, with the data of `earlier` and every choice that was made about it."""
    moved = with_positive(replace(experiment, data=earlier.data), earlier.protocol.positive)
    return with_split_of(moved, earlier)


def with_test_file(experiment: Experiment, test: Upload | None) -> Experiment:
    """A test file takes the place of any other split."""
    return with_split(replace(experiment, data=replace(experiment.data, test=test)), Split().kind)


def with_target(experiment: Experiment, target: str | None) -> Experiment:
    data = experiment.data
    types = {name: kind for name, kind in data.types.items() if (name, kind) != (target, "ignore")}
    return with_positive(replace(experiment, data=replace(data, target=target, types=types)), None)


def named_columns(data: Data) -> list[str]:
    names = [data.target, data.group, data.time, *data.types, *(data.features or ())]
    return [name for name in dict.fromkeys(names) if name is not None]


def with_columns_renamed(experiment: Experiment, new_names: Mapping[str, str]) -> Experiment:
    """Choices about a column follow it to its new name. Those about any other column are dropped."""
    data = experiment.data
    features = tuple(new_names[name] for name in data.features or () if name in new_names)
    data = replace(
        data,
        target=new_names.get(data.target or ""),
        group=new_names.get(data.group or ""),
        time=new_names.get(data.time or ""),
        types={new_names[name]: kind for name, kind in data.types.items() if name in new_names},
        features=features or None,
    )
    return replace(experiment, data=data)


def thresholds_after(thresholds: Thresholds, before: Experiment, after: Experiment) -> Thresholds:
    """Each threshold stays with its model, though removing a model can change the keys of its twins."""
    if list(before.configs) == list(after.configs):
        return {key: goal for key, goal in thresholds.items() if key in after.configs}
    unclaimed = after.configs
    kept = {}
    for key, config in before.configs.items():
        new_key = next((other for other, same in unclaimed.items() if same == config), None)
        if new_key is not None:
            del unclaimed[new_key]
            if key in thresholds:
                kept[new_key] = thresholds[key]
    return kept
