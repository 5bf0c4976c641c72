"""LDA, QDA and logistic regression: which should win here, and why."""

import numpy as np
import pandas as pd
import streamlit as st
from msgspec.structs import replace

from clflab.app import state
from clflab.app.charts import curves, lesson_charts, planes
from clflab.app.charts.colours import class_palette, model_palette
from clflab.app.charts.spec import guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, scenario_lab, wall
from clflab.app.lessons.wall import HALF_HEIGHT, HEIGHT, Slide
from clflab.core.diagnostics.curves import roc_curves
from clflab.core.errors import InputError
from clflab.core.evaluation.metrics import METRICS
from clflab.core.experiment import ModelConfig
from clflab.core.judging.comparison import Comparison
from clflab.core.lessons import gaussians
from clflab.core.lessons.assumptions import THREE, Assumptions, check_assumptions, outcome
from clflab.core.lessons.flexibility import SHRINKAGES, learning_curves, neighbour_curve, setting_curve
from clflab.core.lessons.wording import discriminants as words
from clflab.core.lessons.wording.pieces import Explanation, name_of
from clflab.core.text import quoted
from clflab.core.wording import results as wording

SCORES = ("roc_auc", "accuracy", "balanced_accuracy", "log_loss")
SHADINGS = {"classes": "Predicted class", "posterior": "Probability"}


def render() -> None:
    wall.page(
        "discriminants",
        "LDA, QDA or logistic?",
        sides=("Side by side", _side_by_side),
        scores=("Scores and ROC", _scores),
        assumptions=("Assumptions", _assumptions),
        feature=("One column", _one_column),
        coefficients=("Weights", _weights),
        flexibility=("Rows and flexibility", _flexibility),
        scenarios=("Scenario lab", scenario_lab.render),
    )


def _checks() -> Assumptions:
    return computed(check_assumptions, pickers.study(hold_out=False))


def _comparison(model_ids: tuple[str, ...]) -> Comparison:
    """These models as the Compare page scores them."""
    return state.comparison(
        replace(state.session().experiment, models=tuple(map(pickers.config_of, model_ids)))
    )


def _prediction() -> str:
    try:
        measured = outcome(_comparison(THREE))
    except InputError:  # too few rows to hold any out
        measured = None
    return words.prediction(_checks(), measured)


def _side_by_side() -> None:
    slide = Slide()
    with slide.settings:
        plane = pickers.plane(pickers.study())
    with slide.controls:
        by_probability = widgets.buttons("Shading", "shading", SHADINGS) == "posterior"
    positive = pickers.positive()
    negative = 0 if positive else 1
    classes = plane.study.classes
    colours = class_palette(plane.study)
    beliefs = computed(
        gaussians.beliefs, plane, list(map(pickers.config_of, gaussians.RIVALS)), positive, negative
    )
    pictures = []
    for model_id, belief in beliefs.items():
        if by_probability:
            shading = planes.chances(belief.chances, colours[classes[positive]])
        else:
            shading = planes.regions(belief.regions, colours)
        rings = () if belief.ellipses is None else (planes.outlines(belief.ellipses, colours),)
        pictures.append(
            planes.picture(plane, shading, over=rings, title=name_of(model_id), height=HALF_HEIGHT - 10)
        )
    slide.explain(Explanation(_prediction(), words.discriminants(beliefs)))
    slide.draw_planes(
        pictures,
        f"The class with the largest δ wins, and s is the log-odds of {quoted(classes[positive])} against "
        f"{quoted(classes[negative])} along the picture's axes. The ellipses hold "
        f"{gaussians.ELLIPSE_SHARE:.0%} of each class, as LDA and QDA see it. {plane.description} The "
        "sentence's scores use all columns.",
        colours,
    )


def _scores() -> None:
    slide = Slide()
    comparison = _comparison(gaussians.RIVALS)
    summary = comparison.summary
    scored = {key: summary.models[key].scores for key in comparison.fitted_models}
    areas = {key: area for key, scores in scored.items() if (area := scores["roc_auc"]) is not None}
    slide.explain(Explanation(words.prediction(_checks(), outcome(comparison)), words.roc_areas(areas)))
    of_class = comparison.positive if len(comparison.dataset.classes) == 2 else None
    roc = computed(roc_curves, comparison, of_class)
    if len(roc):
        slide.draw([curves.roc(roc, model_palette(summary))], f"{wording.roc_subject(summary)} {wording.ROC}")
    metrics = list(dict.fromkeys([comparison.metric, *SCORES]))
    table = pd.DataFrame(scored, dtype=float).T[metrics]
    table = table.rename(index=comparison.names, columns=lambda metric: METRICS[metric].name)
    show.table(table, dict.fromkeys(table.columns, "%.3f"), index=True)
    show.note(f"These are the Compare page's scores, from {summary.split}.")


