"""Perceptron: its updates, its dual form, and what happens when no line separates the classes."""

from functools import partial

import streamlit as st
from msgspec.structs import replace

from clflab.app.charts import curves, grids, planes, stepping
from clflab.app.charts.colours import KINDS, class_palette
from clflab.app.charts.spec import number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers
from clflab.core.boundaries.plane import boundaries, generated_plane
from clflab.core.boundaries.study import MIN_ROWS_TO_SPLIT, Study, make_study
from clflab.core.data.dataset import Dataset
from clflab.core.experiment import ModelConfig
from clflab.core.lessons.perceptron import (
    many_lines,
    primal_and_dual,
    separability,
    steps,
    timing,
    variants,
    variants_sentence,
)
from clflab.core.text import counted, quoted

ORDERS = {
    "cyclic": "In turn",
    "first": "First mistake from the top",
    "shuffled": "Shuffled",
    "random": "A random mistake",
}
KERNELS = ("linear", "polynomial", "rbf")


def render() -> None:
    st.title("The perceptron", anchor=False)
    dataset = pickers.binary()
    show.answer(computed(separability, dataset).sentence)
    widgets.sections(
        "perceptron",
        steps=("Step by step", partial(_steps, dataset)),
        pocket=("Pocket and averaged", partial(_pocket, dataset)),
        lines=("Many lines, one margin", partial(_lines, dataset)),
        dual=("Primal and dual", partial(_dual, dataset)),
        kernels=("Kernels", partial(_kernels, dataset)),
    )


def _walk(dataset: Dataset) -> tuple[Study, str, float]:
    """A handful of points is a worked example, so it starts with a textbook's conventions."""
    by_hand, protocol = len(dataset) < MIN_ROWS_TO_SPLIT, pickers.protocol()
    with widgets.row():
        order = widgets.choice("Visiting order", "order", ORDERS, "first" if by_hand else "cyclic")
        rate = widgets.number_field("Learning rate η", "eta", 1e-3, 1e3, 1.0, step=0.1)
        scale = widgets.switch("Standardise", "standardise", protocol.scale and not by_hand)
    return computed(make_study, dataset, replace(protocol, scale=scale), hold_out=False), order, rate


def _steps(dataset: Dataset) -> None:
    study, order, rate = _walk(dataset)
    plane = pickers.plane(study)
    found = computed(steps, plane, order, rate)
    ending = "stops with no row wrong after" if found.converged else "is still making mistakes after"
    show.chart(
        stepping.stepper(plane, found.table),
        "Drag the slider or tick Play. The ringed row was wrong, and moved the dashed line to the solid "
        f"one; {quoted(study.classes[1])} is +1. On this picture it {ending} "
        f"{counted(found.updates, 'update')}. {plane.description}",
    )
    titles = {
        "step": "Update",
        "line": "Wrong row",
        "label": "Its class",
        "w1": "w₁",
        "w2": "w₂",
        "b": "b",
        "errors": "Rows wrong afterwards",
    }
    show.table(found.table[list(titles)].rename(columns=titles), placeholder="")
    show.note(
        "Rows go by their line in the file. Each update adds ηyx to w and ηy to b. With Standardise on, x "
        "is in standard deviations from the mean."
    )


def _pocket(dataset: Dataset) -> None:
    study = pickers.study(dataset)
    table = computed(variants, study, widgets.slider("Updates", "updates", 20, 1000, 100, step=10))
    st.markdown(variants_sentence(table))
    x = number("step", "Updates")
    sides = dict.fromkeys(["training", study.tested_on])
    show.pair(
        [
            curves.lines(table, x, number(side, f"Error on {side} rows", "%", zero=True), KINDS)
            for side in sides
        ],
        f"One and the same walk on {study.description}. The plain perceptron uses its latest weights, the "
        "pocket the best so far, and the averaged one their mean.",
    )


def _lines(dataset: Dataset) -> None:
    plane = pickers.plane(computed(make_study, dataset, pickers.protocol(), hold_out=False))
    found = computed(many_lines, plane)
    st.markdown(found.sentence)
    show.chart(
        planes.many_lines(plane, found),
        "Thin lines are perceptrons with different visiting orders. The thick line is the SVM's, the "
        f"dashed ones its margin, and rings mark support vectors (up to 40). {plane.description}",
    )


def _dual(dataset: Dataset) -> None:
    found = computed(primal_and_dual, *_walk(dataset))
    same = (
        "the very same updates"
        if found.identical
        else "updates that part ways where rounding tips a score of 0"
    )
    st.markdown(
        f"On {counted(found.rows, 'training row')}, the two forms make {same}: {found.updates[0]:,} in the "
        f"primal and {found.updates[1]:,} in the dual. Each α is η times the mistakes on its row."
    )
    with st.grid(2, min_column_width=260):
        show.table(found.weights)
        show.table(found.alpha.set_axis(["Line", "Class", "α"], axis=1))
    x, y = number("x", "Columns d, with 100 rows", type="log"), number("y", "Milliseconds", type="log")
    show.pair(
        [grids.gram(found.gram), curves.lines(computed(timing), x, y, dots=True, height=240)],
        "The Gram matrix of the first training rows, and time measured here on generated data. A visit "
        "costs the primal d products and the dual n, so the dual pays once d is well past n.",
    )


def _kernels(dataset: Dataset) -> None:
    configs = [ModelConfig("perceptron_dual", {"kernel": kernel, "epochs": 50}) for kernel in KERNELS]
    for title, plane in (("XOR", computed(generated_plane, "xor", {"rows": 200})), ("Your data", None)):
        show.heading(title)
        plane = plane or pickers.plane(pickers.study(dataset))
        colours = class_palette(plane.study)
        pictures = [
            planes.picture(
                plane, planes.regions(found.regions, colours), title=f"{kernel}: {found.accuracy:.0%} right"
            )
            for kernel, found in zip(KERNELS, computed(boundaries, plane, configs), strict=True)
            if not found.failure
        ]
        show.charts(
            pictures,
            f"The dual perceptron with three kernels, scored on {plane.study.tested_on} rows. "
            f"{plane.description}",
            most=3,
        )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
