"""Which rows train and which rows test."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..errors import InputError
from ..experiment import Split
from ..notices import Notice
from ..text import counted, quoted

REPEAT_BELOW_ROWS, DEFAULT_REPEATS = 2_000, 3
TRAINING, UNUSED = -1, -2


@dataclass(frozen=True)
class Plan:
    """Each repeat gives each row the fold that tests it, or TRAINING, or UNUSED."""

    assignments: Ints  # (repeats, n)
    folds: int
    description: str
    units: Ints | None = None  # rows that must stay on one side
    in_time_order: bool = False
    notices: list[Notice] = field(default_factory=list)
    held_out: bool = True  # false only if the test file is the training file

    def __len__(self) -> int:
        return len(self.assignments) * self.folds

    def test_rows(self, number: int) -> Ints:
        return np.flatnonzero(self.assignments[number // self.folds] == number % self.folds)

    def training_rows(self, number: int) -> Ints:
        assigned, fold = self.assignments[number // self.folds], number % self.folds
        training = (assigned < fold if self.in_time_order else assigned != fold) & (assigned != UNUSED)
        if self.in_time_order and self.units is not None:
            training &= ~np.isin(self.units, self.units[assigned == fold])
        return np.flatnonzero(training)


def assign_folds(y: Ints, units: Ints | None, n_folds: int, random: np.random.Generator) -> Ints:
    """A hand for each row, such that every hand has its share of each class and no unit is split."""
    if units is None:
        order = random.permutation(len(y))
        order = order[np.argsort(y[order].astype(np.uint16), kind="stable")]
        assigned = np.empty(len(y), np.int16)
        assigned[order] = np.arange(len(y)) % n_folds
        return assigned

    units = np.unique(units, return_inverse=True)[1]
    sizes, classes = np.bincount(units), int(y.max()) + 1
    totals = np.maximum(np.bincount(y), 1)
    # A unit counts for its rarest class. Small units are dealt like rows; the largest are placed one by one.
    rarest = np.empty(len(sizes), np.int64)
    by_rarity = np.argsort(-totals[y], kind="stable")
    rarest[units[by_rarity]] = y[by_rarity]
    order = random.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    large = order[: min(2_000, int((sizes > len(y) / (200 * n_folds)).sum()))]
    small = order[len(large) :]
    fold_of = np.empty(len(sizes), np.int16)
    fold_of[small[np.argsort(rarest[small], kind="stable")]] = np.arange(len(small)) % n_folds
    place = np.full(len(sizes), len(large))
    place[large] = np.arange(len(large))
    shares = (
        np.bincount(place[units] * classes + y, minlength=(len(large) + 1) * classes).reshape(-1, classes)
        / totals
    )
    held = np.zeros((n_folds, classes))
    for unit, share in zip(large, shares, strict=False):
        fold_of[unit] = fold = (held @ share + 1e-9 * held.sum(axis=1)).argmin()
        held[fold] += share
    return fold_of[units]


def make_plan(dataset: Dataset, split: Split, seed: int) -> Plan:
    if dataset.test_rows:
        return _test_file(dataset)
    if np.sort(dataset.counts)[-2] < 2:
        raise InputError(
            "A class has only one row, so none can be held out to test on; add rows to compare models."
        )
    random = np.random.default_rng(seed)
    if split.kind == "time":
        return _in_time_order(dataset, split.folds)
    units = _joined(dataset.groups, dataset.copies)
    if split.kind == "group" and dataset.groups is None:
        raise InputError("A split by group needs a group column; choose one.")
    unit_count = len(dataset) if units is None else int(units.max()) + 1
    if unit_count < 2:
        raise InputError("All rows are in one group, so none can be held out; choose another group column.")
    kept = f", keeping each {quoted(dataset.ordered_by)} together" if dataset.groups is not None else ""
    if split.kind == "holdout":
        tested = holdout(dataset.y, units, split.holdout, random)
        description = f"a stratified holdout of {counted(int(tested.sum()), 'row')}{kept}"
        return Plan(np.where(tested, 0, TRAINING)[None], 1, description, units)

    folds = min(split.folds, int(np.sort(dataset.counts)[-2]), unit_count)
    repeats = split.repeats or (DEFAULT_REPEATS if len(dataset) < REPEAT_BELOW_ROWS else 1)
    description = (
        f"stratified {folds}-fold cross-validation{f', repeated {repeats} times' * (repeats > 1)}{kept}"
    )
    notices = [
        Notice("few_folds", f"There are too few rows or groups for {split.folds} folds, so {folds} are used.")
    ]
    assignments = np.array([assign_folds(dataset.y, units, folds, random) for _ in range(repeats)])
    return Plan(assignments, folds, description, units, notices=notices if folds < split.folds else [])


def holdout(y: Ints, units: Ints | None, share: float, random: np.random.Generator) -> np.ndarray:
    """Whether each row is held out."""
    n_folds = min(100, len(y) if units is None else len(np.unique(units)))
    count = min(max(round(share * n_folds), 1), n_folds - 1)
    # Evenly spread hands, so that a class of a few rows lands on both sides.
    chosen = np.diff(np.floor(np.arange(n_folds + 1) * count / n_folds + 0.5)) > 0
    return np.asarray(chosen[assign_folds(y, units, n_folds, random)])


def _joined(groups: Ints | None, copies: Ints | None) -> Ints | None:
    """Units that keep both groups and copies whole."""
    if groups is None or copies is None:
        return copies if groups is None else groups
    from scipy.sparse import coo_array, csgraph

    size = int(groups.max() + copies.max()) + 2
    links = coo_array((np.ones(len(groups)), (groups, copies + groups.max() + 1)), (size, size))
    return np.unique(csgraph.connected_components(links, directed=False)[1][groups], return_inverse=True)[1]


def periods(times: Floats, count: int) -> Ints:
    """Number the rows from TRAINING up in `count + 1` spells of time. Equal times are never parted."""
    starts = np.sort(times)[np.arange(1, count + 1) * len(times) // (count + 1)]
    spells = np.searchsorted(np.unique(starts), times, side="right")
    return np.unique(spells, return_inverse=True)[1] - 1


def _in_time_order(dataset: Dataset, folds: int) -> Plan:
    assigned = periods(
        np.arange(len(dataset), dtype=float) if dataset.times is None else dataset.times, folds
    )
    if assigned.max() < 0:
        raise InputError(f"All rows have the same {quoted(dataset.ordered_by)}; choose another time column.")
    order = "the file's order" if dataset.times is None else quoted(dataset.ordered_by)
    description = (
        f"{counted(int(assigned.max()) + 1, 'fold')} in time order ({order}), each trained on earlier rows "
        "only"
    )
    return Plan(assigned[None], int(assigned.max()) + 1, description, dataset.copies, in_time_order=True)


def _test_file(dataset: Dataset) -> Plan:
    tested = np.arange(len(dataset)) >= dataset.training_rows
    assigned, copies = np.where(tested, 0, TRAINING), dataset.copies
    notices = []
    if copies is not None:
        shared = np.isin(copies, np.intersect1d(copies[tested], copies[~tested]))
        if shared[tested].mean() > 0.9 and shared[~tested].mean() > 0.5:
            text = "The test file repeats the training file, so these are training scores and prove nothing."
            description = "the training rows themselves"
            return Plan(
                assigned[None],
                1,
                description,
                copies,
                notices=[Notice("training_rows", text)],
                held_out=False,
            )
        # The test file stays whole, unless that would cost most of the training rows.
        dropped, side = (
            (shared & ~tested, "training") if shared[~tested].mean() <= 0.5 else (shared & tested, "test")
        )
        assigned[dropped] = UNUSED
        if dropped.any():
            text = f"Set aside {counted(int(dropped.sum()), side + ' row')} that the other file holds too."
            notices.append(Notice("shared_rows", text))
    description = f"a separate test file of {counted(int((assigned == 0).sum()), 'row')}"
    return Plan(assigned[None], 1, description, copies, notices=notices)
