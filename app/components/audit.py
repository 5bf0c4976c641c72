"""The audit's notices, each with the click that reverses it."""

from collections.abc import Sequence

import streamlit as st

from clflab.core.data.audit.reversal import reversal
from clflab.core.experiment import Experiment
from clflab.core.notices import ALARMS, Notice

from .. import state
from .markdown import escaped


def render(notices: Sequence[Notice], experiment: Experiment | None) -> None:
    """Without an experiment, as in a shared result, nothing can be changed."""
    if not notices:
        return
    with st.container(gap="xsmall"):
        for position, notice in enumerate(notices):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                _line(notice, experiment, key=f"notice {position} {notice.code}")


def _line(notice: Notice, experiment: Experiment | None, key: str) -> None:
    if notice.code in ALARMS:
        st.warning(escaped(notice.text), icon=":material/warning:")
    else:
        st.markdown(f":gray[:material/info:] {escaped(notice.text)}", width="stretch")
    if experiment and (change := reversal(notice, experiment)):
        label, reversed_experiment = change
        st.button(escaped(label), key=key, on_click=state.propose, args=(reversed_experiment,), size="small")


def restore_button(experiment: Experiment) -> None:
    if experiment.data.undo or experiment.data.types:
        st.button(
            "Restore the audit's own choices",
            on_click=lambda: state.change_data(undo=(), types={}),
            icon=":material/settings_backup_restore:",
            type="tertiary",
        )
