"""What differs between two experiments, one short line for each change."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import asdict

from ..data.builtin.generators import generator_of
from ..data.sources import source_name
from ..evaluation.metrics import METRICS
from ..experiment import Data, Experiment, Generated, Points, Source
from ..settings import Setting
from ..text import listed, quoted
from .settings import model_names, value_in_words

SPLITS = {
    "folds": "cross-validation",
    "holdout": "one holdout",
    "group": "by group",
    "time": "in time order",
}


def changes(before: Experiment, after: Experiment, moved: Collection[str] | None = None) -> list[str]:
    """A caller that itself lists the columns that came or went names them in `moved`."""
    old, new = _choices(before, moved or ()), _choices(after, moved or ())
    return [
        *_source_changes(before.data.source, after.data.source),
        *(_column_changes(before.data, after.data) if moved is None else ()),
        *_audit_changes(before.data, after.data),
        *_value_changes(old, new),
        *_model_changes(before, after),
    ]


def added_and_dropped(before: list[str], after: list[str], added: str, dropped: str) -> Iterator[str]:
    """A line for the items that came and one for those that went, each led by its words."""
    for words, items, others in ((added, after, set(before)), (dropped, before, set(after))):
        if changed := [item for item in items if item not in others]:
            yield f"{words} {listed(changed)}"


def _value_changes(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for label in {**before, **after}:
        if before.get(label) != after.get(label):
            yield f"{label}: from {value_in_words(before.get(label))} to {value_in_words(after.get(label))}"


def _choices(experiment: Experiment, moved: Collection[str]) -> dict[str, object]:
    """The single values of an experiment, by label. None means that the choice is automatic."""
    data, protocol = experiment.data, experiment.protocol
    reading = {name.replace("_", " ").capitalize(): value for name, value in asdict(data.reading).items()}
    return {
        "Test file": quoted(data.test.name) if data.test else "none",
        **reading,
        "Target": data.target and quoted(data.target),
        "Positive class": protocol.positive and quoted(protocol.positive),
        **{f"Type of {quoted(name)}": kind for name, kind in data.types.items() if name not in moved},
        "Split": SPLITS[protocol.split.kind],
        "Group column": data.group and quoted(data.group),
        "Time column": data.time and quoted(data.time),
        "Folds": protocol.split.folds,
        "Repeats": protocol.split.repeats,
        "Share held out": protocol.split.holdout,
        "Seed": protocol.seed,
        "Ranking score": protocol.metric and METRICS[protocol.metric].name,
        "Scaling": protocol.scale,
        "Class weights": protocol.balanced,
        "Tuning": protocol.tune,
        "Calibration": protocol.calibrate,
    }


def _source_changes(before: Source, after: Source) -> Iterator[str]:
    if before == after:
        return
    if source_name(before) != source_name(after):
        yield f"Data: from {quoted(source_name(before))} to {quoted(source_name(after))}"
    elif isinstance(before, Generated) and isinstance(after, Generated):
        yield from _setting_changes(generator_of(after.name).settings, before.params, after.params, "Data")
    elif isinstance(after, Points):
        yield "Edited the points"
    else:
        yield f"Data: another version of {quoted(source_name(after))}"


def _column_changes(before: Data, after: Data) -> Iterator[str]:
    if before.features is not None and after.features is not None:
        old, new = ([quoted(name) for name in names] for names in (before.features, after.features))
        yield from added_and_dropped(old, new, "Now uses", "Leaves out")
    elif before.features != after.features:
        yield f"Columns: {'automatic' if after.features is None else listed(map(quoted, after.features))}"


def _audit_changes(before: Data, after: Data) -> Iterator[str]:
    old, new = ([action.replace("_", " ") for action in data.undo] for data in (before, after))
    yield from added_and_dropped(old, new, "Reversed the audit on", "Restored the audit on")


def _model_changes(before: Experiment, after: Experiment) -> Iterator[str]:
    old_names, new_names = model_names(before), model_names(after)
    old, new = before.configs, after.configs
    kept = [key for key in new if key in old and old[key].id == new[key].id]
    if added := [new_names[key] for key in new if key not in kept]:
        yield f"Added {listed(added)}"
    if removed := [old_names[key] for key in old if key not in kept]:
        yield f"Removed {listed(removed)}"
    for key in kept:
        yield from _setting_changes(new[key].info.settings, old[key].params, new[key].params, new_names[key])


def _setting_changes(
    settings: Mapping[str, Setting], before: Mapping[str, object], after: Mapping[str, object], owner: str
) -> Iterator[str]:
    def labelled(values: Mapping[str, object]) -> dict[str, object]:
        return {f"{owner}, {s.label}": values.get(name, s.default) for name, s in settings.items()}

    return _value_changes(labelled(before), labelled(after))
