"""The column to predict: guessing it, checking it, and setting aside rows that cannot be used."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import InputError
from ...experiment import Data
from ...limits import enforce
from ...notices import Notice
from ...text import counted, listed, quoted
from ..columns.cells.distinct import Categories
from ..columns.cells.raw import FEW_LEVELS
from ..columns.cells.spelling import BLANK
from ..columns.column import Column, Columns

SMALLEST_CLASS = 5
NO_LABEL = "(no label)"
SHOWN_MERGES = 6
NOT_CLASSES = {"identifier": "identifiers", "text": "free text", "date": "dates"}
_USUAL_NAMES = [
    re.compile(r"target|labels?|class(es)?|y|标签|类别", re.IGNORECASE),
    re.compile(
        r"(is|has)?[\W_]?(outcome|churn(ed)?|survived|diagnosis|species|default|fraud|exited|attrition|spam)"
        r"|(target|label|class)[\W_].*|.*[\W_](target|label)",
        re.IGNORECASE,
    ),
]


@dataclass(frozen=True)
class Labels:
    rows: Ints  # the table's rows that are kept
    y: Ints
    classes: list[str]
    notices: list[Notice]


def guess_target(columns: Columns) -> str:
    """By its name; else the last or first column, whichever looks more like classes; else any that does."""
    every = list(columns.by_name.values())
    for pattern in _USUAL_NAMES:
        for column in reversed(every):
            # A plainly named target with one class is refused as that, rather than passed over.
            plain = pattern is _USUAL_NAMES[0] and len(column.name) > 1
            if pattern.fullmatch(column.name) and (_levels(column) or (plain and column.guess == "constant")):
                return column.name
    last, first = every[-1], every[0]
    if (levels := _levels(last)) and (not last.numeric or levels <= 10 or not _levels(first)):
        return last.name
    if _levels(first):
        return first.name
    candidates = {column.name: levels for column in reversed(every[-200:]) if (levels := _levels(column))}
    return min(candidates, key=candidates.__getitem__, default=last.name)


def _levels(column: Column) -> int:
    """How many classes the column would give; 0 if it is no plausible target."""
    if column.guess not in ("number", "category"):
        return 0
    if not column.numeric:
        return len(column.categories().levels)
    values = pd.Series(column.numbers).dropna()
    return 0 if _is_quantity(values) or values.between(1900, 2100).all() else values.nunique()


def _is_quantity(values: pd.Series[float]) -> bool:
    counts = values.value_counts()
    if len(counts) > max(len(values) / 2, 2):
        return True
    if (counts.index.to_numpy() % 1).any():
        return len(counts) > 12
    # Many whole numbers are class codes only if they count up without gaps and are similarly common.
    gapless = (
        len(counts) > 0 and np.ptp(counts.index.to_numpy()) + 1 == len(counts) and counts.index.min() <= 1
    )
    return len(counts) > FEW_LEVELS and not (gapless and counts.max() <= 8 * counts.min())


def read_labels(column: Column, data: Data) -> Labels:
    name = quoted(column.name)
    if data.types.get(column.name) != "category":
        _check_holds_classes(column)
    categories = column.categories(merge="merged_labels" not in data.undo)
    counts = np.bincount(categories.codes, minlength=len(categories.levels))
    usable = np.ones(len(counts), np.bool_)
    notices = []
    if categories.merged:
        notices.append(Notice("merged_labels", f"In {name}, read {_merges(column, categories, counts)}."))
    if BLANK in categories.levels and "missing_target" not in data.undo:
        blank = categories.levels.index(BLANK)
        usable[blank] = False
        text = f"Set aside {counted(counts[blank], 'row')} with no label in {name}."
        notices.append(Notice("missing_target", text))
    rare = usable & (counts < SMALLEST_CLASS)
    if rare.any() and (usable & ~rare).sum() >= 2 and "rare_class" not in data.undo:
        usable &= ~rare
        # A rare label may be a remark about one person, so its line stands in for it.
        lines = column.lines[rare[categories.codes]].tolist()
        text = (
            f"Set aside {counted(len(lines), 'row')} of {counted(int(rare.sum()), 'class', 'classes')} too "
            f"rare to split, with under {SMALLEST_CLASS} rows: line {listed(lines)}."
        )
        notices.append(Notice("rare_class", text))

    classes = [level or NO_LABEL for level, kept in zip(categories.levels, usable, strict=True) if kept]
    if len(classes) < 2:
        only = f"only one class, {quoted(classes[0])}" if classes else "no class in any row"
        raise InputError(f"{name} has {only}; choose a target with at least two.", setting="target")
    enforce("classes", len(classes), f"{name} has", "choose another target")
    rows = np.flatnonzero(usable[categories.codes])
    return Labels(rows, (np.cumsum(usable) - 1)[categories.codes[rows]], classes, notices)


def _check_holds_classes(column: Column) -> None:
    name = quoted(column.name)
    if column.numeric and not column.declared_category and _is_quantity(pd.Series(column.numbers).dropna()):
        raise InputError(
            f"{name} is a quantity, not a set of classes; choose another target, group it into classes, "
            "or set its type to category if its numbers are class codes."
        )
    if not column.numeric and column.guess in NOT_CLASSES:
        raise InputError(f"{name} holds {NOT_CLASSES[column.guess]}, not classes; choose another target.")


def _merges(column: Column, categories: Categories, counts: Ints) -> str:
    """Only labels and spellings that many rows hold are quoted."""
    spelled = dict(zip(column.distinct.texts.to_pylist(), column.distinct.counts.tolist(), strict=True))
    rows = dict(zip(categories.levels, counts.tolist(), strict=True))
    merges = []
    for label, others in categories.merged.items():
        if rows[label] >= SMALLEST_CLASS:
            common = [quoted(other) for other in others if spelled[other] >= SMALLEST_CLASS]
            if len(common) < len(others):
                common.append(counted(len(others) - len(common), "rare spelling"))
            merges.append(f"{listed(common)} as {quoted(label)}")
    return "; ".join(merges[:SHOWN_MERGES]) or "different spellings of a rare label as one"
