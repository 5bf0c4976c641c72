"""Which rows train and which rows test."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..caching import cached_property
from ..data.audit.dependence.structure import Structure
from ..data.audit.dependence.wording import on_both_sides, overruled_notices, structure_notices, time_name
from ..data.dataset import Dataset
from ..errors import InputError
from ..experiment import Split, SplitKind
from ..folds import TRAINING, UNUSED, Dependence
from ..notices import Notice
from ..text import counted, listed, quoted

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
    dependence: Dependence = field(default_factory=Dependence)  # for inner folds to respect too
    unit_name: str = "row"
    notices: list[Notice] = field(default_factory=list)
    held_out: bool = True  # false only if the test file is the training file
    other_reading: Plan | None = None  # tests on new rows of known subjects, where that is fair too
    given_training: list[Ints] | None = None  # each split's training rows, if the user chose them

    def __len__(self) -> int:
        return len(self.assignments) * self.folds

    @property
    def units(self) -> Ints | None:
        """What errors count, if not rows."""
        return self.dependence.units

    @property
    def in_time_order(self) -> bool:
        return self.dependence.times is not None

    def test_rows(self, number: int) -> Ints:
        repeat, fold = divmod(number, self.folds)
        return np.flatnonzero(self.assignments[repeat] == fold)

    def training_rows(self, number: int) -> Ints:
        if self.given_training is not None:
            return self.given_training[number]
        repeat, fold = divmod(number, self.folds)
        return self.dependence.training_rows(self.assignments[repeat], fold)

    @cached_property
    def key(self) -> str:
        """The same only for the same splits."""
        digest = hashlib.sha256(self.description.encode())
        digest.update(self.assignments.tobytes())
        for rows in self.given_training or ():
            digest.update(hashlib.sha256(rows.tobytes()).digest())
        return digest.hexdigest()


class SplitInEffect(NamedTuple):
    kind: SplitKind
    group: str | None  # the first of the columns that give the groups
    time: str | None


def split_in_effect(dataset: Dataset, split: Split) -> SplitInEffect:
    """How the rows are really split, by the user's choice or the audit's."""
    structure = _structure(dataset, split)
    kind = split.kind
    if kind != "holdout" and structure.times is not None:
        kind = "time"
    elif kind != "holdout" and structure.groups is not None:
        kind = "group"
    return SplitInEffect(kind, next(iter(structure.grouped_by), None), structure.ordered_by)


def split_notices(dataset: Dataset, split: Split) -> list[Notice]:
    """The audit's lines on dependent rows, which say what this split does about them."""
    if dataset.test_rows:
        return _test_file(dataset).notices
    structure = _structure(dataset, split)
    notices = structure_notices(structure)
    groups = dataset.structure.groups
    if groups is not None and structure.groups is None:
        scattered = bool(np.count_nonzero(np.diff(groups)) > groups.max())
        notices += overruled_notices(dataset.structure, "a split in the file's order", scattered, False)
    return notices


def _structure(dataset: Dataset, split: Split) -> Structure:
    """A split in time order that the user asked for wins over what the audit found."""
    structure = dataset.structure
    if split.kind != "time" or (structure.times is not None and not structure.found):
        return structure
    return Structure(structure.copies, structure.near_copies, times=np.arange(len(dataset), dtype=float))


def make_plan(dataset: Dataset, split: Split, seed: int) -> Plan:
    if dataset.test_rows:
        return _test_file(dataset)
    if np.sort(dataset.counts)[-2] < 2:
        raise InputError(
            "A class has only one row, so none can be held out to test on; add rows to compare models."
        )
    structure = _structure(dataset, split)
    if split.kind == "group" and structure.groups is None:
        raise InputError("A split by group needs a group column; choose one.", setting="group")
    if structure.times is None:
        plan = _stratified(dataset.y, structure, split, seed)
    else:
        plan = _in_time_order(dataset.y, structure, split, seed)
    if structure.found and structure.groups is not None:
        by_row = _stratified(dataset.y, Structure(structure.copies), split, seed)
        plan = replace(plan, other_reading=by_row)
    return replace(plan, notices=[*split_notices(dataset, split), *plan.notices])


