"""What ties a dataset's rows together, as the user gave it or as the audit found it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....arrays import Floats, Ints
from ....caching import cached_property
from ....errors import InputError
from ....experiment import Data
from ....folds import Dependence, joined, last_rows
from ....text import counted, quoted
from ...columns.cells.spelling import BLANK
from ...columns.column import Column, Columns
from ..target import Labels
from .keys import group_numbers
from .names import suggests_time
from .near_copies import NearCopies, find_near_copies
from .subjects import Subjects, find_subjects
from .survey import Survey, cell_values
from .time_order import TimeOrder, find_time_order


@dataclass(frozen=True)
class Structure:
    """The arrays have an item for each row. It follows from the table, never from the columns in use."""

    copies: Ints | None = None
    near_copies: Ints | None = None
    groups: Ints | None = None
    grouped_by: tuple[str, ...] = ()
    times: Floats | None = None
    ordered_by: str | None = None  # None: the file's order
    gap: float = 0  # to leave between training rows and test rows
    series: Ints | None = None  # where several run side by side in time
    within_classes: bool = False  # the file's order starts afresh with each class
    found: bool = False  # the groups or times are the audit's, not the user's
    keys: tuple[str, ...] = ()  # columns that the audit found to do nothing but name the groups

    @cached_property
    def dependence(self) -> Dependence:
        units = joined(self.groups, joined(self.copies, self.near_copies))
        return Dependence(units, self.times, self.gap, self.series)

    @property
    def unit_name(self) -> str:
        """What to call the rows that stay together."""
        if self.groups is not None:
            return "subject" if self.found else "group"
        return "row" if self.copies is None and self.near_copies is None else "distinct row"

    def take(self, rows: Ints) -> Structure:
        return self._mapped(lambda units: pd.factorize(units[rows])[0], lambda times: times[rows])

    def extended(self, n_rows: int) -> Structure:
        """With more rows, which stand alone and come last."""

        def longer(values: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([values, values.max() + 1 + np.arange(n_rows)])

        return self._mapped(longer, longer)

    def _mapped(self, of_units: Callable[[Ints], Ints], of_times: Callable[[Floats], Floats]) -> Structure:
        copies, near_copies, groups, series = (
            None if units is None else of_units(units)
            for units in (self.copies, self.near_copies, self.groups, self.series)
        )
        times = None if self.times is None else of_times(self.times)
        return replace(
            self, copies=copies, near_copies=near_copies, groups=groups, series=series, times=times
        )


def find_structure(
    columns: Columns, target: str, labels: Labels, data: Data, copies: Ints | None
) -> Structure:
    """The user's groups or times, or else the audit's. `copies` are the exact ones."""
    structure = Structure(None if "duplicate_rows" in data.undo else copies)
    if data.time:
        return replace(structure, times=_times(columns[data.time], labels.rows), ordered_by=data.time)
    if data.group:
        return replace(structure, groups=_groups(columns[data.group], labels.rows), grouped_by=(data.group,))

    # Exact copies would pass for any other kind of dependence, so one row stands for each.
    distinct = np.arange(len(labels.y)) if copies is None else last_rows(copies)
    standing_for = distinct if copies is None else copies
    survey = Survey(columns, target, labels.rows[distinct], labels.y[distinct])

    # Undoing a finding ends the search, since the same rows would often pass for another kind.
    match _best_account(survey):
        case Subjects(names, is_code) if "repeated_subjects" not in data.undo:
            groups = group_numbers([cell_values(columns[name])[labels.rows] for name in names])
            return replace(
                structure, groups=groups, grouped_by=names, found=True, keys=names if is_code else ()
            )
        case NearCopies(units) if "near_copies" not in data.undo:
            return replace(structure, near_copies=units[standing_for])
        case TimeOrder(column, times, gap, series, within_classes) if "time_order" not in data.undo:
            return replace(
                structure,
                times=times[standing_for],
                ordered_by=column,
                gap=gap,
                series=None if series is None else series[standing_for],
                within_classes=within_classes,
                found=True,
            )
    return structure


def _best_account(survey: Survey) -> Subjects | NearCopies | TimeOrder | None:
    """One kind of dependence often looks like another, so the more particular evidence comes first."""
    subjects = find_subjects(survey)
    if subjects and (subjects.is_code or subjects.contiguous) and not suggests_time(subjects.columns[0]):
        return subjects
    near_copies = find_near_copies(survey)
    if near_copies is None:
        return find_time_order(survey) or subjects
    return subjects if subjects and subjects.complete else near_copies


def _groups(column: Column, rows: Ints) -> Ints:
    categories = column.categories()
    blank = np.array([level == BLANK for level in categories.levels])
    return group_numbers([np.where(blank[categories.codes], np.nan, categories.codes)[rows]])


def _times(column: Column, rows: Ints) -> Floats:
    times = column.days()[rows]
    if missing := int(np.isnan(times).sum()):
        raise InputError(
            f"{quoted(column.name)} has no date or number in {counted(missing, 'row')}, so it cannot give "
            "the time order; fill them in or choose another column.",
            setting="time",
        )
    return times
