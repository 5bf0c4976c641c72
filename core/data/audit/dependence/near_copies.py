"""Rows that differ only a little from one another, as after jittering, rounding or a repeated reading.

Among independent rows, the distances to a row's neighbours grow steadily. Near copies leave a gap: a few
rows are very close, and the next is as far off as any stranger.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from ....arrays import Floats, Ints, Mask, blocks
from ....execution import IMPORT_LOCK
from ....folds import linked
from .spaces import MIN_ROWS, ColumnSpace, Space, WordSpace
from .survey import Survey

PROBES = 64  # rows whose neighbours are looked at
MAX_NEIGHBOURS = 40
ROWS_PER_NEIGHBOUR = 10  # larger clumps are classes or kinds, not copies
MIN_SPACING = 10  # of a gap, in mean spacings; chance gives this once in 20,000
MIN_RATIO = 1.2  # of the distances on the two sides of a gap
MIN_PROBES = 8
MAX_DISAGREEMENT = 0.15  # of copies' labels, as a share of the nearest strangers'
MAX_CLUMP_DISAGREEMENT = 0.8
CLUMPED = 0.7
TINY = 2.0**-20
SIGMAS = 2.5
LINKS = 8
MAX_EXACT_ROWS = 10_000
TREE_COLUMNS = 8
MAX_UNIT_SHARE = 0.1
SHRINKAGES = (1, 0.9, 0.8, 0.7)
# Copies that leave no gap.
MIN_COLUMNS = 4
MIN_DIMENSION = 3
MIXES_PER_ROW = 1_000
STRANGERS = 0.65  # of the disagreement that chance gives
LOOSE_SIGMAS = 4.5
MAX_NEAREST = 0.4  # of the strangers' disagreement


@dataclass(frozen=True)
class NearCopies:
    units: Ints  # a number for each of the survey's rows, which its near copies share


@dataclass(frozen=True)
class _Probes:
    """For some rows, the nearest others from the closest on."""

    distances: Floats  # (probes, neighbours)
    differs: Mask  # whether each neighbour is of another class than the probe
    by_chance: float  # how often any row is


def find_near_copies(survey: Survey) -> NearCopies | None:
    if len(survey) < MIN_ROWS:
        return None
    continuous = np.flatnonzero(survey.measured & survey.sample.continuous)
    searches: list[tuple[Space, bool, bool]] = []  # whether to look for a gap, and for loose copies
    if len(continuous) >= 2:
        searches.append((ColumnSpace(survey, continuous), True, len(continuous) >= MIN_COLUMNS))
    # Rows can also differ in a cell or two, if there are enough mixes of values for that to be rare.
    measured = np.flatnonzero(survey.measured)
    roomy = np.log(survey.sample.distinct[measured]).sum() >= np.log(MIXES_PER_ROW * len(survey))
    if len(continuous) < MIN_COLUMNS and len(measured) >= 2 * MIN_COLUMNS and roomy:
        searches.append((ColumnSpace(survey, measured), False, True))
    if "text" in survey.guesses:
        searches.append((WordSpace(survey, survey.guesses.index("text")), True, False))

    everything = np.arange(len(survey))
    for space, at_gap, loose in searches:
        probes = _probe(space, survey.y)
        radius = _radius_at_gap(probes) if at_gap else None
        if radius and (copies := _link(space.points(everything), radius)):
            return copies
        radius = _radius_by_labels(probes) if loose else None
        if radius and (copies := _link(space.points(everything), radius, survey.y)):
            return copies
    return None


def _neighbours(points: Floats, queries: Ints, count: int) -> tuple[Ints, Floats]:
    """Each query's nearest other rows and their distances, nearest first."""
    squares = points[queries] @ (-2 * points.T)
    squares += np.square(points).sum(axis=1)
    squares[np.arange(len(queries)), queries] = np.inf
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    # The expansion above loses small distances to rounding, so these are measured again.
    distances = np.sqrt(np.square(points[nearest] - points[queries, None]).sum(axis=2))
    order = distances.argsort(axis=1)
    return np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)


