"""Training: watching the iterative models learn."""

import pandas as pd
import streamlit as st

from clflab.app.charts import curves, planes
from clflab.app.charts.colours import SIDES, class_palette
from clflab.app.charts.spec import Spec, guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers
from clflab.core.boundaries.plane import boundaries
from clflab.core.experiment import ModelConfig
from clflab.core.lessons.flexibility import DEGREES, best_setting, penalty_path, setting_curve
from clflab.core.lessons.landscape import landscape, update_sizes
from clflab.core.lessons.training import ITERATIVE, optimiser_race, progress, rate_race

CONTESTS = {"rates": "Three rates", "length": "Fixed rate or length", "start": "Two starts"}


def render() -> None:
    st.title("Watch them learn", anchor=False)
    widgets.sections(
        "training",
        curves=("Loss curves", _curves),
        race=("Optimisers", _race),
        rates=("Learning rates", _rates),
        landscape=("Loss landscape", _landscape),
        penalty=("Penalty", _penalty),
        degree=("Polynomial degree", _degree),
    )


def _curves() -> None:
    name, config = pickers.model("Model", "learner", ITERATIVE)
    study = pickers.study(pickers.binary() if config.info.model.binary_only else None)
    found = computed(progress, study, config)
    show.answer(found.sentence(name))
    table = found.table.rename(columns={"rows": "series"})
    steps = curves.steps_axis("step", "Updates of the weights", table["step"].max())
    best = [] if found.optimum is None else guide("y", found.optimum, "training optimum")
    show.pair(
        [
            curves.lines(table, steps, number("loss", found.loss_name, zero=True), SIDES, under=best),
            curves.lines(table, steps, number("error", "0/1 error", "%", zero=True), SIDES),
        ],
        f"The real path of the sidebar's model, on {study.description}. Training loss includes the penalty. "
        "Held-out curves that turn up while training curves fall are overfitting.",
    )


def _race() -> None:
    with widgets.row():
        passes = widgets.slider("Passes over the rows", "passes", 5, 100, 30)
        rate = widgets.number_field("SGD's learning rate η", "rate", 1e-4, 100.0, 0.1, step=0.05)
    race = computed(optimiser_race, pickers.study(), passes, rate)
    show.answer(race.sentence)
    gap = number("gap", "Loss above the optimum", ".0e", type="log")
    table = race.table.assign(milliseconds=1000 * race.table["seconds"])
    show.pair(
        [
            curves.lines(table, number("passes", "Passes over the rows"), gap),
            curves.lines(table, number("milliseconds", "Milliseconds", type="log"), gap),
        ],
        f"Four optimisers on one logistic objective, on {race.rows:,} training rows. Lower is better; each "
        "step of Newton's method counts as a pass but costs more time.",
    )


def _rates() -> None:
    with widgets.row():
        contest = widgets.buttons("Compare", "contest", CONTESTS)
        multiple = (
            widgets.slider("Times too small or large", "multiple", 2, 300, 100) if contest == "rates" else 1
        )
    race = computed(rate_race, pickers.study(), contest, multiple, 40)
    show.answer(race.sentence)
    x, y = (
        number("passes", "Steps of gradient descent"),
        number("loss", "Cross-entropy (log scale)", type="log", nice=False, padding=15),
    )
    show.chart(
        curves.lines(race.table, x, y, under=guide("y", race.optimum, "optimum"), height=340),
        f"Logistic regression on {race.rows:,} training rows. The right rate is 1/L, the inverse of the "
        "loss's largest curvature, at which a step can never go uphill.",
    )


def _landscape() -> None:
    plane = pickers.plane(pickers.study(pickers.binary()))
    found = computed(landscape, plane, 30)
    show.answer(
        "Cross-entropy is one bowl, so every optimiser heads for the same point. Squared loss through the "
        "sigmoid has flats where descent stalls."
    )
    show.pair(
        [
            planes.contours(found, loss, with_paths=not position)
            for position, loss in enumerate(found.contours)
        ],
        f"Contours of training loss for a model of one coordinate, {plane.titles[0]}, rescaled to mean 1 "
        "and spread 1. Paths start at (0, 0).",
    )
    show.pair(
        [
            curves.lines(
                found.slices,
                number("x", "Distance along the line through the optimum"),
                number("y", "Training loss", domain=[0, 2]),
                title="A slice through both",
            ),
            curves.lines(
                update_sizes(),
                number("x", "Score s, or margin ys"),
                number("y", "Probability, or share of ηyx added"),
                title="Soft and hard updates",
            ),
        ],
        "The squared loss levels off on both sides, so it is not convex. SGD adds σ(−ys) of a row where "
        "the perceptron adds all or nothing.",
    )


def _errors(table: pd.DataFrame, x: Spec) -> Spec:
    return curves.lines(table, x, number("y", "0/1 error", "%", zero=True), SIDES, dots=True)


def _penalty() -> None:
    penalty = widgets.buttons("Penalty", "penalty", {"l2": "L2 (shrinks)", "l1": "L1 (selects)"})
    study = pickers.study()
    weights, errors, rows = computed(penalty_path, study, penalty)
    show.answer(best_setting(errors, f"an {penalty.upper()} penalty of"))
    x = number("x", f"{penalty.upper()} penalty", type="log")
    show.pair(
        [curves.lines(weights, x, number("y", "Weight")), _errors(errors, x)],
        f"Logistic regression on {rows:,} training rows: the largest weights for {study.classes[-1]}, and "
        "the error, as the penalty grows.",
    )


def _degree() -> None:
    plane = pickers.plane(pickers.study(pickers.binary()))
    l2 = widgets.number_field("L2 penalty", "degree l2", 1e-6, 1e4, 0.0001, step=0.1)
    errors = computed(setting_curve, plane.study, ModelConfig("logistic", {"l2": l2}), "degree", DEGREES)
    show.answer(best_setting(errors, "degree"))
    show.chart(
        _errors(errors, number("x", "Polynomial degree")),
        "Too low a degree misses the shape. Too high a degree fits noise, so the two errors part; a larger "
        "penalty tames that.",
    )
    shown, colours = (1, 3, 10), class_palette(plane.study)
    found = computed(
        boundaries, plane, [ModelConfig("logistic", {"l2": l2, "degree": degree}) for degree in shown]
    )
    show.key(colours)
    pictures = [
        planes.picture(plane, planes.regions(b.regions, colours), title=f"Degree {d}")
        for d, b in zip(shown, found, strict=True)
    ]
    show.charts(pictures, plane.description, most=3)


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
