"""Training: watching the iterative models learn."""

import pandas as pd

from clflab.app.charts import curves, lesson_charts, planes
from clflab.app.charts.colours import SIDES, Palette, class_palette, model_colour
from clflab.app.charts.spec import Spec, guide, number
from clflab.app.components import show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import pickers, wall
from clflab.app.lessons.wall import HEIGHT, Slide
from clflab.core.boundaries.plane import boundaries
from clflab.core.experiment import ModelConfig
from clflab.core.lessons import races
from clflab.core.lessons.flexibility import DEGREES, penalty_path, setting_curve
from clflab.core.lessons.landscape import landscape, update_sizes
from clflab.core.lessons.training import ITERATIVE, progress
from clflab.core.lessons.wording import training as words
from clflab.core.text import quoted
from clflab.core.theory.losses import LOSSES

ALL = "all"
CONTESTS = {"rates": "Three rates", "length": "Rate or length", "start": "Two starts"}
PENALTIES = {"l2": "L2 (shrinks)", "l1": "L1 (selects)"}
DRAWN_DEGREES = (1, 3, 10)
TALLEST_LOSS = 300  # times the loss at the start; a diverging curve leaves the chart there


def render() -> None:
    wall.page(
        "training",
        "Watch them learn",
        curves=("Loss curves", _curves),
        race=("Optimisers", _race),
        rates=("Learning rates", _rates),
        landscape=("Loss landscape", _landscape),
        penalty=("Penalty", _penalty),
        degree=("Polynomial degree", _degree),
    )


def _curves() -> None:
    slide = Slide()
    names, configs = pickers.models(ITERATIVE)
    with slide.controls:
        key = widgets.choice("Model", "learner", {ALL: "All of them"} | names, width=170)
    if key == ALL:
        _all_curves(slide, names, configs)
    else:
        _one_curve(slide, names[key], configs[key])


def _loss_and_error(table: pd.DataFrame, loss: str, colours: Palette, under: list[Spec]) -> list[Spec]:
    steps = curves.steps_axis("step", "Updates of the weights", table["step"].max())
    errors = lesson_charts.error_axis("error", "0/1 error", table["error"])
    height = HEIGHT - 20 * len(colours)
    return [
        curves.lines(table, steps, number("loss", loss, zero=True), colours, under=under, height=height),
        curves.lines(table, steps, errors, colours, height=height),
    ]


def _all_curves(slide: Slide, names: dict[str, str], configs: dict[str, ModelConfig]) -> None:
    with slide.settings:
        study = pickers.study(pickers.binary())
    with slide.controls:
        side = widgets.buttons("Rows", "curve rows", {side: side.capitalize() for side in study.sides})
    by_name = {names[key]: computed(progress, study, config) for key, config in configs.items()}
    table = pd.concat(path.table.assign(series=name) for name, path in by_name.items())
    colours = {name: model_colour(key) for key, name in names.items()}
    slide.explain(words.all_models(by_name, side))
    slide.draw(
        _loss_and_error(table[table["side"] == side], "Each model's own loss", colours, []),
        f"The curves are the models' real paths on {side} rows, from {study.description}. A bar over a "
        "formula is its mean over the training rows at the end. Losses of different sorts cannot be "
        "compared; errors can.",
    )


def _one_curve(slide: Slide, name: str, config: ModelConfig) -> None:
    with slide.settings:
        study = pickers.study(pickers.binary() if config.info.model.binary_only else None)
    path = computed(progress, study, config)
    optimum = [] if path.optimum is None else guide("y", path.optimum, "training optimum")
    colours = {side: SIDES[side] for side in study.sides}
    slide.explain(words.one_model(name, path))
    slide.draw(
        _loss_and_error(
            path.table.rename(columns={"side": "series"}), LOSSES[path.loss].name, colours, optimum
        ),
        f"The curves are the model's real path, on {study.description}. The training loss includes the "
        "penalty. A held-out curve that turns up while the training curve falls shows overfitting.",
    )


def _race() -> None:
    slide = Slide()
    with slide.controls:
        passes = widgets.slider("Passes over the rows", "passes", 5, 100, 30, width=170)
        rate = widgets.number_field("SGD's rate η", "rate", 1e-4, 100.0, 0.1, step=0.05, width=160)
    race = computed(races.optimiser_race, pickers.study(), passes, rate)
    table = pd.concat(lap.curve.assign(series=lap.runner.name) for lap in race.laps)
    table["milliseconds"] = 1000 * table["seconds"]
    gap = number("gap", "Loss above the optimum", ".0e", type="log")
    slide.explain(words.optimisers(race, rate))
    slide.draw(
        [
            curves.lines(table, number("passes", "Passes over the rows"), gap, height=HEIGHT - 100),
            curves.lines(table, number("milliseconds", "Milliseconds", type="log"), gap, height=HEIGHT - 100),
        ],
        f"Four optimisers minimise one logistic objective on {race.rows:,} training rows. Lower is better. "
        "Each step of Newton's method counts as one pass, but costs more time.",
    )