def _probe(space: Space, y: Ints) -> _Probes:
    rows = space.searched_rows()
    y = y[rows]
    probes = _of_every_class(y)
    count = min(MAX_NEIGHBOURS, len(y) // ROWS_PER_NEIGHBOUR) + 1
    nearest, distances = _neighbours(space.points(rows), probes, count)
    by_chance = 1 - float(np.bincount(y)[y[probes]].mean()) / len(y)
    return _Probes(np.maximum(distances, TINY), y[nearest] != y[probes, None], by_chance)


def _spacings(distances: Floats) -> tuple[Floats, float]:
    """j·ln(d[j+1] / d[j]) and its usual size, which is 1 / dimension among independent rows."""
    spacings = np.arange(1, distances.shape[1]) * np.log(distances[:, 1:] / distances[:, :-1])
    return np.asarray(spacings), float(np.median(spacings) / np.log(2))


def _radius_at_gap(probes: _Probes) -> float | None:
    """The distance within which rows are copies, if they leave a gap and give their labels away."""
    distances = probes.distances
    spacings, usual = _spacings(distances)
    gaps = np.where(distances[:, 1:] >= MIN_RATIO * distances[:, :-1], spacings, 0)
    with_gap = np.flatnonzero(gaps.max(axis=1) > MIN_SPACING * usual)
    if len(with_gap) < MIN_PROBES:
        return None
    last = gaps[with_gap].argmax(axis=1)
    inside = np.arange(distances.shape[1]) <= last[:, None]
    among_copies = float(probes.differs[with_gap].mean(axis=1, where=inside).mean())
    among_strangers = float(probes.differs[with_gap].mean(axis=1, where=~inside).mean())
    inner = float(np.median(distances[with_gap, last]))
    outer = float(np.median(distances[with_gap, last + 1]))
    # Copies share their label. Where nearly every row is in a clump, labels that merely tend to will do.
    clumped = len(with_gap) >= CLUMPED * len(distances) and inner > TINY
    allowed = (MAX_CLUMP_DISAGREEMENT if clumped else MAX_DISAGREEMENT) * among_strangers
    error = sqrt(among_strangers * (1 - among_strangers) / len(with_gap))
    if among_copies >= min(allowed, among_strangers - SIGMAS * error):
        return None
    return sqrt(inner * outer)


def _radius_by_labels(probes: _Probes) -> float | None:
    """The same for copies too loose to leave a gap.

    In several dimensions the nearest row is not much nearer than the twentieth. So no real boundary lets the
    one nearly always share a row's class while the other hardly does.
    """
    differs = probes.differs
    among_nearest = differs[:, 0].mean()
    among_strangers = differs[:, differs.shape[1] // 2 :].mean()
    if among_strangers < STRANGERS * probes.by_chance or among_nearest > MAX_NEAREST * among_strangers:
        return None
    error = sqrt(among_strangers * (1 - among_strangers) / len(differs))
    if (
        among_nearest >= among_strangers - LOOSE_SIGMAS * error
        or _spacings(probes.distances)[1] > 1 / MIN_DIMENSION
    ):
        return None
    # Up to where a pair is as likely to be of strangers as of copies.
    order = probes.distances.argsort(axis=None)
    evidence = np.cumsum(among_strangers / 2 - differs.take(order))
    return float(probes.distances.take(order[evidence.argmax()]))


def _of_every_class(y: Ints) -> Ints:
    """As many rows of each class, since often only a rare class was copied."""
    order = np.argsort(y, kind="stable")
    weights = np.cumsum(1 / np.bincount(y)[y[order]])
    return np.unique(order[np.searchsorted(weights, (np.arange(PROBES) + 0.5) / PROBES * weights[-1])])


def _link(points: Floats, radius: float, y: Ints | None = None) -> NearCopies | None:
    """Join each row to its nearest neighbours within `radius`; given `y`, only to those of its class."""
    rows = np.arange(len(points))
    count = min(LINKS, len(rows) - 1)
    if len(rows) <= MAX_EXACT_ROWS:
        parts = blocks(len(rows), len(rows))
        nearest = np.vstack([_neighbours(points, rows[part], count)[0] for part in parts])
    else:
        nearest = _approximate_neighbours(points, count, radius)
    distances = np.column_stack([np.linalg.norm(points[other] - points, axis=1) for other in nearest.T])
    if y is not None:
        distances[y[nearest] != y[:, None]] = np.inf
    # A few links between strangers can chain much of the table into one unit.
    for shrinkage in SHRINKAGES:
        close = distances <= shrinkage * radius
        units = linked(len(rows), np.nonzero(close)[0], nearest[close])
        if np.bincount(units).max() <= MAX_UNIT_SHARE * len(units):
            return NearCopies(units)
    return None


def _approximate_neighbours(points: Floats, count: int, radius: float) -> Ints:
    """A tree is quick only in a few dimensions. Where it finds no neighbour, the row itself stands in."""
    with IMPORT_LOCK:
        from scipy.spatial import KDTree

    few = points[:, :TREE_COLUMNS]
    reach = radius * np.sqrt(few.shape[1] / points.shape[1])
    nearest = KDTree(few, balanced_tree=False).query(few, count + 1, eps=1, distance_upper_bound=2 * reach)[1]
    return np.asarray(np.where(nearest < len(points), nearest, np.arange(len(points))[:, None]))
