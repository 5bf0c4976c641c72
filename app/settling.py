"""Taking up a proposed change, so that it resets only what it must."""

from clflab.core.data.dataset import Dataset
from clflab.core.data.sources import source_fingerprint
from clflab.core.errors import InputError
from clflab.core.experiment import Experiment, Points, Source, Upload
from clflab.core.text import listed, quoted

from . import choices, history, state
from .choices import Thresholds, data_id
from .jobs import waiting
from .session import Task, session


def settle() -> None:
    """Take up the proposed experiment or, if its data cannot be used, keep the last one and say why."""
    visit = session()
    if proposed := visit.proposed:
        try:
            _take_up(_fitted_to_its_data(proposed))
        except waiting.Paused:
            waiting.resume()
        except InputError as error:
            state.refuse(error)
            source = proposed.data.source
            if isinstance(source, Upload) and source != visit.experiment.data.source:
                visit.refused = proposed.data
        visit.proposed = None
    history.drop_unused_files(visit)
    visit.columns = state.table().names
    visit.task = _task(visit.experiment)


def _task(experiment: Experiment) -> Task:
    data = experiment.data
    audited = state.dataset(experiment)
    positive = audited.classes[audited.class_number(experiment.protocol.positive)]
    return Task(data_id(data.source), data.reading.sheet, audited.target, positive)


def _fitted_to_its_data(experiment: Experiment) -> Experiment:
    """Reading a file another way, or editing data, can take away a column or a class that was chosen."""
    experiment = _following_columns(experiment)
    audited = state.dataset(experiment)
    if experiment.data.types.get(audited.target) == "ignore":
        raise InputError(
            f"{quoted(audited.target)} is the target, so it cannot be ignored; choose another target first.",
            setting="target",
        )
    positive = experiment.protocol.positive
    if positive is not None and positive not in audited.classes:
        session().remark = f"There is no class {quoted(positive)} now, so the rarest is the positive class."
        return choices.with_positive(experiment, None)
    return _keeping_positive_class(experiment, audited)


def _following_columns(experiment: Experiment) -> Experiment:
    visit = session()
    data, before = experiment.data, visit.experiment.data
    names = state.table(data).names
    same_sheet = data.source == before.source and data.reading.sheet == before.reading.sheet
    new_names = {}
    if same_sheet and len(names) == len(visit.columns):
        new_names = dict(zip(visit.columns, names, strict=True))
    new_names |= {name: name for name in names}
    if lost := [quoted(name) for name in choices.named_columns(data) if name not in new_names]:
        visit.remark = f"There is no column {listed(lost)} now, so what was chosen about it is dropped."
    return choices.with_columns_renamed(experiment, new_names)


def _keeping_positive_class(experiment: Experiment, audited: Dataset) -> Experiment:
    """The positive class starts as the rarest, but does not move when another class becomes the rarest."""
    before, after = session().task, _task(experiment)
    if before is None or experiment.protocol.positive is not None:
        return experiment
    same_task = after.target == before.target and (
        after.data_id == before.data_id or _newly_edited(experiment.data.source)
    )
    if same_task and after.positive != before.positive and before.positive in audited.classes:
        return choices.with_positive(experiment, before.positive)
    return experiment


def _newly_edited(source: Source) -> bool:
    """Whether these points were just made from the data on show, and are not ones to come back to."""
    earlier = session().shelf.get(data_id(source))
    return isinstance(source, Points) and not (earlier and earlier.experiment.data.source == source)


def _take_up(experiment: Experiment) -> None:
    visit = session()
    if experiment == visit.experiment:
        return
    task = _task(experiment)
    # Just after an Undo or a link, the present task may not have been worked out yet.
    same_task = bool(visit.thresholds) and task == (visit.task or _task(visit.experiment))
    history.record(visit)
    thresholds = {}
    if same_task:
        thresholds = choices.thresholds_after(visit.thresholds, visit.experiment, experiment)
        if experiment.protocol.calibrate != visit.experiment.protocol.calibrate:
            thresholds = _on_the_same_scale(thresholds, experiment)
    if task.data_id != data_id(visit.experiment.data.source):
        history.shelve(visit)
        if isinstance(visit.experiment.data.source, Upload):
            visit.view = visit.open_tabs  # the rest can name columns and cells, which no address may do
        earlier = visit.shelf.get(task.data_id)
        if earlier and _same_rows(earlier.experiment.data.source, experiment.data.source):
            visit.view |= earlier.view | visit.open_tabs
            thresholds = choices.thresholds_after(earlier.thresholds, earlier.experiment, experiment)
    visit.experiment = experiment
    visit.thresholds = thresholds


def _on_the_same_scale(thresholds: Thresholds, experiment: Experiment) -> Thresholds:
    """Calibration turns some models' scores into probabilities, where a cut-off set by hand means nothing."""
    n_classes = len(state.dataset(experiment).classes)
    return {
        key: goal
        for key, goal in thresholds.items()
        if goal.preset != "manual" or experiment.configs[key].build().probabilistic(n_classes)
    }


def _same_rows(first: Source, second: Source) -> bool:
    return source_fingerprint(first) == source_fingerprint(second)
