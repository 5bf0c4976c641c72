"""Why one row got its score, and what another value would change."""

from functools import partial

import streamlit as st

from clflab.core.experiment import fingerprint
from clflab.core.explain import sentences
from clflab.core.explain.groups import BLANK
from clflab.core.explain.one_row import (
    RowExplanation,
    explain_row,
    find_row,
    likeliest_row,
    row_name,
    what_if,
)
from clflab.core.judging.comparison import Comparison
from clflab.core.text import quoted

from .. import state
from ..charts.explain import contributions_chart
from ..components import show, widgets
from ..jobs.waiting import computed

MAX_OFFERED_LEVELS = 200


def render(comparison: Comparison, key: str) -> None:
    lead = st.container()
    place = _chosen_row(comparison, key)
    row = computed(explain_row, comparison, key, place)
    with lead:
        show.answer(sentences.why_this_row(comparison, key, row))
    probabilistic = comparison.results[key].probabilistic
    show.chart(
        contributions_chart(row, probabilistic),
        "A held-out row, scored by the fold's model that was not trained on it. From the base, which is an "
        f"ordinary row's, the bars add up exactly to this row's {'log-odds' if probabilistic else 'score'}.",
    )
    show.heading("What if a value were different?")
    _what_if(comparison, key, place, row)


def _chosen_row(comparison: Comparison, key: str) -> int:
    identifiers = comparison.dataset.features.identifiers
    first = likeliest_row(comparison, key)
    wanted = _typed("row", comparison.dataset.key)
    widgets.bound(
        st.text_input,
        "Find a row by its line" if identifiers is None else "Find a row by its identifier",
        "view row",
        wanted,
        partial(_keep, "row", comparison.dataset.key),
        placeholder=row_name(comparison, first),
        help="Left empty, it is the row with the highest score. “line 12” finds a row by its line.",
        width=widgets.CONTROL_WIDTH,
    )
    return find_row(comparison, wanted) if wanted.strip() else first


def _what_if(comparison: Comparison, key: str, place: int, row: RowExplanation) -> None:
    features = comparison.dataset.features
    with widgets.row():
        column = widgets.choice("Change", "change", {name: name for name in row.table.index})
        subject = f"{comparison.dataset.key} {place} {column}"
        typed = _typed("value", subject)
        save = partial(_keep, "value", subject)
        now = str(row.table.loc[column, "value"])
        if features.type_of(column) == "category":
            levels = features.values(column).value_counts().index[:MAX_OFFERED_LEVELS]
            names = {level or BLANK: level or BLANK for level in levels}
            chosen = typed if typed in names else None
            widgets.select(
                "To", "view value", chosen, names, save, placeholder=now, width=widgets.CONTROL_WIDTH
            )
        else:
            widgets.bound(
                st.text_input, "To", "view value", typed, save, placeholder=now, width=widgets.CONTROL_WIDTH
            )
    if typed.strip():
        value = computed(what_if, comparison, key, place, column, typed)
        show.answer(
            f"With {quoted(column)} at {quoted(typed)} and not {quoted(now)}, the row gets "
            f"{sentences.score_in_words(comparison, key, value)}, where it had "
            f"{sentences.score_in_words(comparison, key, row.value)}."
        )


def _typed(name: str, subject: str) -> str:
    """What the visitor typed, unless that was for other data, another row or another column."""
    view = state.session().view
    return str(view.get(name, "")) if view.get(f"{name} for") == fingerprint(subject)[:8] else ""


def _keep(name: str, subject: str, text: str | None) -> None:
    widgets.remember(f"{name} for", fingerprint(subject)[:8])
    widgets.remember(name, text or "")
