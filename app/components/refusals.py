"""An InputError on a page, with where to find the control that would mend it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from clflab.core.errors import InputError
from clflab.core.experiment import Reading

from .markdown import escaped

ICON = ":material/block:"

_SCORING = "in the sidebar, under Scoring and splits"
_COLUMNS = "Column types are on the Data page, under Columns"
PLACES = {
    "data": "Data is in the sidebar",
    "target": "Target is in the sidebar",
    "positive": "Positive class is in the sidebar",
    "models": "Models are in the sidebar",
    "params": "Model settings are in the sidebar",
    "features": _COLUMNS,
    "types": _COLUMNS,
    "undo": "The audit's actions can be reversed on the Data page",
    "metric": f"Rank by is {_SCORING}",
    "split": f"Split is {_SCORING}",
    "folds": f"Folds is {_SCORING}",
    "repeats": f"Repeats is {_SCORING}",
    "holdout": f"Share held out is {_SCORING}",
    "group": f"Group column is {_SCORING}",
    "time": f"Time column is {_SCORING}",
    "test": f"Separate test file is {_SCORING}",
    "seed": f"Seed is {_SCORING}",
    "scale": f"Standardise numbers is {_SCORING}",
    "balanced": f"Weight classes equally is {_SCORING}",
    "tune": f"Tune each model is {_SCORING}",
    "calibrate": f"Give every model probabilities is {_SCORING}",
    "threshold": "The threshold is on the Diagnostics page",
} | dict.fromkeys(
    ["reading", *Reading.__struct_fields__],
    "That setting is under “How the file is read”",
)


def explained(error: InputError) -> str:
    place = PLACES.get(error.setting or "")
    return f"{error} {place}." if place else str(error)


@contextmanager
def refusals() -> Iterator[None]:
    """Show why a part of a page cannot be drawn for this data, and carry on with the rest."""
    try:
        yield
    except InputError as error:
        st.warning(escaped(explained(error)), icon=ICON)
