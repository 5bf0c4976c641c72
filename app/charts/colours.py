"""One colour for each model and each class, on every page and in both themes.

The first colours are Paul Tol's and Okabe and Ito's, which readers with colour blindness can tell apart.
"""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from zlib import crc32

from clflab.core.boundaries.study import Study
from clflab.core.evaluation.summary import Summary
from clflab.core.models.registry import MODELS

type Palette = dict[str, str]  # a colour for each label of a legend

GREY = "#888888"
BLUE, ORANGE, TEAL, RED = "#0077BB", "#EE7733", "#009988", "#CC3311"
SERIES = [BLUE, ORANGE, TEAL, "#CC79A7", "#33BBEE", RED, "#DDAA33", "#8877DD"]
SIDES = {"training": BLUE, "held-out": ORANGE}

GOLDEN_ANGLE = 0.381966  # of a full turn, which keeps successive hues far apart
LIGHTNESSES = (0.42, 0.56, 0.68)  # all readable on white and on black
SATURATION = 0.6


def _generated(number: int) -> str:
    lightness = LIGHTNESSES[number % len(LIGHTNESSES)]
    shade = hls_to_rgb(number * GOLDEN_ANGLE % 1, lightness, SATURATION)
    return "#" + "".join(f"{round(255 * part):02X}" for part in shade)


def _series_colour(position: int) -> str:
    return SERIES[position] if position < len(SERIES) else _generated(position)


def translucent(shade: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(shade.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def palette(labels: Iterable[str]) -> Palette:
    """For classes in their sorted order, or for any other few things."""
    return {label: _series_colour(position) for position, label in enumerate(dict.fromkeys(labels))}


def class_palette(study: Study) -> Palette:
    """Classes keep their colours when two are picked out."""
    places = zip(study.classes, study.origins, strict=True)
    return {label: GREY if place < 0 else _series_colour(place) for label, place in places}


def model_colour(key: str) -> str:
    """The registry's colour. A second copy, or a user's own model, gets one that follows from its key."""
    info = MODELS.get(key)
    return info.colour if info and info.colour else _generated(crc32(key.encode()))


def registry_palette(model_ids: Iterable[str]) -> Palette:
    """For a legend of these models under their usual names."""
    return {MODELS[model_id].name: model_colour(model_id) for model_id in model_ids}


def model_palette(summary: Summary) -> Palette:
    """The first model of each sort has the registry's colour, whatever its user named it."""
    colours: Palette = {}
    for key, model in sorted(summary.models.items(), key=lambda item: (item[0] != item[1].id, item[0])):
        usual = model_colour(model.id)
        is_first = model.id in MODELS and usual not in colours.values()
        colours[model.name] = usual if is_first else model_colour(key)
    return {model.name: colours[model.name] for model in summary.models.values()}
