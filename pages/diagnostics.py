"""Diagnostics: where a model goes wrong, where to put its threshold, and whom to act on."""

from functools import partial

import streamlit as st

from clflab.app import state
from clflab.app.components import show, threshold_form, widgets
from clflab.app.diagnostics import acting, groups, mistakes, overview
from clflab.core.wording import results as wording


def render() -> None:
    st.title("Where do the models go wrong?", anchor=False)
    comparison = state.comparison()
    show.note(wording.task(comparison.summary))
    key = threshold_form.model(comparison)
    widgets.sections(
        "diagnostics",
        overview=("ROC and confusion", partial(overview.roc_and_confusion, comparison, key)),
        threshold=("Threshold", partial(acting.threshold, comparison, key)),
        gains=("Whom to act on", partial(acting.ranked_list, comparison, key)),
        calibration=("Calibration", partial(overview.calibration_section, comparison, key)),
        groups=("Weak groups", partial(groups.render, comparison, key)),
        rows=("Mistakes, row by row", partial(mistakes.by_cell, comparison, key)),
        disagreement=("Disagreements", partial(mistakes.between_models, comparison, key)),
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
