"""LDA, QDA and logistic regression: which should win here, and why."""

import numpy as np
import streamlit as st
from msgspec.structs import replace

from clflab.app import state
from clflab.app.charts import curves, planes
from clflab.app.charts.colours import KINDS, SIDES, class_palette
from clflab.app.charts.spec import guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, scenario_lab
from clflab.core.errors import InputError
from clflab.core.evaluation.metrics import METRICS
from clflab.core.experiment import ModelConfig
from clflab.core.lessons import gaussians
from clflab.core.lessons.assumptions import agreement, check_assumptions
from clflab.core.lessons.coefficients import coefficients
from clflab.core.lessons.flexibility import learning_curves, neighbour_curve, overtaking, setting_curve
from clflab.core.text import quoted
from clflab.core.wording import results as wording

THREE = tuple(ModelConfig(name) for name in ("lda", "qda", "logistic"))
SCORES = ["accuracy", "balanced_accuracy", "roc_auc", "log_loss"]


def render() -> None:
    st.title("LDA, QDA or logistic regression?", anchor=False)
    assumptions = computed(check_assumptions, pickers.study())
    measured = (
        state.comparison(replace(state.session().experiment, models=THREE))
        if pickers.study().held_out
        else None
    )
    show.answer(agreement(assumptions, measured))
    widgets.sections(
        "discriminants",
        sides=("Side by side", _side_by_side),
        scores=("Scores and ROC", _scores),
        assumptions=("Assumptions", _assumptions),
        feature=("One column", _one_column),
        coefficients=("Coefficients", _coefficients),
        flexibility=("Rows and flexibility", _flexibility),
        scenarios=("Scenario lab", scenario_lab.render),
    )


def _positive() -> int:
    return state.dataset().class_number(state.session().experiment.protocol.positive)


def _side_by_side() -> None:
    study, positive = pickers.study(), _positive()
    plane, colours, label = pickers.plane(study), class_palette(study), study.classes[positive]
    shading = widgets.buttons(
        "Shading", "shading", {"classes": "Predicted class", "posterior": "Probability of the positive class"}
    )
    maps, rings = (
        computed(gaussians.maps, plane, positive if shading == "posterior" else None),
        computed(gaussians.ellipses, plane),
    )
    pictures = [
        planes.picture(
            plane,
            planes.chances(shaded, colours[label])
            if shading == "posterior"
            else planes.regions(shaded, colours),
            over=(planes.outlines(rings[name], colours),) if name in rings else (),
            title=name,
        )
        for name, shaded in maps.items()
    ]
    show.key(colours)
    show.charts(
        pictures,
        f"{plane.description} Ellipses hold 90% of each class, as LDA and QDA see it.",
        narrowest=200,
    )


def _scores() -> None:
    study, positive = pickers.study(), _positive()
    label = study.classes[positive]
    table, roc = computed(gaussians.contest, study, positive)
    table = table[SCORES].rename(columns=lambda name: METRICS[name].name)
    show.table(table, dict.fromkeys(table.columns, "%.3f"), index=True)
    show.note(f"All columns, on one split of {study.description}.")
    if len(roc):
        show.chart(
            curves.roc(roc, KINDS),
            f"Finding {quoted(label)}. {wording.ROC.replace('Held-out', study.tested_on.capitalize())}",
        )


def _assumptions() -> None:
    study = pickers.study()
    st.table(computed(check_assumptions, study).table, hide_index=True)
    points, shares = computed(gaussians.discriminant_projection, study)
    titles = [f"Discriminant {n} ({share:.0%} of the separation)" for n, share in enumerate(shares, 1)] + [
        "Spread out at random"
    ]
    show.chart(
        planes.scatter(points, number("x", titles[0]), number("y", titles[1]), class_palette(study)),
        f"{study.tested_on.capitalize()} rows along the directions in which LDA best parts the classes.",
    )


def _one_column() -> None:
    study = pickers.study(pickers.binary())
    if not (numbers := study.numbers):
        raise InputError("This view needs a numeric column, and this data has none.")
    with widgets.row():
        column = widgets.choice("Column", "feature", {name: name for name in numbers})
        share = float(np.clip(round(study.train.shares[1], 2), 0.01, 0.99))
        prior = widgets.slider("Prior of the positive class", "prior", 0.01, 0.99, share, width=200)
        threshold = widgets.slider("Threshold", "posterior", 0.01, 0.99, 0.5, width=200)
    found, colours = computed(gaussians.one_feature, study, column, prior, threshold), class_palette(study)
    x = number("x", column, domain=[found.densities["x"].min(), found.densities["x"].max()], nice=False)
    inside = x["scale"]["domain"][0] < found.cut < x["scale"]["domain"][1]
    cut = guide("x", found.cut, "LDA's boundary") if inside else []
    show.pair(
        [
            curves.lines(
                found.densities,
                x,
                number("y", "Prior × density", zero=True),
                colours,
                under=[curves.bars_behind(found.histogram, colours), *cut],
            ),
            curves.lines(
                found.posteriors,
                x,
                number("y", "Probability of the positive class", domain=[0, 1]),
                KINDS,
                under=cut,
            ),
        ],
        f"Training rows, with {quoted(study.classes[1])} positive. At a threshold of 0.5, LDA's boundary is "
        f"where its two bells cross; here it is at {found.cut:.4g}. With equal priors that is midway "
        "between the means.",
    )


def _coefficients() -> None:
    dataset = pickers.binary()
    l2 = widgets.number_field("L2 penalty", "table l2", 0.0, 1e6, 0.0, step=1.0)
    found = computed(coefficients, dataset, l2)
    show.table(found.table, dict.fromkeys(found.table.columns[1:], "%.4g"))
    show.note(
        "Logistic regression on all rows. One more unit of a term multiplies the odds of "
        f"{quoted(dataset.classes[1])} by its odds ratio. {found.note}"
    )
    show.chart(
        planes.against_each_other(
            computed(gaussians.paired_coefficients, pickers.study(dataset)),
            "LDA's weight",
            "Logistic regression's weight",
        ),
        "One dot for each encoded column, from the training rows. Both models have linear log-odds, so on "
        "bell-shaped classes the dots hug the diagonal.",
    )


def _flexibility() -> None:
    study = pickers.study()
    table = computed(learning_curves, study, gaussians.RIVALS)
    st.markdown(overtaking(table))
    error = f"Error on {study.tested_on} rows"
    show.chart(
        curves.lines(
            table,
            number("rows", "Training rows", type="log", nice=False),
            number("held-out", error, "%"),
            KINDS,
            dots=True,
        ),
        "Learning curves, averaged over random subsets of the training rows. A flexible model starts worse "
        "and may overtake.",
    )
    shrunk = computed(
        setting_curve, study, ModelConfig("qda"), "shrinkage", (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
    )
    y = number("y", "0/1 error", "%")
    show.pair(
        [
            curves.lines(
                shrunk, number("x", "Shrinkage (0 is QDA, 1 is LDA)"), y, SIDES, dots=True, height=220
            ),
            curves.lines(
                computed(neighbour_curve, study),
                number("x", "KNN's neighbours k", type="log", nice=False),
                y,
                SIDES,
                dots=True,
                height=220,
            ),
        ],
        f"On {study.description}. In both, flexibility falls to the right.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
