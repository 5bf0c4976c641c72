"""Changing one visitor's experiment, and the results that follow from it.

A control proposes a change. The next run takes it up, if its data can be used: see `settling`.
"""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from clflab.core.data.dataset import Dataset, build_dataset
from clflab.core.data.sources import describe_upload, source_table, test_table
from clflab.core.data.table import Table
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.errors import InputError
from clflab.core.experiment import Data, Experiment, Points, Source, Upload, fingerprint
from clflab.core.judging.comparison import Comparison, run_experiment
from clflab.core.text import quoted

from . import choices, history
from .choices import Choices, data_id
from .components.refusals import explained
from .jobs import waiting
from .jobs.queue import QUEUE
from .session import session as session
from .sharing import links


def propose(experiment: Experiment) -> None:
    session().proposed = experiment
    _start_again()


def _start_again() -> None:
    dismiss()
    waiting.visitor().wants.clear()
    waiting.resume()


def refuse(error: InputError) -> None:
    """Say, at the top of the next run, why a change was not made."""
    session().problem = explained(error)


def dismiss() -> None:
    visit = session()
    visit.problem = ""
    visit.remark = ""
    visit.refused = None


def latest() -> Experiment:
    return session().proposed or session().experiment


def change(**changes: Any) -> None:
    try:
        propose(replace(latest(), **changes))
    except InputError as error:
        refuse(error)


def change_protocol(**changes: Any) -> None:
    change(protocol=replace(latest().protocol, **changes))


def change_data(**changes: Any) -> None:
    change(data=replace(latest().data, **changes))


def use_data(data: Data) -> None:
    propose(choices.with_new_data(latest(), data))


def use_source(source: Source) -> None:
    """Other data. If it was open before, the choices made about it come back."""
    visit = session()
    earlier = history.shelved(visit, data_id(source))
    if earlier is None:
        use_data(Data(source))
        return
    experiment, remark = with_file_at_hand(choices.with_earlier_data(latest(), earlier.experiment), source)
    propose(experiment)
    visit.remark = remark


def edit_points(points: Points) -> None:
    """These points become the data, and nothing is reset. A new class's first point is kept too."""
    if links.fits_an_address(points):
        undo = dict.fromkeys((*latest().data.undo, "rare_class"))
        change_data(source=points, undo=tuple(undo))
    else:
        refuse(InputError("These points are too long for a link to hold; give them fewer digits."))


def with_file_at_hand(experiment: Experiment, source: Source) -> tuple[Experiment, str]:
    """Earlier choices for `source`, which may have another name now, and a remark if they cannot all hold."""
    data = replace(experiment.data, source=source)
    if data.test is None or session().holds(data.test):
        return replace(experiment, data=data), ""
    remark = (
        f"The test file {quoted(data.test.name)} is not here any more, so it is not used; choose it again "
        "under Scoring and splits."
    )
    return replace(experiment, data=replace(data, test=None)), remark


def keep_file(name: str, contents: bytes) -> Upload:
    upload = describe_upload(name, contents)
    session().files[upload.sha256] = contents
    return upload


def threshold(key: str) -> Goal | None:
    """How the visitor wants this model's threshold set, for the present data and positive class."""
    return session().thresholds.get(key)


def set_threshold(key: str, goal: Goal) -> None:
    visit = session()
    if goal != threshold(key):
        history.record(visit)
        visit.thresholds = visit.thresholds | {key: goal}
    waiting.resume()


def restore(saved: Choices) -> None:
    """Replace every choice at once, as a link does."""
    visit = session()
    if visit.task:
        history.shelve(visit)
    visit.experiment = saved.experiment
    visit.view = dict(saved.view)
    visit.thresholds = dict(saved.thresholds)
    visit.proposed = None
    visit.task = None
    _start_again()


def undo() -> None:
    visit = session()
    if not visit.history:
        return
    step = visit.history.pop()
    if data_id(step.experiment.data.source) == data_id(visit.experiment.data.source):
        restore(replace(step, view=visit.view))
    else:
        restore(replace(step, view=step.view | visit.open_tabs))


def table(data: Data | None = None) -> Table:
    data = data or session().experiment.data
    files = dict(session().files)
    key = fingerprint("table", data.source, data.reading)
    return waiting.result(
        key, lambda: source_table(data.source, data.reading, files), "table", "Reading the table…"
    )


def dataset(experiment: Experiment | None = None) -> Dataset:
    data = (experiment or session().experiment).data_to_audit
    files = dict(session().files)
    read = table(data)
    return waiting.result(
        fingerprint("dataset", data),
        lambda: build_dataset(read, data, test_table(data, files)),
        "dataset",
        "Checking the columns…",
    )


def comparison(
    experiment: Experiment | None = None, preview: Callable[[Comparison], None] | None = None
) -> Comparison:
    """The sidebar's experiment, or a variant of it. Models already fitted for either are not fitted again."""
    purpose = waiting.PAGE if experiment else "comparison"
    wanted = experiment or session().experiment
    audited = dataset()

    def run() -> Comparison:
        result = run_experiment(wanted, audited, QUEUE.cache)
        assert result.summary  # worked out here, off the page's thread
        return result

    return waiting.result(
        fingerprint("comparison", wanted), run, purpose, "Training and scoring the models…", preview
    )
