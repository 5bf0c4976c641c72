"""A decision tree, drawn with one line for each node so that long conditions fit on any screen."""

import numpy as np
import pandas as pd

from .colours import GREY, palette
from .spec import ROW_HEIGHT, Spec, chart, colour, layer, number_tips, text_tips

INDENT = 22  # pixels for each level


def tree_chart(nodes: pd.DataFrame, classes: list[str]) -> Spec:
    answers = zip(nodes["condition"], nodes["label"], nodes["probability"], nodes["rows"], strict=True)
    nodes = nodes.assign(
        x=(nodes["depth"] + 0.5) * INDENT,
        y=(np.arange(len(nodes)) + 0.5) * ROW_HEIGHT,
        text=[
            f"{condition}: {label} ({chance:.0%} of {rows:,} rows)"
            for condition, label, chance, rows in answers
        ],
    )
    branches = nodes.iloc[1:].assign(
        parent_x=nodes["x"] - INDENT, parent_y=(nodes["parent"] + 0.5) * ROW_HEIGHT
    )

    def pixels(field: str) -> Spec:
        return {"field": field, "type": "quantitative", "scale": None, "axis": None}

    place = {"x": pixels("x"), "y": pixels("y")}
    shade = colour(
        "label", {label: shade for label, shade in palette(classes).items() if label in set(nodes["label"])}
    )
    size = {"condition": {"test": "datum.is_leaf", "value": 200}, "value": 50}
    hover = text_tips(condition="Condition", label="Predicts", rows="Training rows") + number_tips(
        probability="Probability"
    )
    words = {
        "align": "left",
        "dx": 13,
        "fontSize": 13,
        "color": "currentColor",
        "limit": {"expr": "width - datum.x - 13"},
    }
    return chart(
        layer(
            branches, "rule", {"color": GREY}, x=pixels("parent_x"), y=pixels("parent_y"), y2={"field": "y"}
        ),
        layer(branches, "rule", {"color": GREY}, x=pixels("parent_x"), x2={"field": "x"}, y=pixels("y")),
        layer(nodes, "circle", {"opacity": 1}, **place, color=shade, size=size, tooltip=hover),
        layer(nodes, "text", words, **place, text={"field": "text"}, tooltip=hover),
        height=ROW_HEIGHT * len(nodes),
    )