def _assumptions() -> None:
    slide = Slide()
    study = pickers.study()
    points, shares = computed(gaussians.discriminant_projection, study)
    titles = [f"Discriminant {n} ({share:.0%} of the separation)" for n, share in enumerate(shares, 1)]
    across, up, *_ = *titles, "Spread out at random"
    slide.explain(Explanation(_prediction(), words.parameters(_checks())))
    with slide.picture:
        st.table(words.checks_table(_checks()), hide_index=True)
    show.chart(
        planes.scatter(points, number("x", across), number("y", up), class_palette(study), HEIGHT),
        f"The dots are {study.tested_on} rows, along the directions in which LDA best parts the classes.",
    )


def _one_column() -> None:
    slide = Slide()
    with slide.settings:
        study = pickers.study(pickers.binary())
    if not study.numbers:
        raise InputError("This view needs a numeric column, and this data has none.")
    share = float(np.clip(round(study.train.shares[1], 2), 0.01, 0.99))
    with slide.controls:
        column = widgets.choice("Column", "feature", {name: name for name in study.numbers}, width=340)
        prior = widgets.slider("Positive class's prior π", "prior", 0.01, 0.99, share, width=175)
        threshold = widgets.slider("Threshold t", "posterior", 0.01, 0.99, 0.5, width=160)
    along = computed(gaussians.one_column, study, column, prior, threshold)
    colours = class_palette(study)
    ends = [along.densities["x"].min(), along.densities["x"].max()]
    x = number("x", column, domain=ends, nice=False)
    cut = guide("x", along.cut, "LDA's boundary") if ends[0] < along.cut < ends[1] else []
    bars = curves.bars_behind(along.histogram, colours)
    density = number("y", "Prior × density", zero=True)
    chance = number("y", "Probability of the positive class", domain=[0, 1])
    slide.explain(words.one_column(along, column, study.classes))
    slide.draw(
        [
            curves.lines(along.densities, x, density, colours, under=[bars, *cut], height=HEIGHT - 60),
            lesson_charts.model_lines(along.posteriors, x, chance, HEIGHT - 60, under=cut),
        ],
        f"The bars are training rows, and {quoted(study.classes[1])} is the positive class. At a threshold "
        "of 0.5, LDA's boundary is where its two bells cross.",
    )


def _weights() -> None:
    slide = Slide()
    with slide.settings:
        study = pickers.study(pickers.binary())
    table = computed(gaussians.paired_weights, study)
    slide.explain(words.paired_weights(table))
    slide.draw(
        [lesson_charts.weights_against_each_other(table, HEIGHT)],
        "Each dot is one encoded column, fitted on the training rows. On bell-shaped classes the dots hug "
        "the diagonal. The Explain page has the odds ratios, with their intervals.",
    )


def _flexibility() -> None:
    slide = Slide()
    study = pickers.study()
    table = computed(learning_curves, study, list(map(ModelConfig, gaussians.RIVALS)))
    x = number("rows", "Training rows", type="log", nice=False)
    y = lesson_charts.error_axis("held-out", f"Error on {study.tested_on} rows", table["held-out"])
    slide.explain(Explanation(words.overtaking(table, study.tested_on), words.parameters(_checks())))
    slide.draw(
        [lesson_charts.model_lines(table, x, y, HEIGHT - 20, dots=True)],
        "Each point is the mean over random subsets of the training rows. A flexible model tends to start "
        "worse, and may overtake.",
    )
    shrunk = computed(setting_curve, study, ModelConfig("qda"), "shrinkage", SHRINKAGES)
    neighbours = computed(neighbour_curve, study)
    show.pair(
        [
            lesson_charts.error_lines(shrunk, number("x", "Shrinkage (0 is QDA, 1 is LDA)"), 220),
            lesson_charts.error_lines(
                neighbours, number("x", "KNN's neighbours k", type="log", nice=False), 220
            ),
        ],
        f"Both charts use {study.description}, and in both the flexibility falls to the right.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
