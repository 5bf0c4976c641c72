"""Charts that are tables of coloured cells."""

from collections.abc import Sequence
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .spec import Spec, chart, colour, layer, names, number_tips, text_tips

PICK = "pick"  # the name of the selection that a click makes
MAX_ROOMY_CLASSES = 5
MAX_LABELLED_CLASSES = 12
MAX_LABELLED_CELLS = 36
MAX_LEVEL_LETTERS = 26  # of all the classes together, past which their labels slant
INK = "#1A1A1A"
BLUES = {"range": ["#E8F1F8", "#005A94"]}
DARK_CELL = "datum.share > 0.35"
FINDINGS = {"better": "#77BBEE", "as good": "#77CCBB", "cannot tell": "#DDDDDD", "worse": "#EEAA77"}


def _cell_text(field: str, form: str, is_dark: str, size: int = 12) -> Spec:
    shade = {"condition": {"test": is_dark, "value": "white"}, "value": INK}
    return {"text": {"field": field, "format": form}, "color": shade, "size": {"value": size}}


def _column_labels(classes: Sequence[str]) -> Spec:
    """Labels that do not fit side by side slant, but Chinese and Japanese ones run down, upright."""
    letters = "".join(classes)
    wide_letters = sum(east_asian_width(letter) == "W" for letter in letters)
    if len(letters) + wide_letters <= MAX_LEVEL_LETTERS:
        return {"labelAngle": 0}
    if 2 * wide_letters > len(letters):
        return {"labelAngle": 0, "labelExpr": "slice(split(datum.label, ''), 0, 12)"}
    return {"labelAngle": -45}


def confusion(
    table: ArrayLike, classes: Sequence[str], title: str, rates: bool = False, clickable: bool = False
) -> Spec:
    """Shaded by the share of each true class, so that a rare class is as readable as a common one."""
    counts = np.asarray(table)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    crowded = len(classes) > MAX_LABELLED_CLASSES
    cells = [
        {
            "actual": classes[row],
            "predicted": classes[column],
            "row": row,
            "column": column,
            "rows": counts[row, column],
            "share": shares[row, column],
        }
        for row, column in np.ndindex(counts.shape)
        if counts[row, column] or not crowded
    ]
    labels = {"labelLimit": 100, "labelFontSize": 9} if crowded else {"labelLimit": 100}
    x = names("predicted", "Predicted", list(classes), **_column_labels(classes), **labels)
    y = names("actual", "True class", list(classes), **labels)
    scale = BLUES | {"domain": [0, 1], "type": "sqrt"}
    shade = {"field": "share", "type": "quantitative", "scale": scale, "legend": None}
    hover = text_tips(actual="True class", predicted="Predicted", rows="Rows")
    hover += number_tips(share="Share of the true class")

    boxes = layer(cells, "rect", x=x, y=y, fill=shade, tooltip=hover)
    if clickable:
        boxes["mark"]["cursor"] = "pointer"
        selection = {"type": "point", "fields": ["row", "column"], "toggle": False}
        boxes["params"] = [{"name": PICK, "select": selection}]
    layers = [boxes]
    if not crowded:
        field, form = ("share", ".0%") if rates else ("rows", ",")
        words = _cell_text(field, form, DARK_CELL, size=13 if len(classes) <= MAX_ROOMY_CLASSES else 9)
        layers.append(layer(cells, "text", x=x, y=y, tooltip=hover, **words))
    height = int(np.clip(24 * len(classes), 120, max(300, 11 * len(classes))))
    # With many classes, empty cells are not drawn, and must not look darkest on a dark page.
    return chart(*layers, height=height, title=title, view={"fill": "#FAFCFE"})


def pairwise(table: pd.DataFrame) -> Spec:
    order = list(dict.fromkeys(table["model"]))
    x = names("rival", "Against", order, labelAngle=-40)
    y = names("model", "Model", order)
    hover = text_tips(model="Model", rival="Against", finding="Finding")
    hover += number_tips(lead="Lead", low="From", high="To")
    where_they_fit = {"expr": f"width > {34 * len(order)} ? 1 : 0"}
    numbers = {"fontSize": 10, "color": INK, "opacity": where_they_fit}
    return chart(
        layer(table, "rect", x=x, y=y, color=colour("finding", FINDINGS), tooltip=hover),
        layer(table, "text", numbers, x=x, y=y, text={"field": "lead", "format": "+.3f"}, tooltip=hover),
        height=30 * len(order),
    )


def gram(table: pd.DataFrame) -> Spec:
    axis = {"type": "ordinal", "title": "Line", "axis": {"labelAngle": 0, "labelOverlap": True}}
    x = {"field": "column", **axis}
    y = {"field": "row", **axis}
    shade = {"field": "value", "type": "quantitative", "scale": BLUES, "title": "x·z"}
    hover = text_tips(row="Line", column="Other line") + number_tips(value="x·z")
    layers = [layer(table, "rect", x=x, y=y, fill=shade, tooltip=hover)]
    if len(table) <= MAX_LABELLED_CELLS:
        middle = (table["value"].min() + table["value"].max()) / 2
        layers.append(
            layer(table, "text", x=x, y=y, **_cell_text("value", ".3~g", f"datum.value > {middle}"))
        )
    return chart(*layers, height=260)
