"""The controls that choose one of a walk's updates. The choice is part of the view, so a link carries it."""

import time

import streamlit as st

from clflab.core.lessons.walk import Update, Walk

from ..components import widgets
from ..session import session

UPDATE = "update"
PLAY = "play"
SECONDS_PER_UPDATE = 1.0


def choose_update(walk: Walk) -> Update:
    recorded = walk.steps[1:].tolist()
    update = walk.update(widgets.amount(UPDATE, 1, walk.updates, 1))
    place = recorded.index(update.step)

    def go_to(step: int) -> None:
        widgets.remember(UPDATE, step)

    if len(recorded) > 1:
        widgets.bound(st.select_slider, "Update", f"view {UPDATE}", update.step, go_to, options=recorded)
    st.button("Back", on_click=go_to, args=(recorded[place - 1],), disabled=place == 0, shortcut="Left")
    following = _following(walk, update)
    st.button("Next", on_click=go_to, args=(following,), disabled=following == 1, shortcut="Right")
    widgets.switch("Play", PLAY)
    return update


def _following(walk: Walk, update: Update) -> int:
    """After the last update comes the first."""
    return int(next(iter(walk.steps[walk.steps > update.step]), 1))


def play(walk: Walk, update: Update) -> None:
    """Last on the page: while Play is on, moves to the next update, and turns Play off at the end."""
    if not session().view.get(PLAY):
        return
    time.sleep(SECONDS_PER_UPDATE)
    st.empty()  # Streamlit's chance to stop for a click that came meanwhile
    following = _following(walk, update)
    widgets.remember(UPDATE, following)
    widgets.remember(PLAY, following < walk.updates)
    st.rerun()
