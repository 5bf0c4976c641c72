"""The audited dataset: features and labels, with what was left out and why."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..experiment import Data, fingerprint
from ..notices import Notice, by_urgency
from ..text import counted, listed, quoted
from .audit.copies import copy_groups
from .audit.leaks import revealing_columns
from .audit.selection import choose_features
from .audit.target import NO_LABEL, guess_target, read_labels
from .columns.column import Column, Columns
from .columns.spelling import BLANK, match
from .features import Features, locate, matched_features
from .table import Table

HEAVY_IMBALANCE = 9  # rows of the commonest class for each row of the rarest
SIGNS = (["-1", "1"], ["-1", "+1"])  # labels that name their own positive class


@dataclass(frozen=True)
class Dataset:
    """The rows of a separate test file, if there is one, come last."""

    key: str  # the same only for the same contents and options
    features: Features
    y: Ints
    classes: list[str]
    target: str
    lines: Ints  # each row's line in its file
    positions: Ints  # each row's position in its table, counting rows that were set aside
    columns: list[str] = field(default_factory=list)  # the features' names in file order
    excluded: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    leak_claim: str = "all but gives the label away"  # follows the names of the leaks in a sentence
    copies: Ints | None = None
    groups: Ints | None = None
    times: Floats | None = None
    grouped_by: tuple[str, ...] = ()  # the columns behind `groups`
    ordered_by: str | None = None  # the column behind `times`
    test_rows: int = 0
    origins: tuple[int, ...] = ()  # if classes were picked out, where each stood among them all; -1: merged

    def __len__(self) -> int:
        return len(self.y)

    @property
    def training_rows(self) -> int:
        return len(self) - self.test_rows

    @property
    def counts(self) -> Ints:
        return np.bincount(self.y[: self.training_rows], minlength=len(self.classes))

    @property
    def cells(self) -> int:
        return int(self.features.numbers.size + self.features.codes.size)

    def class_number(self, label: str | None) -> int:
        """Where `label` is among the classes. None gives +1 of two signs, else the last of the rarest."""
        if label is None and self.classes in SIGNS:
            return 1
        if label is None:
            return len(self.classes) - 1 - int(self.counts[::-1].argmin())
        if (found := match([label], self.classes)[0]) is None:
            raise InputError(
                f"{quoted(self.target)} has no class {quoted(label)}; choose from "
                f"{listed(map(quoted, self.classes))}."
            )
        return found

    def take(self, rows: Ints) -> "Dataset":
        by_row = {
            name: getattr(self, name) for name in ("y", "lines", "positions", "copies", "groups", "times")
        }
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        return replace(
            self,
            features=self.features.take(rows),
            test_rows=int((rows >= self.training_rows).sum()),
            **taken,
        )

    def without(self, names: list[str]) -> "Dataset":
        kept = [name for name in self.columns if name not in names]
        return replace(
            self, key=f"{self.key} without {names}", features=self.features.only(kept), columns=kept
        )


def build_dataset(table: Table, data: Data, test: Table | None = None) -> Dataset:
    if len(table.names) < 2:
        raise InputError(
            "This is not a table: only one column was found; use a file with a target and at least one "
            "other column, or set the delimiter."
        )
    columns = Columns(table)
    key = fingerprint(data)
    data = _with_real_names(data, table)
    target = data.target or guess_target(columns)
    labels = read_labels(columns[target], data)
    if target in (data.group, data.time):
        raise InputError("The target cannot also give the groups or the time order; choose another column.")
    features, excluded, notices = choose_features(columns, labels, data, target)

    leaks = revealing_columns(features, labels.y, len(labels.classes))
    if leaks:
        text = (
            f"{listed(map(quoted, leaks))} all but gives the label away; make sure that it is known "
            "beforehand."
        )
        notices.append(Notice("suspected_leak", text, tuple(leaks)))
    used = set(features.schema.names)
    dataset = Dataset(
        key,
        features,
        labels.y,
        labels.classes,
        target,
        table.lines[labels.rows],
        labels.rows,
        [name for name in table.names if name in used],
        excluded,
        [*table.notices, *labels.notices, *notices],
        leaks,
        groups=_groups(columns[data.group], labels.rows) if data.group else None,
        times=_times(columns[data.time], labels.rows) if data.time else None,
        grouped_by=(data.group,) if data.group else (),
        ordered_by=data.time,
    )
    if test is not None:
        dataset = _with_test_rows(dataset, test)
    copies = None if "duplicate_rows" in data.undo else copy_groups(dataset.features)
    notices = [*dataset.notices, *_copy_notices(copies), *_imbalance_notices(dataset)]
    return replace(dataset, copies=copies, notices=by_urgency(notices))


def _with_real_names(data: Data, table: Table) -> Data:
    def real(name: str | None) -> str | None:
        return None if name is None else table.require(name)

    return Data(
        target=real(data.target),
        features=None if data.features is None else tuple(map(table.require, data.features)),
        types={table.require(name): kind for name, kind in data.types.items()},
        undo=data.undo,
        group=real(data.group),
        time=real(data.time),
    )


def _groups(column: Column, rows: Ints) -> Ints:
    """A row with no group stands alone."""
    found = column.categories()
    blank = np.array([level == BLANK for level in found.levels])[found.codes[rows]]
    return np.asarray(pd.factorize(np.where(blank, -1 - np.arange(len(rows)), found.codes[rows]))[0])


def _times(column: Column, rows: Ints) -> Floats:
    times = column.days()[rows]
    if missing := int(np.isnan(times).sum()):
        raise InputError(
            f"{quoted(column.name)} has no date or number in {counted(missing, 'row')}, so it cannot give "
            "the time order; fill them in or choose another column."
        )
    return times


def _with_test_rows(dataset: Dataset, test: Table) -> Dataset:
    schema = dataset.features.schema
    columns = Columns(test, schema.decimal)
    own = locate(test, schema, [*schema.names, dataset.target], dataset.target)
    found = columns[own[dataset.target]].categories(merge=False)
    places = match([level or NO_LABEL for level in found.levels], dataset.classes)
    y = np.array([-1 if place is None else place for place in places])[found.codes]
    rows = np.flatnonzero(y >= 0)
    unknown = listed(
        quoted(level or NO_LABEL) for level, p in zip(found.levels, places, strict=True) if p is None
    )
    if len(rows) < len(y) / 2:
        raise InputError(
            f"The test file's labels ({unknown}) are not the training file's "
            f"({listed(map(quoted, dataset.classes))}); write them the same way."
        )
    features, notices = matched_features(columns, schema, own, rows)
    if unknown:
        text = (
            f"Set aside {counted(len(y) - len(rows), 'row')} with a label that training does not have: "
            f"{unknown}."
        )
        notices.append(Notice("unknown_labels", text))
    notices = [Notice(n.code, f"Test file: {n.text}") for n in [*test.notices, *notices]]
    both = Features(
        schema,
        np.vstack([dataset.features.numbers, features.numbers]),
        np.vstack([dataset.features.codes, features.codes]),
    )
    return replace(
        dataset,
        features=both,
        y=np.concatenate([dataset.y, y[rows]]),
        test_rows=len(rows),
        groups=None,
        times=None,
        lines=np.concatenate([dataset.lines, test.lines[rows]]),
        positions=np.concatenate([dataset.positions, rows]),
        notices=dataset.notices + notices,
    )


def _copy_notices(copies: Ints | None) -> list[Notice]:
    if copies is None:
        return []
    count = counted(len(copies) - int(copies.max()) - 1, "row repeats", "rows repeat")
    return [Notice("duplicate_rows", f"{count} another row; copies never fall on both sides of a split.")]


def _imbalance_notices(dataset: Dataset) -> list[Notice]:
    counts = dataset.counts
    if counts.max() < HEAVY_IMBALANCE * counts.min():
        return []
    text = (
        f"Only {counts.min() / counts.sum():.1%} of rows are {quoted(dataset.classes[counts.argmin()])}: "
        f"always guessing {quoted(dataset.classes[counts.argmax()])} already has accuracy "
        f"{counts.max() / counts.sum():.3f}."
    )
    return [Notice("imbalance", text)]
