"""Pitfalls: four ways in which a score misleads."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from clflab.app import state
from clflab.app.charts import curves, lesson_charts, planes
from clflab.app.charts.colours import GREY, RED, class_palette, model_colour
from clflab.app.charts.spec import guide, number
from clflab.app.components import widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, wall
from clflab.app.lessons.wall import HEIGHT, Slide
from clflab.core.boundaries.plane import boundaries
from clflab.core.errors import InputError
from clflab.core.experiment import ModelConfig
from clflab.core.lessons import pitfalls
from clflab.core.lessons.flexibility import neighbour_curve
from clflab.core.lessons.wording import pitfalls as words
from clflab.core.models.registry import TEXTBOOK_MODELS

OWN_TABLE = "This lesson makes its own table, from the sidebar's seed."
DRAWN_ROWS = 300  # all that are trained on, so that every island has its dot
CAUSES = {"subjects": "Repeated subjects", "column": "A leaked column"}
SPLIT_TITLES = {"holdout": "One split", "folds": "Cross-validation"}
SPLIT_ROWS = (50, 100, 200, 500, 1000, pitfalls.MAX_SPLIT_ROWS)


def render() -> None:
    wall.page(
        "pitfalls",
        "Scores that mislead",
        overfitting=("Overfitting", _overfitting),
        rare=("Accuracy on rare classes", _rare),
        leaks=("Faked scores", _leaks),
        splits=("One split", _splits),
    )


def _stepped(label: str, name: str, values: Sequence[int], default: int) -> int:
    """A slider over these values alone."""
    wanted = widgets.amount(name, min(values), max(values), default)
    value = min(values, key=lambda offered: abs(offered - wanted))
    if len(values) > 1:
        widgets.bound(
            st.select_slider,
            label,
            f"view {name}",
            value,
            lambda new: widgets.remember(name, new),
            options=values,
            width=widgets.CONTROL_WIDTH,
        )
    return value


def _overfitting() -> None:
    slide = Slide()
    with slide.settings:
        plane = pickers.plane(pickers.study(), DRAWN_ROWS, DRAWN_ROWS)
    if not plane.study.held_out:
        raise InputError(
            "Overfitting shows only on held-out rows, and this data has none; choose other data."
        )
    curve = computed(neighbour_curve, plane.study)
    with slide.controls:
        k = _stepped("Neighbours k (fewer is more flexible)", "neighbours", curve.errors.index.tolist(), 1)
    (boundary,) = computed(boundaries, plane, [ModelConfig("knn", {"k": k})])
    shading = planes.regions(boundary.regions, class_palette(plane.study))
    x = number("x", "Neighbours k", type="log", nice=False, padding=10)
    slide.explain(words.overfitting(curve, k))
    slide.draw(
        [
            planes.picture(plane, shading, height=HEIGHT - 20, legend=True),
            lesson_charts.error_lines(curve, x, HEIGHT - 30, guide("x", k, f"k = {k}")),
        ],
        "Islands in the shading follow single training rows. Only the held-out curve can show that they do "
        f"harm. {plane.description}",
    )


def _rare() -> None:
    slide = Slide()
    with slide.controls:
        percent = _stepped("Positive rows, in percent", "rare percent", pitfalls.RARE_PERCENTS, 3)
        balanced = widgets.switch("Weigh the classes equally", "rare balanced")
    by_percent = computed(pitfalls.rare_classes, balanced, pickers.protocol().seed)
    answers = {share: finding.counts for share, finding in by_percent.items()}
    colours = {"Accuracy": model_colour("logistic"), "Accuracy of always “no”": GREY, "Recall": RED}
    table = pd.DataFrame(
        {"series": series, "x": share / 100, "y": value}
        for share, counts in answers.items()
        for series, value in zip(
            colours, (counts.accuracy, counts.negative_share, counts.sensitivity), strict=True
        )
    )
    x = number(
        "x", "Share of positive rows, falling", ".0%", type="log", reverse=True, nice=False, padding=12
    )
    x["axis"]["values"] = [share / 100 for share in by_percent]
    y = number("y", "Logistic regression's score", ".0%", domain=[0, 1])
    marker = guide("x", percent / 100, f"{percent}%")
    slide.explain(words.rare_class(answers[percent]))
    slide.draw(
        [curves.lines(table, x, y, colours, dots=True, under=marker, height=HEIGHT - 30)],
        f"The scores are on held-out rows, {pitfalls.RARE_ROWS:,} for each share. The classes stay just as "
        f"hard to tell apart: ROC AUC is {by_percent[percent].roc_auc:.2f} here, and "
        f"{by_percent[max(by_percent)].roc_auc:.2f} when they are equally common. {OWN_TABLE}",
    )


def _leaks() -> None:
    slide = Slide()
    seed = pickers.protocol().seed
    with slide.controls:
        by_subjects = widgets.buttons("Cause", "cause", CAUSES) == "subjects"
        if by_subjects:
            visits = widgets.slider("Visits of each patient", "visits", 1, 20, 10)
        else:
            refunded = (
                widgets.slider("Leavers with a refund, in percent", "refunded", 10, 100, 90, step=5) / 100
            )
    if by_subjects:
        scores = computed(pitfalls.repeated_subjects, visits, seed)
        slide.explain(words.repeated_subjects(scores, visits))
        ways = ("Shuffled folds", "Folds by patient")
        advice = "Compare looks for repeated subjects, and keeps each to one side."
    else:
        scores = computed(pitfalls.leaked_column, refunded, seed)
        slide.explain(words.leaked_column(scores, refunded))
        ways = ("With the refund", "Without it")
        advice = "No way of splitting cures this. Ask of each column whether it is known before the outcome."
    slide.draw(
        [lesson_charts.faked_scores(scores, *ways, height=HEIGHT - 40)],
        f"Only the blue bars are what the model would achieve in use. {advice} {OWN_TABLE}",
    )


def _splits() -> None:
    slide = Slide()
    dataset = state.dataset()
    sizes = sorted({min(size, dataset.training_rows) for size in SPLIT_ROWS})
    rivals = [
        model_id for model_id in pickers.CLASSIFIERS if model_id in TEXTBOOK_MODELS and model_id != "logistic"
    ]
    with slide.controls:
        rows = _stepped("Rows used", "split rows", sizes, 200)
        _, rival = pickers.model("Against", "split rival", rivals, "knn")
    configs = [pickers.config_of("logistic"), rival]
    splits = computed(pitfalls.many_splits, dataset, rows, configs, pickers.protocol())
    everything = pd.concat(splits.accuracies).to_numpy()
    y = number("y", "Accuracy on held-out rows", ".1~%", domain=[everything.min() - 0.01, everything.max()])
    charts = []
    for way, accuracies in splits.accuracies.items():
        table = accuracies.reset_index(names="x").melt("x", var_name="model", value_name="y")
        x = number("x", "Seed", nice=False)
        charts.append(lesson_charts.model_lines(table, x, y, HEIGHT - 60, dots=True, title=SPLIT_TITLES[way]))
    slide.explain(words.splits(splits))
    slide.draw(
        charts,
        f"The same {splits.rows:,} rows and the same models each time; only the seed of the split changes. "
        f"One split tests {splits.tested_rows:,} rows. Where the lines cross, the seed has chosen the "
        "winner. Cross-validation is steadier, but other rows would still give another score.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
