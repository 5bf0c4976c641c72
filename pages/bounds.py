"""Error bounds: learning theory on the data at hand."""

from functools import partial

import streamlit as st

from clflab.app import state
from clflab.app.charts import curves, scores
from clflab.app.charts.spec import guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers
from clflab.core.boundaries.study import Study
from clflab.core.experiment import ModelConfig
from clflab.core.lessons.bounds import (
    SHOWN_MARGIN,
    Guarantee,
    by_dimension,
    by_sample_size,
    guarantee,
    loss_curves,
    rows_table,
)
from clflab.core.lessons.mistakes import mistakes_of, shrinking_margin
from clflab.core.models.registry import MODELS

TALLEST = 4


def render() -> None:
    st.title("How wrong could it be?", anchor=False)
    lead = st.container()
    study = pickers.study(pickers.binary())
    with widgets.row():
        name, config = pickers.model("Model", "bounded", [kind for kind in MODELS if kind != "baseline"])
        delta = widgets.number_field(
            "δ, the chance that a bound fails", "delta", 0.001, 0.5, 0.05, step=0.01, width=220
        )
    found = computed(guarantee, study, config)
    compared = len({*(model.id for model in state.session().experiment.models), config.id} - {"baseline"})
    with lead:
        show.answer(found.sentence(name, delta, compared))
    widgets.sections(
        "bounds",
        losses=("Losses", partial(_losses, study, found)),
        chain=("The chain of bounds", partial(_chain, study, found, delta, compared)),
        rows=("Sample size", partial(_rows, study, config, found, delta, compared)),
        dimension=("VC dimension", partial(_dimension, study, delta)),
        mistakes=("Mistake bounds", partial(_mistakes, study)),
    )


def _losses(study: Study, found: Guarantee) -> None:
    bars = found.histogram()
    x = number("x", "Margin ys (wrong at 0 and below)", domain=[-SHOWN_MARGIN, SHOWN_MARGIN])
    behind = curves.bars_behind(bars.assign(y=0.8 * TALLEST * bars["rows"] / bars["rows"].max()))
    show.chart(
        curves.lines(loss_curves(), x, number("y", "Loss", domain=[0, TALLEST]), under=[behind], height=340),
        f"Grey bars are the margins of the {len(study.train):,} training rows; the outer bars hold all "
        "beyond them. A loss that never dips under the 0/1 step has a mean that bounds the error. "
        "Cross-entropy does so once divided by ln 2.",
    )
    show.table(found.loss_table(), {"Mean on training rows": "%.3f"})


def _chain(study: Study, found: Guarantee, delta: float, compared: int) -> None:
    show.chart(
        scores.bound_chain(found.chain(delta, compared)),
        f"On {study.description}. Training error is at most the training loss, and the VC bound adds the "
        f"same gap to either. Held-out bounds allow for choosing among {compared} models; they need this "
        "single split, not pooled folds.",
    )
    show.note(
        f"The VC bound does not apply: {found.why}."
        if found.dvc is None
        else f"VC dimension {found.dvc:,}: {found.why}."
    )


def _rows(study: Study, config: ModelConfig, found: Guarantee, delta: float, compared: int) -> None:
    x, y = (
        number("x", "Training rows", "~s", type="log"),
        number("y", "Error, or a bound on it", domain=[0, 1.5]),
    )
    show.chart(
        curves.lines(
            computed(by_sample_size, study, config, delta),
            x,
            y,
            under=guide("y", 1, "vacuous above"),
            height=340,
        ),
        "The errors are measured on subsets of the training rows. The bounds carry on past the rows at "
        "hand, as if training error stayed put.",
    )
    epsilon = widgets.number_field("ε, the gap to guarantee", "epsilon", 0.001, 0.9, 0.05, step=0.01)
    show.table(rows_table(epsilon, delta, found.dvc, compared), {"Rows needed": "localized"})


def _dimension(study: Study, delta: float) -> None:
    plane = pickers.plane(study)
    x, y = (
        number("x", "VC dimension (polynomial degree 1 to 10)"),
        number("y", "Error, or a bound on it", zero=True),
    )
    show.chart(
        curves.lines(
            computed(by_dimension, plane, delta),
            x,
            y,
            under=guide("y", 1, "vacuous above"),
            dots=True,
            height=340,
        ),
        f"Logistic regression on polynomials of {plane.titles[0]} and {plane.titles[1]}. Flexibility lowers "
        "training error but raises every bound.",
    )


def _mistakes(study: Study) -> None:
    found = computed(mistakes_of, study)
    st.markdown(found.sentence)
    x, y = (
        number("x", "Margin γ, shrinking", type="log", reverse=True),
        number("y", "Mistakes (log scale)", type="log"),
    )
    show.pair(
        [
            scores.mistakes_made(found.made, found.bound.mistakes, "the bound"),
            curves.lines(computed(shrinking_margin, study.seed), x, y, dots=True, height=240),
        ],
        "First, the perceptron's mistakes on your training rows in 30 visiting orders. Second, generated "
        "separable data as its margin shrinks.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
