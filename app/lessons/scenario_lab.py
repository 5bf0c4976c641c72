"""A generated scenario, drawn many times, against the Bayes error."""

from clflab.core.experiment import Generated
from clflab.core.lessons.scenarios import SCENARIOS, Scenario, bayes_picture, simulate
from clflab.core.lessons.wording import discriminants as words

from .. import state
from ..charts import lesson_charts, planes
from ..charts.colours import palette
from ..components.widgets import choice, slider
from ..jobs.waiting import computed
from .wall import HEIGHT, Slide

YOUR_GENERATOR = "The sidebar's generator"  # links store this


def render() -> None:
    slide = Slide()
    experiment = state.session().experiment
    scenarios = dict(SCENARIOS)
    if isinstance(source := experiment.data.source, Generated):
        scenarios[YOUR_GENERATOR] = Scenario("", source.name, source.params)
    with slide.controls:
        scenario = scenarios[choice("Scenario", "scenario", {name: name for name in scenarios})]
        repetitions = slider("Draws", "draws", 20, 300, 100, step=20)
    simulation = computed(simulate, scenario, repetitions, experiment.protocol.seed)
    plane, best = computed(bayes_picture, scenario)
    shading = planes.regions(best, palette([*plane.study.classes, *best["label"]]))
    slide.explain(words.scenario(scenario.claim, simulation))
    slide.draw(
        [
            lesson_charts.boxes(simulation.boxes(), simulation.bayes, HEIGHT - 40),
            planes.picture(
                plane, shading, title="One draw, and the best rule", height=HEIGHT - 70, legend=True
            ),
        ],
        "Each box holds the middle half of the draws' errors on fresh rows, and its whiskers hold 90%. The "
        "shading is the best possible rule, worked out from the true densities.",
    )
