"""Perceptron: its updates, its dual form, and what happens when no line separates the classes."""

import pandas as pd
import streamlit as st
from msgspec.structs import replace

from clflab.app.charts import curves, grids, lesson_charts, planes
from clflab.app.charts.colours import class_palette
from clflab.app.charts.spec import number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, stepper, wall
from clflab.app.lessons.wall import HALF_HEIGHT, HEIGHT, Slide
from clflab.core.boundaries.plane import Plane, generated_plane
from clflab.core.boundaries.study import MIN_ROWS_TO_SPLIT, make_study
from clflab.core.data.dataset import Dataset
from clflab.core.lessons import perceptron, walk
from clflab.core.lessons.wording import perceptron as words
from clflab.core.lessons.wording.pieces import units
from clflab.core.text import quoted

ORDERS = {
    "cyclic": "In turn",
    "first": "First mistake from the top",
    "shuffled": "Shuffled",
    "random": "A random mistake",
}
UPDATE_TITLES = {
    "step": "Update",
    "line": "Wrong row",
    "label": "Its class",
    "w1": "w₁",
    "w2": "w₂",
    "errors": "Rows wrong afterwards",
}


def render() -> None:
    wall.page(
        "perceptron",
        "The perceptron",
        steps=("Step by step", _steps),
        pocket=("Pocket and averaged", _pocket),
        lines=("Many lines, one margin", _lines),
        dual=("Primal and dual", _dual),
        kernels=("Kernels", _kernels),
    )


def _is_worked_example(dataset: Dataset) -> bool:
    """A handful of points starts with a textbook's conventions."""
    return len(dataset) < MIN_ROWS_TO_SPLIT


def _picture(dataset: Dataset) -> Plane:
    """The same for every section that quotes weights, so that their numbers agree."""
    protocol = pickers.protocol()
    scale = widgets.switch("Standardise", "standardise", protocol.scale and not _is_worked_example(dataset))
    study = computed(make_study, dataset, replace(protocol, scale=scale), hold_out=False)
    return pickers.plane(study, walk.MAX_ROWS)


def _walk_settings(slide: Slide) -> tuple[Dataset, Plane, str, float]:
    """The two classes, their picture, the visiting order and the learning rate."""
    with slide.settings:
        dataset = pickers.binary()
        usual_order = "first" if _is_worked_example(dataset) else "cyclic"
        order = widgets.choice("Visiting order", "order", ORDERS, usual_order)
        rate = widgets.number_field("Learning rate η", "eta", 1e-3, 1e3, 1.0, step=0.1)
        return dataset, _picture(dataset), order, rate


def _how_to_read(plane: Plane) -> str:
    return (
        "The ringed row was wrong, and moved the dashed line to the solid one. "
        f"{quoted(plane.study.classes[1])} has y = +1, the formulas take x {units(plane.study)}, and rows "
        f"go by their line in the file. {plane.description}"
    )


def _separability(dataset: Dataset) -> None:
    st.text(words.separability(computed(perceptron.separability, dataset), dataset.classes))


def _steps() -> None:
    slide = Slide()
    dataset, plane, order, rate = _walk_settings(slide)
    primal = computed(walk.walk, plane, order, rate)
    with slide.controls:
        update = stepper.choose_update(primal)
    slide.explain(words.steps(primal, update))
    slide.draw([planes.update(plane, update, HEIGHT)], _how_to_read(plane))
    _separability(dataset)
    show.table(primal.table().rename(columns=UPDATE_TITLES))
    if len(primal.steps) <= primal.updates:
        show.note("After the first hundred updates, only some are recorded. The last is always among them.")
    stepper.play(primal, update)


def _dual() -> None:
    slide = Slide()
    _, plane, order, rate = _walk_settings(slide)
    primal = computed(walk.walk, plane, order, rate)
    dual = computed(walk.walk, plane, order, rate, dual=True)
    with slide.controls:
        update = stepper.choose_update(dual)
    slide.explain(words.dual_steps(primal, dual, update))
    slide.draw(
        [planes.update(plane, update, HEIGHT - 20)],
        "A grey disc's area is its row's α, which is η times the mistakes on it so far. "
        f"{_how_to_read(plane)}",
    )
    weights = pd.DataFrame({"Primal": primal.weights[-1], "Dual": dual.weights[-1]}, index=["w₁", "w₂", "b"])
    with st.grid(2, min_column_width=260):
        show.table(weights.rename_axis("At the end"), index=True)
        show.table(dual.final_alpha().set_axis(["Row", "Class", "α at the end"], axis=1))
    x = number("x", f"Columns d, with {walk.TIMED_ROWS} rows", type="log")
    y = number("y", "Milliseconds", type="log")
    show.pair(
        [
            grids.gram(walk.gram_corner(plane)),
            curves.lines(computed(walk.timing), x, y, dots=True, height=240),
        ],
        "The first chart is the Gram matrix of the first training rows. The second is time, measured here "
        "on generated data. A visit costs the primal d products and the dual n, so the dual pays once d is "
        "well past n.",
    )
    stepper.play(dual, update)


def _pocket() -> None:
    slide = Slide()
    with slide.settings:
        dataset = pickers.binary()
    with slide.controls:
        updates = widgets.slider("Updates", "updates", 20, 1000, 100, step=10)
    study = pickers.study(dataset)
    table = computed(perceptron.variants, study, updates)
    x = number("step", "Updates")
    errors = table[list(study.sides)].max(axis=1)
    slide.explain(words.variants(table))
    slide.draw(
        [
            lesson_charts.model_lines(
                table, x, lesson_charts.error_axis(side, f"Error on {side} rows", errors), HEIGHT - 70
            )
            for side in study.sides
        ],
        f"All three follow one and the same walk, on {study.description}.",
    )
    _separability(dataset)


def _lines() -> None:
    slide = Slide()
    with slide.settings:
        dataset = pickers.binary()
    with slide.controls:
        plane = _picture(dataset)
    lines = computed(perceptron.many_lines, plane)
    slide.explain(words.many_lines(lines, plane.study))
    slide.draw(
        [planes.many_lines(plane, lines, HEIGHT)],
        "The thin lines are perceptrons with different visiting orders. The thick line is the SVM's, the "
        f"dashed ones are its margin, and rings mark up to {planes.MAX_RINGS} support vectors. "
        f"{plane.description}",
    )


def _kernels() -> None:
    slide = Slide()
    with slide.settings:
        plane = pickers.plane(pickers.study(pickers.binary()))
    with slide.controls:
        epochs = widgets.slider("Passes over the rows", "kernel passes", 1, 100, 50)
    xor = computed(generated_plane, "xor", {"rows": 200})
    on_xor, on_yours = (computed(perceptron.kernels, shown, epochs) for shown in (xor, plane))
    pictures = [
        planes.picture(
            shown,
            planes.regions(boundary.regions, class_palette(shown.study)),
            title=f"{title}: {words.KERNEL_NAMES[kernel]}",
            height=HALF_HEIGHT,
        )
        for title, shown, kernels in (("XOR", xor, on_xor), ("Yours", plane, on_yours))
        for kernel, boundary in kernels.boundaries.items()
    ]
    slide.explain(words.kernels(on_xor, on_yours, plane.study))
    slide.draw(
        pictures,
        f"The shading is the predicted class, and the second row shows your data. {plane.description}",
        columns=3,
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
