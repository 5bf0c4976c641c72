"""One colour for each model and each class, on every page and in both themes.

The first colours are Paul Tol's and Okabe and Ito's, which readers with colour blindness can tell apart.
"""

from collections.abc import Iterable, Mapping
from colorsys import hls_to_rgb
from typing import TypeAlias

from clflab.core.boundaries.study import Study
from clflab.core.evaluation.summary import Summary
from clflab.core.models.registry import MODELS

Palette: TypeAlias = dict[str, str]

GREY = "#888888"
SERIES = ["#0077BB", "#EE7733", "#009988", "#CC79A7", "#33BBEE", "#CC3311", "#DDAA33", "#8877DD"]
SIDES = {"training": SERIES[0], "held-out": SERIES[1]}
_MODELS = [
    GREY, "#0077BB", "#EE7733", "#33BBEE", "#CC3311", "#999933", "#AA4499",
    "#DDAA33", "#EE3377", "#77AA99", "#009988", "#8877DD", "#BB7766", "#44AA33",
]  # fmt: skip


def _nth(position: int, first: list[str]) -> str:
    if position < len(first):
        return first[position]
    shade = hls_to_rgb(position * 0.381966 % 1, (0.42, 0.56, 0.68)[position % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02X}" for part in shade)


def palette(labels: Iterable[str]) -> Palette:
    """For classes in their sorted order, or for any other few things."""
    return {label: _nth(position, SERIES) for position, label in enumerate(dict.fromkeys(labels))}


def class_palette(study: Study) -> Palette:
    """Classes keep their colours when two are picked out."""
    places = zip(study.classes, study.origins, strict=True)
    return {label: GREY if place < 0 else _nth(place, SERIES) for label, place in places}


def _key_colour(key: str) -> str:
    kinds = list(MODELS)
    kind, _, copy = (key, "", "1") if key in MODELS else key.rpartition("_")
    return _nth(kinds.index(kind) + (int(copy) - 1) * len(kinds), _MODELS)


def named_palette(names: Mapping[str, str]) -> Palette:
    """From each model's key and display name."""
    return {name: _key_colour(key) for key, name in names.items()}


def model_palette(summary: Summary) -> Palette:
    return named_palette({key: model.name for key, model in summary.models.items()})


KINDS = named_palette({key: kind.name for key, kind in MODELS.items()})
