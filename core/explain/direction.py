"""Which way a column moves the positive class, read from the shuffles that measured its importance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..data.features import Features
from . import cycles
from .groups import MIN_NAMED_ROWS, OTHER, Groups, grouped

# "levels": a category, which has no order. "mixed": it depends on other columns, or goes up and down.
Direction = Literal["rises", "falls", "valley", "peak", "levels", "mixed", ""]

MIN_EXPLAINED = 0.2  # of the changes' variance, for the column to have a direction of its own
MIN_TURN = 0.25  # of the effect's whole range, for a turn in it to count
MAX_LEVELS = 24


@dataclass(frozen=True)
class Moves:
    """Rows that were given another row's value, and how their probability or score changed."""

    receivers: Ints
    donors: Ints
    changes: Floats


def direction(features: Features, name: str, moves: list[Moves]) -> tuple[Direction, str]:
    """The direction, and the group in which the positive class is highest, if it is large enough to name."""
    if features.type_of(name) == "text":
        return "", ""
    changes = np.concatenate([move.changes for move in moves])
    both = np.concatenate([move.receivers for move in moves] + [move.donors for move in moves])
    rows, places = np.unique(both, return_inverse=True)
    values = features.values(name).iloc[rows]
    readings = [values]
    if features.type_of(name) == "date":
        readings += [cycles.labelled(values, cycle) for cycle in cycles.LABELS]
    fits = [_fitted(grouped(reading, max_levels=MAX_LEVELS), places, changes) for reading in readings]
    explained, groups, effects = max(fits, key=lambda fit: fit[0])
    if explained <= MIN_EXPLAINED * (changes @ changes):
        return "mixed", ""

    top = int(effects.argmax())
    is_named = groups.sizes[top] >= MIN_NAMED_ROWS and groups.labels[top] != OTHER
    highest = groups.labels[top] if is_named else ""
    along_scale = effects[: groups.ordered]
    if len(along_scale) < 2 or np.ptp(along_scale) < MIN_TURN * np.ptp(effects):
        return "levels", highest  # for a number, what matters is whether it is blank
    return _shape(along_scale), highest


def _fitted(groups: Groups, places: Ints, changes: Floats) -> tuple[float, Groups, Floats]:
    """Least squares for changes of effect[new group] − effect[old group], and how much it explains."""
    old, new = groups.codes[places].reshape(2, -1)
    one_hot = np.eye(len(groups.labels))
    design = one_hot[new] - one_hot[old]
    effects = np.linalg.lstsq(design.T @ design, design.T @ changes)[0]
    return float(((design @ effects) ** 2).sum()), groups, effects


def _shape(effects: Floats) -> Direction:
    turn = MIN_TURN * np.ptp(effects)
    rises = (effects - np.minimum.accumulate(effects)).max() > turn
    falls = (np.maximum.accumulate(effects) - effects).max() > turn
    if rises != falls:
        return "rises" if rises else "falls"
    dips = min(effects[0], effects[-1]) - effects.min() > turn
    bulges = effects.max() - max(effects[0], effects[-1]) > turn
    if dips == bulges:
        return "mixed"
    return "valley" if dips else "peak"
