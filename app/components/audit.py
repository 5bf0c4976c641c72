"""The audit's notices, each with the click that reverses it."""

from collections.abc import Sequence

import streamlit as st
from msgspec.structs import replace

from clflab.core.data.audit.reversal import reversal
from clflab.core.experiment import Experiment
from clflab.core.notices import ALARMS, Notice

from .. import state
from .markdown import escaped


def render(notices: Sequence[Notice], experiment: Experiment | None) -> None:
    """Without an experiment, as in a shared result, nothing can be changed."""
    for position, notice in enumerate(notices):
        with st.container(horizontal=True, vertical_alignment="center"):
            if notice.code in ALARMS:
                st.warning(escaped(notice.text), icon=":material/warning:")
            else:
                st.markdown(f":gray[:material/info:] {escaped(notice.text)}", width="stretch")
            if experiment and (change := reversal(notice, experiment)):
                st.button(
                    change[0],
                    key=f"notice {position} {notice.code}",
                    on_click=state.propose,
                    args=(change[1],),
                )
    if experiment and (experiment.data.undo or experiment.data.types):
        restored = replace(experiment, data=replace(experiment.data, undo=(), types={}))
        st.button(
            "Restore the audit's own choices",
            on_click=state.propose,
            args=(restored,),
            icon=":material/undo:",
            type="tertiary",
        )
