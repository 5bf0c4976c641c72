"""The audited dataset: features and labels, with what was left out and why."""

from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..experiment import Data, fingerprint
from ..notices import Notice, by_urgency
from ..text import listed, quoted
from .audit.copies import copy_groups
from .audit.dependence.keys import group_numbers
from .audit.dependence.structure import Structure, find_structure
from .audit.dependence.survey import cell_values
from .audit.imbalance import imbalance_notices
from .audit.leaks import find_leaks
from .audit.selection import choose_features
from .audit.target import guess_target, read_labels
from .columns.cells.spelling import match
from .columns.column import Columns
from .features import Features
from .left_out import LeftOut
from .separate_test import SeparateTest, read_test
from .table import Table, naming_other_sheets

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
    columns: list[str]  # the features' names in file order
    excluded: dict[str, str]  # the reason for each other column
    left_out: LeftOut
    structure: Structure
    notices: list[Notice]  # those on `structure` depend on the split, and are the plan's
    leaks: list[str] = field(default_factory=list)
    leak_claim: str = ""  # follows the names of the leaks in a sentence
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
        return self.features.size

    def class_number(self, label: str | None) -> int:
        """Where `label` is among the classes. None gives +1 of two signs, else the last of the rarest."""
        if label is None and self.classes in SIGNS:
            return 1
        if label is None:
            return len(self.classes) - 1 - int(self.counts[::-1].argmin())
        if (place := match([label], self.classes)[0]) is None:
            raise InputError(
                f"{quoted(self.target)} has no class {quoted(label)}; choose from "
                f"{listed(map(quoted, self.classes))}.",
                setting="positive",
            )
        return place

    def column(self, name: str) -> pd.Series:
        """Any column but the target, used or not, in its own units."""
        if name in self.columns:
            return self.features.values(name)
        in_test_file = np.arange(len(self)) >= self.training_rows
        positions = np.where(in_test_file, self.positions + len(self.left_out.training), self.positions)
        return self.left_out.values(name).iloc[positions].reset_index(drop=True)

    def require_used(self, column: str) -> None:
        if column not in self.columns:
            choices = listed(map(quoted, self.columns), 15)
            raise InputError(f"The models use no column {quoted(column)}; choose from {choices}.")

    def take(self, rows: Ints) -> Dataset:
        return replace(
            self,
            features=self.features.take(rows),
            y=self.y[rows],
            lines=self.lines[rows],
            positions=self.positions[rows],
            structure=self.structure.take(rows),
            test_rows=int((rows >= self.training_rows).sum()),
        )

    def without(self, names: list[str]) -> Dataset:
        kept = [name for name in self.columns if name not in names]
        key = f"{self.key} without {names}"
        return replace(self, key=key, features=self.features.only(kept), columns=kept)


def build_dataset(table: Table, data: Data, test: Table | None = None) -> Dataset:
    with naming_other_sheets(table.reading.sheet, table.sheets):
        return _audited(table, data, test)


def _audited(table: Table, data: Data, test: Table | None) -> Dataset:
    if len(table.names) < 2:
        raise InputError(
            "This is not a table: only one column was found; use a file with a target and at least one "
            "other column, or set the delimiter.",
            setting="delimiter" if table.format == "text" else None,
        )
    key = fingerprint(data)
    if test is not None:  # the test file is the split
        data = msgspec.structs.replace(data, group=None, time=None)
    data = _with_real_names(data, table)
    columns = Columns(table)
    columns.parse(table.names)
    target = data.target or guess_target(columns)
    labels = read_labels(columns[target], data)
    if target in (data.group, data.time):
        raise InputError(
            "The target cannot also give the groups or the time order; choose another column.",
            setting="group" if target == data.group else "time",
        )
    others = [column for name, column in columns.by_name.items() if name != target]
    copies = copy_groups(others, lambda column: cell_values(column)[labels.rows], labels.y)
    structure = find_structure(columns, target, labels, data, copies)
    features, excluded, feature_notices = choose_features(columns, labels, data, target, structure.keys)
    leaks = find_leaks(features, labels.y, labels.classes, structure.dependence)
    notices = [
        *table.notices,
        *labels.notices,
        *_ignored_target_notices(target, data),
        *feature_notices,
        *leaks.notices,
        *imbalance_notices(np.bincount(labels.y), labels.classes),
    ]
    used = set(features.names)
    dataset = Dataset(
        key=key,
        features=features,
        y=labels.y,
        classes=labels.classes,
        target=target,
        lines=table.lines[labels.rows],
        positions=labels.rows,
        columns=[name for name in table.names if name in used],
        excluded=excluded,
        left_out=LeftOut.of(table, excluded),
        structure=structure,
        notices=by_urgency(notices),
        leaks=leaks.columns,
        leak_claim=leaks.claim,
    )
    if test is None:
        return dataset
    separate = read_test(test, table, features.summarised().schema, target, labels.classes)
    return _with_test_rows(dataset, columns, separate, "duplicate_rows" not in data.undo)


def _with_real_names(data: Data, table: Table) -> Data:
    def real(name: str | None) -> str | None:
        return None if name is None else table.require(name)

    return msgspec.structs.replace(
        data,
        target=real(data.target),
        features=None if data.features is None else tuple(map(table.require, data.features)),
        types={table.require(name): choice for name, choice in data.types.items()},
        group=real(data.group),
        time=real(data.time),
    )


def _ignored_target_notices(target: str, data: Data) -> list[Notice]:
    if data.types.get(target) != "ignore":
        return []
    text = f"{quoted(target)} is still the target: the type “ignore” only keeps a column out of the features."
    return [Notice("ignored_target", text, (target,))]


def _with_test_rows(dataset: Dataset, columns: Columns, test: SeparateTest, find_copies: bool) -> Dataset:
    y = np.concatenate([dataset.y, test.y])
    shared = [columns[name] for name in columns.by_name if name in test.located and name != dataset.target]
    structure = dataset.structure.extended(len(test.y))
    if find_copies:
        copies = copy_groups(shared, lambda column: test.values_beside(column, dataset.positions), y)
        structure = replace(structure, copies=copies)
    if structure.grouped_by and all(name in test.located for name in structure.grouped_by):
        keys = [test.values_beside(columns[name], dataset.positions) for name in structure.grouped_by]
        structure = replace(structure, groups=group_numbers(keys))
    return replace(
        dataset,
        features=dataset.features.followed_by(test.features),
        y=y,
        lines=np.concatenate([dataset.lines, test.columns.table.lines[test.rows]]),
        positions=np.concatenate([dataset.positions, test.rows]),
        left_out=dataset.left_out.with_test(test.columns.table, test.located),
        structure=structure,
        notices=by_urgency([*dataset.notices, *test.notices]),
        test_rows=len(test.y),
    )
