"""One held-out row: finding it, why it got its score, and what another value would change."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ..data.features import Features
from ..diagnostics.decision import positive_values
from ..diagnostics.held_out import Ranking, tested_folds
from ..errors import InputError
from ..evaluation.fitting import Trained
from ..judging.comparison import Comparison
from ..text import quoted
from .contributions import explain_rows
from .folds import fit_of
from .groups import BLANK, written_values

_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")


@dataclass(frozen=True)
class RowExplanation:
    """From the fold's model that was not trained on the row, and for the positive class."""

    name: str  # its identifier, or else its line
    actual: str
    value: float  # its probability, or else its score
    base: float
    table: pd.DataFrame  # `value` and `contribution` by column, the largest first


def row_name(comparison: Comparison, place: int) -> str:
    """What `find_row` knows a tested row by."""
    dataset, row = comparison.dataset, comparison.tested[place]
    identifiers = dataset.features.identifiers
    return str(dataset.lines[row] if identifiers is None else identifiers.iloc[row])


def find_row(comparison: Comparison, wanted: str) -> int:
    """The place among the tested rows of the first with this identifier or, failing that, on this line."""
    dataset, wanted = comparison.dataset, wanted.strip()
    identifiers = dataset.features.identifiers
    matches = np.zeros(len(dataset), bool)
    if identifiers is not None:
        matches = (identifiers.str.strip().str.casefold() == wanted.casefold()).to_numpy(bool)
    # A number that is no row's identifier must not bring up a stranger, so lines then need their word.
    line = wanted.lower().removeprefix("line").strip()
    if not matches.any() and line.isdecimal() and (identifiers is None or line != wanted):
        matches = dataset.lines.astype(str) == line
    if not matches.any():
        known_by = "line" if identifiers is None else quoted(identifiers.name)
        raise InputError(f"No row in use has the {known_by} {quoted(wanted)}; check how it is written.")
    if not matches[comparison.tested].any():
        raise InputError(f"{quoted(wanted)} is a training row that was never held out; choose another.")
    return int(matches[comparison.tested].argmax())


def likeliest_row(comparison: Comparison, key: str) -> int:
    return int(Ranking.of(comparison, key).values.argmax())


def explain_row(comparison: Comparison, key: str, place: int) -> RowExplanation:
    fit, row = _held_out(comparison, key, place)
    *amounts, base = explain_rows(fit.rule, fit.encoder, row, comparison.positive).iloc[0]
    columns = {"value": [written_values(row.values(name))[0] for name in row.names], "contribution": amounts}
    table = pd.DataFrame(columns, pd.Index(row.names, name="column"))
    return RowExplanation(
        name=row_name(comparison, place),
        actual=comparison.dataset.classes[comparison.y[place]],
        value=_value(comparison, fit, row),
        base=float(base),
        table=table.sort_values("contribution", key=np.abs, ascending=False, kind="stable"),
    )


def what_if(comparison: Comparison, key: str, place: int, column: str, value: Any) -> float:
    """The row's probability, or else its score, with one value changed."""
    comparison.dataset.require_used(column)
    fit, row = _held_out(comparison, key, place)
    if isinstance(value, str):
        value = _as_typed(value, row.type_of(column))
    return _value(comparison, fit, row.with_values(column, value))


def _as_typed(text: str, column_type: str) -> object:
    if text == BLANK:
        return None
    try:
        if column_type == "number":
            return float(_THOUSANDS.sub("", text))
        return pd.Timestamp(datetime.fromisoformat(text.strip())) if column_type == "date" else text
    except ValueError:
        example = "1234.5" if column_type == "number" else "2024-12-31"
        raise InputError(f"{quoted(text)} is not a {column_type}; write it like {example}.") from None


def _held_out(comparison: Comparison, key: str, place: int) -> tuple[Trained, Features]:
    fit = fit_of(comparison, key, int(tested_folds(comparison)[place]))
    return fit, comparison.dataset.features.take(comparison.tested[[place]])


def _value(comparison: Comparison, fit: Trained, row: Features) -> float:
    return float(positive_values(fit.scores(row), fit.probabilistic, comparison.positive)[0])