def _stratified(y: Ints, structure: Structure, split: Split, seed: int) -> Plan:
    random = np.random.default_rng(seed)
    dependence = structure.dependence
    n_units = len(y) if dependence.units is None else int(dependence.units.max()) + 1
    if n_units < 2:
        raise InputError(
            "All rows are in one group, so none can be held out; choose another group column.",
            setting="group",
        )
    notices = []
    if split.kind == "holdout":
        n_folds = 1
        assignments = dependence.assign_holdout(y, split.holdout, random)[None]
        description = f"a stratified holdout of {counted(int((assignments == 0).sum()), 'row')}"
    else:
        n_folds = min(split.folds, int(np.sort(np.bincount(y))[-2]), n_units)
        repeats = split.repeats or (DEFAULT_REPEATS if len(y) < REPEAT_BELOW_ROWS else 1)
        assignments = np.array([dependence.assign(y, n_folds, random) for _ in range(repeats)])
        description = f"stratified {n_folds}-fold cross-validation"
        if repeats > 1:
            description += f", repeated {repeats} times"
        if n_folds < split.folds:
            text = f"There are too few rows or groups for {split.folds} folds, so {n_folds} are used."
            notices.append(Notice("few_folds", text))
    if len(structure.grouped_by) == 1:
        description += f", keeping each {quoted(structure.grouped_by[0])} together"
    elif structure.grouped_by:
        description += f", keeping rows with the same {listed(map(quoted, structure.grouped_by))} together"
    return Plan(assignments, n_folds, description, dependence, structure.unit_name, notices)


def _in_time_order(y: Ints, structure: Structure, split: Split, seed: int) -> Plan:
    random = np.random.default_rng(seed)
    dependence = structure.dependence
    if split.kind == "holdout":
        assigned = dependence.assign_holdout(y, split.holdout, random)
    else:
        assigned = dependence.assign(y, split.folds, random)
    n_folds = int(assigned.max()) + 1
    if not n_folds:
        raise InputError(
            f"All rows have the same {quoted(structure.ordered_by)}; choose another time column.",
            setting="time",
        )
    order = time_name(structure)
    description = f"{counted(n_folds, 'fold')} in time order ({order}), each trained on earlier rows only"
    if split.kind == "holdout":
        description = f"a holdout of the latest {counted(int((assigned == 0).sum()), 'row')} ({order})"
    return Plan(assigned[None], n_folds, description, dependence, structure.unit_name)


def _test_file(dataset: Dataset) -> Plan:
    structure = dataset.structure
    tested = np.arange(len(dataset)) >= dataset.training_rows
    assigned = np.where(tested, 0, TRAINING)
    copies = structure.copies
    shared = np.zeros(len(dataset), np.bool_)
    if copies is not None:
        shared = np.isin(copies, np.intersect1d(copies[tested], copies[~tested]))
    # The test file stays whole, unless that would cost most of the training rows.
    costly = shared[~tested].mean() > MAX_DROPPED_SHARE
    held_out = not (costly and shared[tested].mean() > SAME_FILE_SHARE)
    notices = [
        *structure_notices(Structure(copies)),
        *overruled_notices(
            structure, "the split into two files", on_both_sides(structure.groups, ~tested, tested), False
        ),
    ]
    if not held_out:
        text = "The test file repeats the training file, so these are training scores and prove nothing."
        notices.append(Notice("training_rows", text))
    elif shared.any():
        dropped = shared & (tested == costly)
        assigned[dropped] = UNUSED
        rows = counted(int(dropped.sum()), "test row" if costly else "training row")
        notices.append(Notice("shared_rows", f"Set aside {rows} that the other file holds too."))
    description = f"a separate test file of {counted(int((assigned == 0).sum()), 'row')}"
    return Plan(
        assigned[None],
        folds=1,
        description=description if held_out else "the training rows themselves",
        dependence=structure.dependence,
        unit_name=structure.unit_name,
        notices=notices,
        held_out=held_out,
        given_training=[np.flatnonzero(assigned == TRAINING)],
    )
