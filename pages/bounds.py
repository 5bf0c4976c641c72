"""Error bounds: learning theory on the data at hand."""

import pandas as pd
import streamlit as st

from clflab.app import state
from clflab.app.charts import curves, lesson_charts
from clflab.app.charts.spec import guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, wall
from clflab.app.lessons.wall import HEIGHT, Slide
from clflab.core.boundaries.study import Study
from clflab.core.experiment import ModelConfig
from clflab.core.lessons import bounds
from clflab.core.lessons.mistakes import mistakes_of, shrinking_margin
from clflab.core.lessons.wording import bounds as words
from clflab.core.models.registry import BASELINE_ID
from clflab.core.theory.bounds import VC_FORMS, rows_needed
from clflab.core.theory.losses import LOSSES

TALLEST_LOSS = 4
TALLEST_BOUND = 1.5


def render() -> None:
    wall.page(
        "bounds",
        "How wrong could it be?",
        losses=("Losses", _losses),
        chain=("The chain of bounds", _chain),
        rows=("Sample size", _rows),
        dimension=("VC dimension", _dimension),
        mistakes=("Mistake bounds", _mistakes),
    )


def _study(slide: Slide) -> Study:
    with slide.settings:
        return pickers.study(pickers.binary())


def _model(slide: Slide) -> tuple[str, ModelConfig]:
    with slide.controls:
        return pickers.model("Model", "bounded", pickers.CLASSIFIERS)


def _delta() -> float:
    meaning = "The chance that a bound fails."
    return widgets.number_field("Risk δ", "delta", 0.001, 0.5, 0.05, step=0.01, width=140, help=meaning)


def _compared(config: ModelConfig) -> int:
    """How many models a held-out bound must allow for."""
    line_up = state.session().experiment.models
    return sum(other.id != BASELINE_ID for other in line_up) + (config not in line_up)


def _losses() -> None:
    slide = Slide()
    study = _study(slide)
    name, config = _model(slide)
    measured = computed(bounds.guarantee, study, config)
    bars = measured.histogram()
    behind = curves.bars_behind(bars.assign(y=0.8 * TALLEST_LOSS * bars["rows"] / bars["rows"].max()))
    x = number("x", "Margin ys (wrong at 0 and below)", domain=[-bounds.SHOWN_MARGIN, bounds.SHOWN_MARGIN])
    y = number("y", "Loss", domain=[0, TALLEST_LOSS])
    slide.explain(words.losses(name, measured))
    slide.draw(
        [curves.lines(bounds.loss_curves(), x, y, under=[behind], height=HEIGHT - 40)],
        f"The grey bars are the margins of the {measured.rows:,} training rows, and the outer bars hold all "
        "beyond them. A loss that never dips under the 0/1 step has a mean that bounds the error. "
        "Cross-entropy does so once it is divided by ln 2.",
    )
    rows = [(loss.name, measured.mean_loss(key), loss.bounds_error) for key, loss in LOSSES.items()]
    table = pd.DataFrame(rows, columns=["Loss", "Mean on training rows", "Always at least the error"])
    show.table(table, {"Mean on training rows": "%.3f"})


def _chain() -> None:
    slide = Slide()
    study = _study(slide)
    name, config = _model(slide)
    with slide.controls:
        delta = _delta()
    measured = computed(bounds.guarantee, study, config)
    chain = bounds.chain(measured, delta, _compared(config))
    slide.explain(words.chain(name, measured, chain))
    slide.draw(
        [lesson_charts.bound_chain(chain, HEIGHT - 40)],
        f"This uses {study.description}. The training error is at most the training loss, and the VC bound "
        "adds the same gap to either. The held-out bounds allow for choosing among the sidebar's models. "
        "They need this single split, and do not apply to pooled folds.",
    )


def _rows() -> None:
    slide = Slide()
    study = _study(slide)
    _, config = _model(slide)
    with slide.controls:
        epsilon = widgets.number_field("Gap ε", "epsilon", 0.001, 0.9, 0.05, step=0.01, width=140)
    with slide.settings:
        delta = _delta()
    measured = computed(bounds.guarantee, study, config)
    table = computed(bounds.by_sample_size, study, config, delta)
    x = number("x", "Training rows", "~s", type="log")
    y = number("y", "Error, or a bound on it", domain=[0, TALLEST_BOUND])
    slide.explain(words.sample_size(measured, epsilon, delta, _compared(config)))
    slide.draw(
        [curves.lines(table, x, y, under=guide("y", 1, "vacuous above"), height=HEIGHT - 50)],
        "The errors are measured on subsets of the training rows. The bounds carry on past the rows at "
        "hand, as if the training error stayed where it is.",
    )
    if (dvc := measured.capacity.dvc) is not None:
        needed = [(name, rows_needed(epsilon, dvc, delta, form)) for form, name in VC_FORMS.items()]
        with st.grid(2, min_column_width=320):
            with st.container():
                wall.typeset(words.vc_forms(measured.rows, dvc, delta))
            show.table(pd.DataFrame(needed, columns=["Bound", "Rows needed"]), {"Rows needed": "localized"})


def _dimension() -> None:
    slide = Slide()
    study = _study(slide)
    with slide.settings:
        plane = pickers.plane(study)
    with slide.controls:
        delta = _delta()
    dimensions = computed(bounds.by_dimension, plane, delta)
    x = number("x", "VC dimension (degree 1 to 10)")
    y = number("y", "Error, or a bound on it", zero=True)
    vacuous = guide("y", 1, "vacuous above")
    slide.explain(words.dimensions(dimensions, delta))
    slide.draw(
        [curves.lines(dimensions.table(), x, y, under=vacuous, dots=True, height=HEIGHT - 50)],
        "The model is logistic regression on polynomials of two coordinates. Flexibility can lower the "
        f"training error, but it widens the gap that every bound adds. {plane.fitted_on}",
    )


def _mistakes() -> None:
    slide = Slide()
    study = _study(slide)
    mistakes = computed(mistakes_of, study)
    x = number("x", "Margin γ, shrinking", type="log", reverse=True)
    y = number("y", "Mistakes (log scale)", type="log")
    slide.explain(words.mistakes(mistakes))
    slide.draw(
        [
            lesson_charts.mistakes_made(mistakes.made, mistakes.bound.mistakes, HEIGHT - 70),
            curves.lines(computed(shrinking_margin, study.seed), x, y, dots=True, height=HEIGHT - 70),
        ],
        f"The first chart has the perceptron's mistakes on your training rows in {len(mistakes.made)} "
        "visiting orders. The second uses generated separable data, as its margin shrinks.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
