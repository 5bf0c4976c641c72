"""Explain: what drives the chosen model, how, and why one row got its score."""

from functools import partial

import streamlit as st

from clflab.app import state
from clflab.app.components import show, threshold_form, widgets
from clflab.app.explain import drivers, one_row, shapes
from clflab.core.explain.sentences import NOT_CAUSES
from clflab.core.explain.tree import is_single_tree
from clflab.core.wording import results as wording


def render() -> None:
    st.title("Why does it predict that?", anchor=False)
    comparison = state.comparison()
    show.note(f"{wording.task(comparison.summary)} {NOT_CAUSES}")
    key = threshold_form.model(comparison)
    sections = {
        "drivers": ("What drives it", partial(drivers.render, comparison, key)),
        "effects": ("How a column acts", partial(shapes.effects_section, comparison, key)),
        "odds": ("Odds ratios", partial(shapes.odds_section, comparison, key)),
        "row": ("Why this row", partial(one_row.render, comparison, key)),
    }
    if is_single_tree(comparison, key):
        sections["tree"] = ("The tree", partial(shapes.tree_section, comparison, key))
    widgets.sections("explain", **sections)


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
