"""The perceptron's updates, stepped through or played in the browser with no rerun."""

import pandas as pd

from clflab.core.boundaries.plane import Plane

from .colours import GREY, SERIES
from .planes import ENDS, picture, ring
from .spec import Spec, layer

MILLISECONDS_PER_STEP = 800


def stepper(plane: Plane, steps: pd.DataFrame) -> Spec:
    last = int(steps["step"].max())
    captions = [
        ("Start" if not step else f"Update {step}: row {line} was wrong")
        + f". w = ({w1:.4g}, {w2:.4g}), b = {b:.4g}"
        for step, line, w1, w2, b in steps[["step", "line", "w1", "w2", "b"]].itertuples(index=False)
    ]
    wrong = steps[["step"]].assign(x=steps["wrong_x"], y=steps["wrong_y"])
    lines = steps[["step", "x", "y", "x2", "y2"]]
    words = {"x": 0, "y": -12, "align": "left", "fontSize": 13, "color": GREY, "fontWeight": "bold"}
    spec = picture(
        plane,
        _at(layer(lines, "rule", {"color": GREY, "strokeDash": [5, 4], "clip": True}, **ENDS), "step - 1"),
        _at(layer(lines, "rule", {"color": SERIES[2], "strokeWidth": 3, "clip": True}, **ENDS), "step"),
        over=(
            _at(ring(wrong, "The row that was wrong"), "step"),
            _at(layer(steps[["step"]].assign(text=captions), "text", words, text={"field": "text"}), "step"),
        ),
        height=360,
        legend=True,
    )
    # Vega-Lite hands `on` to Vega unchanged, which is the only way to get a timer.
    tick = {
        "events": {"type": "timer", "throttle": MILLISECONDS_PER_STEP},
        "update": f"play ? (step + 1) % {last + 1} : step",
    }
    slider = {"input": "range", "min": 0, "max": last, "step": 1, "name": "Update "}
    params = [
        {"name": "step", "value": min(1, last), "bind": slider, "on": [tick]},
        {"name": "play", "value": False, "bind": {"input": "checkbox", "name": "Play "}},
    ]
    return spec | {"params": params, "usermeta": {}}


def _at(drawn: Spec, step: str) -> Spec:
    return drawn | {"transform": [{"filter": f"datum.step == {step}"}]}
