"""A separate test file, read in the training table's terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..notices import Notice
from ..text import counted, listed, quoted
from .audit.dependence.survey import cell_values, is_numeric
from .audit.target import NO_LABEL, SMALLEST_CLASS
from .columns.cells.spelling import BLANK, match
from .columns.column import Column, Columns
from .features import Features, Schema
from .matching import locate, match_table
from .table import Table

UNKNOWN = -1


@dataclass(frozen=True)
class SeparateTest:
    columns: Columns
    located: dict[str, str]  # the file's name for each training column that it has
    rows: Ints  # those with a known label
    y: Ints
    features: Features
    notices: list[Notice]

    def values_beside(self, training: Column, training_rows: Ints) -> Floats:
        """A column's values in some training rows and then in the test rows, equal where they agree."""
        column = self.columns[self.located[training.name]]
        if is_numeric(training):
            earlier = cell_values(training)
            later = column.numbers if is_numeric(column) else np.full(len(self.columns.table), np.nan)
        else:
            earlier, later = _shared_codes(training, column)
        return np.concatenate([earlier[training_rows], later[self.rows]])


def read_test(test: Table, training: Table, schema: Schema, target: str, classes: list[str]) -> SeparateTest:
    columns = Columns(test, schema.decimal)
    located = locate(test, schema, [*schema.names, target], target)
    if not test.headerless:
        located = {name: theirs for name in training.names if (theirs := test.find(name))} | located
    y, notices = _labels(columns[located[target]], classes)
    rows = np.flatnonzero(y != UNKNOWN)
    matched = match_table(columns, schema, located, rows)
    notices = [
        Notice(notice.code, f"Test file: {notice.text}")
        for notice in [*test.notices, *matched.notices, *notices]
    ]
    return SeparateTest(columns, located, rows, y[rows], matched.features, notices)


def _labels(column: Column, classes: list[str]) -> tuple[Ints, list[Notice]]:
    """Each row's place among `classes`, or UNKNOWN."""
    categories = column.categories(merge=False)
    labels = [level or NO_LABEL for level in categories.levels]
    places = np.array([UNKNOWN if place is None else place for place in match(labels, classes)])
    y = places[categories.codes]
    unknown = np.flatnonzero(places == UNKNOWN)
    sizes = np.bincount(categories.codes, minlength=len(labels))
    if sizes[unknown].sum() > len(y) / 2:
        raise InputError(
            f"The test file's labels ({listed(quoted(labels[level]) for level in unknown)}) are not the "
            f"training file's ({listed(map(quoted, classes))}); write them the same way."
        )
    notices = []
    if len(unknown):
        text = (
            f"Set aside {counted(int(sizes[unknown].sum()), 'row')} with a label that training does not have"
        )
        # A label that few rows hold may be a stray remark, and notices are shared.
        if common := [quoted(labels[level]) for level in unknown if sizes[level] >= SMALLEST_CLASS]:
            text += f", such as {listed(common)}"
        notices.append(Notice("unknown_labels", f"{text}."))
    present = np.unique(y[y != UNKNOWN])
    if len(present) == 1:
        text = (
            f"Every row is {quoted(classes[present[0]])}, so scores that compare classes, such as ROC AUC, "
            "cannot be computed; add rows of the other classes."
        )
        notices.append(Notice("one_test_class", text))
    return y, notices


def _shared_codes(training: Column, test: Column) -> tuple[Floats, Floats]:
    """Codes for two columns of text that are equal where the texts mean the same. A blank is NaN."""
    if training.guess != "category":
        texts = [column.distinct.texts.to_pandas().str.strip() for column in (training, test)]
        joined = pd.concat(texts, ignore_index=True)
        codes = np.where(joined == BLANK, np.nan, pd.factorize(joined)[0])
        return codes[training.codes], codes[len(texts[0]) + test.codes]
    known = training.categories().levels
    categories = test.categories(merge=False)
    places = match(categories.levels, known)
    codes = np.array(
        [len(known) + level if place is None else place for level, place in enumerate(places)], float
    )
    if BLANK in known:
        codes[codes == known.index(BLANK)] = np.nan
    return cell_values(training), codes[categories.codes]
