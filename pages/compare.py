"""Compare: the verdict, the leaderboard and the boundaries."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clflab.app import navigation, state
from clflab.app.charts import grids, overview
from clflab.app.charts.colours import class_palette
from clflab.app.components import audit, pin, results, show, widgets
from clflab.app.explain import drivers
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers
from clflab.core.boundaries.plane import boundaries, thinned
from clflab.core.diagnostics.tables import pairwise
from clflab.core.evaluation.metrics import METRICS
from clflab.core.judging.comparison import Comparison
from clflab.core.notices import ALARMS
from clflab.core.text import listed

FIRST_PICTURES = 3  # most flat boundaries look alike, and each picture takes the browser a moment


def render() -> None:
    st.title("Which classifier should I use?", anchor=False)
    page = st.container()
    cleared: list[DeltaGenerator] = []

    def preview(early: Comparison) -> None:
        if not cleared:  # or the last result would stay below these rows until the new one is whole
            cleared.append(page.empty())
        results.so_far(early.summary)

    with page:
        comparison = state.comparison(preview=preview)
    with (cleared[0] if cleared else page).container():
        _result(comparison)


def _result(comparison: Comparison) -> None:
    summary = comparison.summary
    results.verdict(summary)
    audit.render([notice for notice in summary.notices if notice.code in ALARMS], comparison.experiment)
    pin.difference(comparison)
    results.leaderboard(summary, beside=partial(pin.button, comparison))
    if actions := [notice for notice in summary.notices if notice.code not in ALARMS]:
        show.heading("What was done to the data")
        audit.render(actions, comparison.experiment)
    audit.restore_button(comparison.experiment)
    pictures = {
        "drivers": ("What drives it", partial(_drivers, comparison)),
        "boundaries": ("Decision boundaries", partial(_boundaries, comparison)),
    }
    if _is_flat(comparison):
        pictures = dict(reversed(pictures.items()))
    details = {
        "folds": ("Scores by fold", partial(results.fold_scores, summary)),
        "pairs": ("Model against model", partial(_pairs, comparison)),
        "tuning": ("Tuning", partial(_tuning, comparison)),
    }
    widgets.sections("compare", **pictures, **details)
    results.glossary(summary)


def _is_flat(comparison: Comparison) -> bool:
    """Whether a picture shows the table as it is, with no projection."""
    return len(comparison.dataset.columns) <= 2


def _drivers(comparison: Comparison) -> None:
    if comparison.fitted_models:
        drivers.summary(comparison)
        st.page_link(
            navigation.page("explain"), label="Explain the model in full", icon=":material/arrow_forward:"
        )
    else:
        show.note("This needs a model with a score, besides the baseline.")


def _boundaries(comparison: Comparison) -> None:
    plane = pickers.plane(pickers.study())
    keys = comparison.fitted_models
    if len(keys) > FIRST_PICTURES:
        if widgets.switch(f"Draw all {len(keys)} models", "all boundaries", _is_flat(comparison)):
            plane = computed(thinned, plane)
        else:
            keys = comparison.contrasting_models(FIRST_PICTURES)
    configs = [comparison.tuned_config(key) for key in keys]
    fitted = computed(boundaries, plane, configs, comparison.experiment.protocol.balanced)
    pictures = []
    for key, boundary in zip(keys, fitted, strict=True):
        if boundary.failure:
            show.note(f"{comparison.names[key]}: {boundary.failure}")
        else:
            pictures.append(overview.boundary_chart(plane, comparison.names[key], boundary))
    show.pictures(
        pictures,
        f"{plane.description} Shading is the predicted class. Each percentage is that picture's accuracy on "
        f"{plane.study.tested_on} rows, where always guessing the commonest class gets "
        f"{plane.study.test.shares.max():.0%}.",
        class_palette(plane.study),
    )


def _pairs(comparison: Comparison) -> None:
    name = METRICS[comparison.metric].name
    negligible = widgets.number_field(
        f"Negligible difference in {name}", "negligible", 0.0, 1.0, 0.01, step=0.005, width=260
    )
    table = computed(pairwise, comparison, negligible)
    if table.empty:
        show.note("This needs two models with a score.")
        return
    show.chart(
        grids.pairwise(table),
        "Each cell shows how far the row's model leads the column's on held-out rows. A model is called "
        "better or worse if the interval of that lead leaves out zero. It is called as good if the whole "
        f"interval lies within {negligible:g} of zero.",
    )


def _tuning(comparison: Comparison) -> None:
    keys = [key for key in comparison.fitted_models if comparison.results[key].chosen]
    if not comparison.experiment.protocol.tune:
        show.note(
            "Tuning picks each model's main setting inside the training folds, so the scores stay honest."
        )
        st.button(
            "Tune the models", on_click=lambda: state.change_protocol(tune=True), icon=":material/tune:"
        )
        return
    show.charts(
        [overview.tuning_chart(comparison, key) for key in keys],
        "Validation scores from inside the training folds. Each fold picks its own best value; no test row "
        "has a say.",
    )
    if fixed := [comparison.names[key] for key in comparison.fitted_models if key not in keys]:
        show.note(f"Not tuned, as they have no main setting or you fixed it: {listed(fixed, 20)}.")


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
