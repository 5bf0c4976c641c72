"""Charts that are tables of coloured cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .spec import Spec, chart, colour, layer, names, tips

MAX_LABELLED = 12
PICK = "pick"
_BLUES = {"range": ["#E8F1F8", "#005A94"]}


def _text(field: str, form: str, dark_from: str, size: int = 12) -> Spec:
    shade = {"condition": {"test": dark_from, "value": "white"}, "value": "#1A1A1A"}
    return {"text": {"field": field, "format": form}, "color": shade, "size": {"value": size}}


def confusion(
    table: ArrayLike, classes: Sequence[str], title: str, rates: bool = False, clickable: bool = False
) -> Spec:
    """Shaded by the share of each true class, so that a rare class is as readable as a common one."""
    counts, many = np.asarray(table), len(classes) > MAX_LABELLED
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = [
        {
            "actual": classes[a],
            "predicted": classes[p],
            "a": a,
            "p": p,
            "rows": counts[a, p],
            "share": shares[a, p],
        }
        for a, p in np.argwhere(counts >= many).tolist()
    ]
    upright = sum(map(len, classes)) <= 26
    small = {"labelFontSize": 9} if many else {}
    x = names(
        "predicted", "Predicted", list(classes), labelAngle=0 if upright else -45, labelLimit=100, **small
    )
    y = names("actual", "True class", list(classes), labelLimit=100, **small)
    shade = {
        "field": "share",
        "type": "quantitative",
        "scale": _BLUES | {"domain": [0, 1], "type": "sqrt"},
        "legend": None,
    }
    hover = tips(actual="True class", predicted="Predicted", rows="Rows", share="Share of the true class#")
    boxes = layer(
        cells, "rect", {"cursor": "pointer"} if clickable else {}, x=x, y=y, fill=shade, tooltip=hover
    )
    if clickable:
        boxes["params"] = [{"name": PICK, "select": {"type": "point", "fields": ["a", "p"], "toggle": False}}]
    words = _text("share", ".0%", "datum.share > 0.35") if rates else _text("rows", ",", "datum.share > 0.35")
    words["size"]["value"] = 13 if len(classes) < 6 else 9
    labels = [] if many else [layer(cells, "text", x=x, y=y, tooltip=hover, **words)]
    height = int(np.clip(24 * len(classes), 120, max(300, 11 * len(classes))))
    # With many classes, empty cells are not drawn, and must not look darkest on a dark page.
    return chart(boxes, *labels, height=height, title=title, view={"fill": "#FAFCFE"})


def pairwise(table: pd.DataFrame) -> Spec:
    order = list(dict.fromkeys(table["model"]))
    x, y = names("rival", "Against", order, labelAngle=-40), names("model", "Model", order)
    findings = {"better": "#77BBEE", "as good": "#77CCBB", "cannot tell": "#DDDDDD", "worse": "#EEAA77"}
    hover = tips(model="Model", rival="Against", finding="Finding", lead="Lead#", low="From#", high="To#")
    numbers = {"fontSize": 10, "color": "#1A1A1A", "opacity": {"expr": f"width > {34 * len(order)} ? 1 : 0"}}
    return chart(
        layer(table, "rect", x=x, y=y, color=colour("finding", findings), tooltip=hover),
        layer(table, "text", numbers, x=x, y=y, text={"field": "lead", "format": "+.3f"}, tooltip=hover),
        height=30 * len(order),
    )


def gram(table: pd.DataFrame) -> Spec:
    x, y = (
        {"field": field, "type": "ordinal", "title": "Line", "axis": {"labelAngle": 0, "labelOverlap": True}}
        for field in ("column", "row")
    )
    shade = {"field": "value", "type": "quantitative", "scale": _BLUES, "title": "x·z"}
    cells = layer(
        table, "rect", x=x, y=y, fill=shade, tooltip=tips(row="Line", column="Other line", value="x·z#")
    )
    words = _text("value", ".3~g", f"datum.value > {(table['value'].min() + table['value'].max()) / 2}")
    return chart(cells, *[layer(table, "text", x=x, y=y, **words)] * (len(table) <= 36), height=260)
