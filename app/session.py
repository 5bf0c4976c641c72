"""All of one visit's state. Streamlit's own store holds only this and the widgets' values."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import cast

import streamlit as st

from clflab.core.experiment import Data, Experiment, Reading, Sample, Upload
from clflab.core.judging.comparison import Comparison

from .choices import Choices, Thresholds, View
from .jobs.job import Visitor
from .jobs.visitors import new_visitor

KEY = "session"
FIRST_VISIT = Experiment(Data(Sample("subscribers")))


@dataclass(frozen=True)
class Task:
    """What is being predicted, with every guess resolved. A threshold belongs to one task."""

    data_id: str
    sheet: str | None
    target: str
    positive: str


@dataclass(frozen=True)
class Loan:
    """The share that a visit came from. Its files may be used only while its link lives."""

    token: str
    choices: Choices
    hashes: frozenset[str]


@dataclass(frozen=True)
class MadeLink:
    token: str
    revoke_key: str
    expires: datetime
    file_name: str
    with_data: bool
    page: str


@dataclass
class Scoring:
    """What was brought to the Export page to be scored."""

    table: Upload | None = None
    reading: Reading = field(default_factory=Reading)
    model: Upload | None = None


@dataclass
class Controls:
    """What is on the screen, as far as no link holds it."""

    versions: dict[str, int] = field(default_factory=dict)  # each control's current widget
    labels: dict[str, list[str]] = field(default_factory=dict)  # the options that this widget offers
    sections: dict[str, list[str]] = field(default_factory=dict)  # of each row of tabs that has been drawn
    open_drawers: set[str] = field(default_factory=set)
    save_menus: int = 0  # how many this run has drawn
    adjusted_model: str | None = None
    last_page: str = "compare"  # not counting Export, where links to it are made


@dataclass
class Session:
    experiment: Experiment = FIRST_VISIT
    view: View = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=dict)
    task: Task | None = None
    columns: list[str] = field(default_factory=list)  # the table's, as last read

    proposed: Experiment | None = None  # a change that has yet to prove usable
    refused: Data | None = None  # an upload that could not be used, kept so that it can be put right
    problem: str = ""  # why the last change was refused ...
    remark: str = ""  # ... or what else it had to change
    history: list[Choices] = field(default_factory=list)  # for Undo, the latest last
    shelf: dict[str, Choices] = field(default_factory=dict)  # as each data set was left, the latest last
    pinned: Comparison | None = None

    files: dict[str, bytes] = field(default_factory=dict)  # by SHA-256
    scoring: Scoring = field(default_factory=Scoring)

    arrived: bool = False  # the address has been read
    lesson_query: dict[str, str] = field(default_factory=dict)  # which opened the last lesson
    address: dict[str, str] = field(default_factory=dict)  # the query that was last written
    sealed: bytes = b""  # choices from the address, which only their file opens
    awaiting_file: bool = False
    seal_keys: dict[str, bytes] = field(default_factory=dict)  # by the file's SHA-256
    loan: Loan | None = None
    made_links: list[MadeLink] = field(default_factory=list)

    controls: Controls = field(default_factory=Controls)
    visitor: Visitor = field(default_factory=new_visitor)

    @property
    def choices(self) -> Choices:
        return Choices(self.experiment, dict(self.view), dict(self.thresholds))

    @property
    def open_tabs(self) -> View:
        return {name: value for name, value in self.view.items() if name in self.controls.sections}

    def holds(self, *files: Upload) -> bool:
        return all(file.sha256 in self.files for file in files)


def session() -> Session:
    visit = st.session_state.get(KEY)
    if visit is None:
        visit = st.session_state[KEY] = Session()
    return cast(Session, visit)
