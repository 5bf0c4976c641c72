"""One visitor's experiment, and the results that follow from it."""

from dataclasses import dataclass, field
from typing import Any, cast

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.dataset import Dataset, build_dataset
from clflab.core.data.sources import describe_upload, source_table, test_table
from clflab.core.data.table import Table
from clflab.core.errors import InputError
from clflab.core.evaluation.comparison import Comparison, run_experiment
from clflab.core.experiment import Data, Experiment, Source, Split, Upload, fingerprint

from .jobs import waiting
from .jobs.queue import QUEUE
from .sharing.links import View


@dataclass
class Session:
    experiment: Experiment = field(default_factory=Experiment)
    view: View = field(default_factory=dict)  # the pages' own controls
    files: dict[str, bytes] = field(default_factory=dict)
    proposed: Experiment | None = None  # a change that has yet to prove usable
    refused: Data | None = None  # an upload that could not be read, kept so that it can be put right
    last_upload: Data | None = None
    problem: str = ""
    token: str = ""  # of the share that this visit came from ...
    shared: Source | None = None  # ... and the data that it carried


def session() -> Session:
    return cast(Session, st.session_state.setdefault("session", Session()))


def propose(experiment: Experiment) -> None:
    """Ask for another experiment. It replaces the current one only if its data can be used."""
    session().proposed = experiment
    waiting.visitor().wants.clear()
    waiting.resume()


def dismiss() -> None:
    session().problem, session().refused = "", None


def latest() -> Experiment:
    return session().proposed or session().experiment


def change(**changes: Any) -> None:
    try:
        propose(replace(latest(), **changes))
    except InputError as error:
        session().problem = str(error)


def change_protocol(**changes: Any) -> None:
    change(protocol=replace(latest().protocol, **changes))


def change_data(**changes: Any) -> None:
    change(data=replace(latest().data, **changes))


def use_data(data: Data) -> None:
    """Other data, without the choices that only made sense for the last."""
    protocol = latest().protocol
    split = (
        protocol.split
        if protocol.split.kind in ("folds", "holdout")
        else replace(protocol.split, kind=Split().kind)
    )
    change(data=data, protocol=replace(protocol, positive=None, split=split))


def use_source(source: Source) -> None:
    use_data(Data(source))


def keep_file(name: str, contents: bytes) -> Upload:
    upload = describe_upload(name, contents)
    session().files[upload.sha256] = contents
    return upload


def settle() -> None:
    """Take up the proposed experiment or, if its data cannot be used, keep the last one and say why."""
    own = session()
    if (proposed := own.proposed) is None:
        return
    try:
        dataset(proposed.data).class_number(proposed.protocol.positive)
    except waiting.Paused:
        waiting.resume()
    except InputError as error:
        source = proposed.data.source
        own.problem = str(error)
        own.refused = (
            proposed.data if isinstance(source, Upload) and source != own.experiment.data.source else None
        )
    else:
        own.experiment, own.problem, own.refused = proposed, "", None
        own.last_upload = proposed.data if isinstance(proposed.data.source, Upload) else own.last_upload
    own.proposed = None
    needed = [
        part
        for data in (own.experiment.data, own.refused, own.last_upload)
        if data
        for part in (data.source, data.test)
    ]
    own.files = {part.sha256: own.files[part.sha256] for part in needed if isinstance(part, Upload)}


def table(data: Data | None = None) -> Table:
    data, files = data or session().experiment.data, dict(session().files)
    key = fingerprint("table", data.source, data.reading)
    return waiting.result(
        key, lambda: source_table(data.source, data.reading, files), "table", "Reading the table…"
    )


def dataset(data: Data | None = None) -> Dataset:
    data, files = data or session().experiment.data, dict(session().files)
    read = table(data)
    return waiting.result(
        fingerprint("dataset", data),
        lambda: build_dataset(read, data, test_table(data, files)),
        "dataset",
        "Checking the columns…",
    )


def comparison(experiment: Experiment | None = None, preview: Any = None) -> Comparison:
    """The sidebar's experiment, or a variant of it. Models already fitted for either are not fitted again."""
    purpose = waiting.PAGE if experiment else "comparison"
    wanted, data = experiment or session().experiment, dataset()

    def run() -> Comparison:
        found = run_experiment(wanted, data, QUEUE.cache)
        assert found.summary  # worked out here, off the page's thread
        return found

    return waiting.result(
        fingerprint("comparison", wanted), run, purpose, "Training and scoring the models…", preview
    )