def _rates() -> None:
    slide = Slide()
    multiple = 1
    with slide.controls:
        contest = widgets.buttons("Compare", "contest", CONTESTS)
        if contest == "rates":
            multiple = widgets.slider(
                "Times below and above the safe rate", "multiple", 2, 300, 100, width="stretch"
            )
    race = computed(races.rate_race, pickers.study(), contest, multiple)
    table = pd.concat(lap.curve.assign(series=words.label(lap)) for lap in race.laps)
    top = min(table["loss"].max(), TALLEST_LOSS * table["loss"].iloc[0])
    y = number(
        "loss", "Cross-entropy (log scale)", type="log", domain=[0.8 * race.optimum, 1.1 * top], nice=False
    )
    optimum = guide("y", race.optimum, "optimum")
    slide.explain(words.rates(race, contest))
    slide.draw(
        [
            curves.lines(
                table, number("passes", "Steps of gradient descent"), y, under=optimum, height=HEIGHT - 30
            )
        ],
        f"The curves are logistic regression's loss on {race.rows:,} training rows, and each is named by "
        "what it does. The safe rate is cautious, so a larger one is often faster before it becomes too "
        "large.",
    )


def _landscape() -> None:
    slide = Slide()
    with slide.settings:
        plane = pickers.plane(pickers.study(pickers.binary()))
    with slide.controls:
        passes = widgets.slider("Passes over the rows", "passes", 5, 100, 30)
    shape = computed(landscape, plane, passes)
    surfaces = (shape.entropy, shape.squared)
    slide.explain(words.landscape(shape))
    slide.draw(
        [lesson_charts.contours(shape, surface, HEIGHT - 110) for surface in surfaces],
        "The lines are contours of the training loss for a model of one coordinate, "
        f"{quoted(plane.titles[0])}, rescaled to a mean of 1 and a spread of 1. The optimisers' paths start "
        "at (0, 0).",
    )
    slices = pd.concat(surface.slice.assign(series=surface.name) for surface in surfaces)
    show.pair(
        [
            curves.lines(
                slices,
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
        "The squared loss levels off on both sides, so it is not convex. SGD adds σ(−ys) of a row, where the "
        "perceptron adds all of it or nothing.",
    )


def _penalty() -> None:
    slide = Slide()
    with slide.controls:
        penalty = widgets.buttons("Penalty", "penalty", PENALTIES)
    study = pickers.study()
    path = computed(penalty_path, study, penalty)
    x = number("x", f"{penalty.upper()} penalty λ", "~g", type="log", nice=False)
    slide.explain(words.penalty(path, penalty))
    slide.draw(
        [
            curves.lines(path.weights, x, number("y", "Weight"), height=HEIGHT - 130),
            lesson_charts.error_lines(path.curve, x, HEIGHT - 20),
        ],
        f"Logistic regression is fitted on {path.rows:,} training rows at each penalty. The first chart "
        f"follows its largest weights for {quoted(study.classes[-1])}.",
    )


def _degree() -> None:
    slide = Slide()
    with slide.settings:
        plane = pickers.plane(pickers.study(pickers.binary()))
    with slide.controls:
        l2 = widgets.number_field("L2 penalty", "degree l2", 1e-6, 1e4, 0.0001, step=0.1)
    curve = computed(setting_curve, plane.study, ModelConfig("logistic", {"l2": l2}), "degree", DEGREES)
    slide.explain(words.degree(curve, l2))
    slide.draw(
        [lesson_charts.error_lines(curve, number("x", "Polynomial degree"), HEIGHT)],
        "Too low a degree misses the shape. Too high a degree fits noise, so that the two errors part, and a "
        "larger penalty tames that.",
    )
    colours = class_palette(plane.study)
    configs = [ModelConfig("logistic", {"l2": l2, "degree": degree}) for degree in DRAWN_DEGREES]
    pictures = [
        planes.picture(plane, planes.regions(boundary.regions, colours), title=f"Degree {degree}")
        for degree, boundary in zip(DRAWN_DEGREES, computed(boundaries, plane, configs), strict=True)
    ]
    show.pictures(pictures, plane.description, colours)


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
