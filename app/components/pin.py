"""Pinning a result, to see what a change does to it."""

import pandas as pd
import streamlit as st

from clflab.core.evaluation.metrics import METRICS
from clflab.core.judging.comparison import Comparison
from clflab.core.judging.runs import RunDifference, compare_runs
from clflab.core.wording.leaderboard import INTERVAL

from ..jobs.waiting import computed
from ..session import session
from . import show, widgets
from .markdown import escaped


def button(comparison: Comparison) -> None:
    if not _is_pinned(comparison):
        st.button(
            "Pin this result",
            on_click=_pin,
            args=(comparison,),
            icon=":material/keep:",
            size="small",
            help="Then change anything, and see whether it helped.",
        )


def _is_pinned(comparison: Comparison) -> bool:
    pinned = session().pinned
    return pinned is not None and pinned.experiment == comparison.experiment


def _pin(comparison: Comparison | None) -> None:
    session().pinned = comparison


def difference(comparison: Comparison) -> None:
    if not (pinned := session().pinned):
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Against the pinned result", anchor=False, width="stretch")
            st.button("Unpin", on_click=_pin, args=(None,), icon=":material/keep_off:", size="small")
        if _is_pinned(comparison):
            st.markdown("This result is pinned. Change anything, and the difference will appear here.")
            return
        moved = computed(compare_runs, pinned, comparison)
        st.markdown(f"**{escaped(moved.text)}**")
        st.markdown("\n".join(f"- {escaped(change)}" for change in moved.changes))
        if len(moved.table):
            widgets.drawer("Each model's difference", lambda: _table(moved))


def _table(moved: RunDifference) -> None:
    table = moved.table
    ends = zip(table["low"], table["high"], strict=True)
    readable = pd.DataFrame(
        {
            "Model": table["model"],
            "Pinned": table["before"],
            "Now": table["after"],
            "Difference": table["difference"],
            INTERVAL: [f"{low:+.3f} to {high:+.3f}" if low <= high else "n/a" for low, high in ends],
            "Finding": table["finding"],
        }
    )
    show.table(readable, {"Pinned": "%.3f", "Now": "%.3f", "Difference": "%+.3f"}, height="content")
    pairing = "paired row by row" if moved.paired else "not paired, since the runs tested different rows"
    show.note(f"{METRICS[moved.metric].name} on held-out rows. The differences are {pairing}.")
