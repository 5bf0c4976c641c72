"""A generated scenario, drawn many times, against the Bayes error."""

import streamlit as st

from clflab.core.experiment import Generated
from clflab.core.lessons.scenarios import SCENARIOS, Scenario, bayes_picture, simulate

from .. import state
from ..charts import planes, scores
from ..charts.colours import KINDS, palette
from ..components import show
from ..components.widgets import choice, row, slider
from ..jobs.waiting import computed

OWN = "The sidebar's generator"


def render() -> None:
    experiment, scenarios = state.session().experiment, dict(SCENARIOS)
    if isinstance(source := experiment.data.source, Generated):
        scenarios[OWN] = Scenario("", source.name, source.params)
    with row():
        scenario = scenarios[choice("Scenario", "scenario", {name: name for name in scenarios})]
        repetitions = slider("Draws", "draws", 20, 300, 100, step=20)
    found = computed(simulate, scenario, repetitions, experiment.protocol.seed)
    st.markdown(f"{scenario.claim} {found.sentence}")
    plane, best = computed(bayes_picture, scenario)
    show.charts(
        [
            scores.boxes(found.boxes(), found.bayes, KINDS),
            planes.picture(
                plane,
                planes.regions(best, palette([*plane.study.classes, *best["label"]])),
                title="One draw, and the Bayes boundary",
                legend=True,
            ),
        ],
        "Each box holds the middle half of the draws, and its whiskers 90%. The shading is the best "
        "possible rule, from the true densities.",
        narrowest=300,
        most=2,
    )
