"""Which rows train and which rows test."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..errors import InputError
from ..experiment import Split
from ..folds import TRAINING, UNUSED, Dependence, joined
from ..folds import _periods as periods
from ..folds import assign_folds as assign_folds
from ..notices import Notice
from ..text import counted, listed, quoted

__all__ = ["Plan", "assign_folds", "make_plan", "periods"]

REPEAT_BELOW_ROWS = 2_000
DEFAULT_REPEATS = 3
SAME_FILE_SHARE = 0.9  # of the test file's rows; with more in the training file, it may be that file
MAX_DROPPED_SHARE = 0.5  # of the training rows


@dataclass(frozen=True)
class Plan:
    """Each repeat gives each row the fold that tests it, or TRAINING, or UNUSED."""

    assignments: Ints  # (repeats, n)
    folds: int
    description: str
    units: Ints | None = None  # what errors count, if not rows
    unit_name: str = "row"
    dependence: Dependence = field(default_factory=Dependence)  # for inner folds to respect too
    notices: list[Notice] = field(default_factory=list)
    held_out: bool = True  # false only if the test file is the training file
    other_reading: "Plan | None" = None  # tests on new rows of known subjects, where that is fair too
    given_training: list[Ints] | None = None  # each split's training rows, if the user chose them
    in_time_order: bool = False

    def __len__(self) -> int:
        return len(self.assignments) * self.folds

    def test_rows(self, number: int) -> Ints:
        repeat, fold = divmod(number, self.folds)
        return np.flatnonzero(self.assignments[repeat] == fold)

    def training_rows(self, number: int) -> Ints:
        if self.given_training is not None:
            return self.given_training[number]
        repeat, fold = divmod(number, self.folds)
        dependence = self.dependence
        if self.in_time_order and dependence.times is None:
            dependence = Dependence(self.units, self.assignments[repeat].astype(float))
        elif dependence.units is None and dependence.times is None:
            dependence = Dependence(self.units)
        return dependence.training_rows(self.assignments[repeat], fold)

    @cached_property
    def overlap(self) -> float:
        """Test rows for each training row, over all splits."""
        tested = int((self.assignments >= 0).sum())
        return tested / max(sum(len(self.training_rows(number)) for number in range(len(self))), 1)

    @cached_property
    def key(self) -> str:
        """The same only for the same splits."""
        digest = hashlib.sha256(self.description.encode())
        digest.update(self.assignments.tobytes())
        for rows in self.given_training or ():
            digest.update(hashlib.sha256(rows.tobytes()).digest())
        return digest.hexdigest()


def make_plan(dataset: Dataset, split: Split, seed: int) -> Plan:
    if dataset.test_rows:
        return _test_file(dataset)
    second_class_rows = int(np.sort(dataset.counts)[-2])
    if second_class_rows < 2:
        raise InputError(
            "A class has only one row, so none can be held out to test on; add rows to compare models."
        )
    random = np.random.default_rng(seed)
    if split.kind == "time":
        return _in_time_order(dataset, split.folds, random)
    if split.kind == "group" and dataset.groups is None:
        raise InputError("A split by group needs a group column; choose one.", setting="group")
    units = joined(dataset.groups, dataset.copies)
    n_units = len(dataset) if units is None else int(units.max()) + 1
    if n_units < 2:
        raise InputError(
            "All rows are in one group, so none can be held out; choose another group column.",
            setting="group",
        )
    dependence = Dependence(units)
    notices = []
    if split.kind == "holdout":
        n_folds = 1
        assignments = dependence.assign_holdout(dataset.y, split.holdout, random)[None]
        description = f"a stratified holdout of {counted(int((assignments == 0).sum()), 'row')}"
    else:
        n_folds = min(split.folds, second_class_rows, n_units)
        repeats = split.repeats or (DEFAULT_REPEATS if len(dataset) < REPEAT_BELOW_ROWS else 1)
        assignments = np.array([dependence.assign(dataset.y, n_folds, random) for _ in range(repeats)])
        description = f"stratified {n_folds}-fold cross-validation"
        if repeats > 1:
            description += f", repeated {repeats} times"
        if n_folds < split.folds:
            text = f"There are too few rows or groups for {split.folds} folds, so {n_folds} are used."
            notices.append(Notice("few_folds", text))
    if dataset.groups is not None:
        description += f", keeping each {listed(map(quoted, dataset.grouped_by))} together"
    return Plan(assignments, n_folds, description, units, _unit_name(dataset), dependence, notices)


def _unit_name(dataset: Dataset) -> str:
    if dataset.groups is not None:
        return "group"
    return "row" if dataset.copies is None else "distinct row"


def _in_time_order(dataset: Dataset, n_folds: int, random: np.random.Generator) -> Plan:
    times = np.arange(len(dataset), dtype=float) if dataset.times is None else dataset.times
    dependence = Dependence(dataset.copies, times)
    assigned = dependence.assign(dataset.y, n_folds, random)
    n_folds = int(assigned.max()) + 1
    if not n_folds:
        raise InputError(
            f"All rows have the same {quoted(dataset.ordered_by)}; choose another time column.",
            setting="time",
        )
    order = "the file's order" if dataset.times is None else quoted(dataset.ordered_by)
    description = f"{counted(n_folds, 'fold')} in time order ({order}), each trained on earlier rows only"
    return Plan(
        assigned[None],
        n_folds,
        description,
        dataset.copies,
        _unit_name(dataset),
        dependence,
        in_time_order=True,
    )


def _test_file(dataset: Dataset) -> Plan:
    tested = np.arange(len(dataset)) >= dataset.training_rows
    assigned = np.where(tested, 0, TRAINING)
    copies = dataset.copies
    shared = np.zeros(len(dataset), np.bool_)
    if copies is not None:
        shared = np.isin(copies, np.intersect1d(copies[tested], copies[~tested]))
    # The test file stays whole, unless that would cost most of the training rows.
    costly = shared[~tested].mean() > MAX_DROPPED_SHARE
    held_out = not (costly and shared[tested].mean() > SAME_FILE_SHARE)
    notices = []
    if not held_out:
        text = "The test file repeats the training file, so these are training scores and prove nothing."
        notices.append(Notice("training_rows", text))
    elif shared.any():
        dropped = shared & (tested == costly)
        assigned[dropped] = UNUSED
        rows = counted(int(dropped.sum()), "test row" if costly else "training row")
        notices.append(Notice("shared_rows", f"Set aside {rows} that the other file holds too."))
    description = f"a separate test file of {counted(int((assigned == 0).sum()), 'row')}"
    if not held_out:
        description = "the training rows themselves"
    dependence = Dependence(copies)
    return Plan(assigned[None], 1, description, copies, _unit_name(dataset), dependence, notices, held_out)
