"""Rows that differ only a little from one another, as after jittering, rounding or a repeated reading.

Among independent rows, the distances to a row's neighbours grow steadily. Near copies leave a gap: a few
rows are very close, and the next is as far off as any stranger.
"""

import numpy as np

from ....arrays import Floats, Ints, blocks, spaced
from ....execution import IMPORT_LOCK
from ....folds import linked
from .survey import Survey

MIN_ROWS = 40
PROBES = 64  # rows whose neighbours are looked at
MAX_SEARCHED = 3_000
MAX_COLUMNS = 24
SCALE_ROWS = 200
FAR = 1e6  # in standard units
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


def find_near_copies(survey: Survey) -> Ints | None:
    """A number for each of the survey's rows that its near copies share; None if there are none."""
    columns = np.flatnonzero(survey.measured & survey.sample.continuous)
    if len(columns) < 2 or len(survey) < MIN_ROWS:
        return None
    columns = columns[spaced(len(columns), MAX_COLUMNS)]
    rows = _neighbourhood(survey, columns)
    radius = _radius(_points(survey, columns, rows), survey.y[rows])
    if radius is None:
        return None
    units = _link(_points(survey, columns, np.arange(len(survey))), radius)
    return units if np.bincount(units).max() <= MAX_UNIT_SHARE * len(units) else None


def _neighbourhood(survey: Survey, columns: Ints) -> Ints:
    """Of many rows, those in one box of the space: unlike a random sample, it holds its rows' copies."""
    rows = np.arange(len(survey))
    for cut in range(len(survey).bit_length()):
        if len(rows) <= MAX_SEARCHED:
            break
        values = survey.values(columns[cut % len(columns)], rows)
        middle = np.median(np.nan_to_num(values[spaced(len(rows), PROBES)]))
        rows = rows[values >= middle if cut % 2 else values <= middle]
    return rows[:MAX_SEARCHED] if len(rows) >= MIN_ROWS else np.sort(survey.sample.rows)


def _points(survey: Survey, columns: Ints, rows: Ints) -> Floats:
    """The rows, with each column in standard units and its tails drawn in. A blank is at the centre."""
    known = survey.sample.values[columns, :SCALE_ROWS]
    centres = _middles(known)
    deviations = np.abs(known - centres)
    spreads = 2 * _middles(np.where(deviations > 0, deviations, np.nan))
    points = np.empty((len(rows), len(columns)), np.float32)
    for part in blocks(len(rows), len(columns)):
        standard = (survey.block(columns, rows[part]) - centres) / spreads
        points[part] = np.arcsinh(standard.clip(-FAR, FAR).astype(np.float32)).T
    points[np.isnan(points)] = 0
    return points


def _middles(values: Floats) -> Floats:
    """The median of each row, passing over NaN; `np.nanmedian` takes several times as long."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.take_along_axis(np.sort(values), counts[:, None] // 2, axis=1)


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


def _radius(points: Floats, y: Ints) -> float | None:
    """The distance within which rows are copies, if there are such rows and they give their labels away."""
    count = min(MAX_NEIGHBOURS, len(y) // ROWS_PER_NEIGHBOUR) + 1
    probes = _probes(y)
    nearest, distances = _neighbours(points, probes, count)
    distances = np.maximum(distances, TINY)
    # For independent rows, j·ln(d[j+1] / d[j]) is exponential, with the same mean for every j.
    ratios = distances[:, 1:] / distances[:, :-1]
    spacings = np.arange(1, count) * np.log(ratios)
    mean = np.median(spacings) / np.log(2)
    gaps = np.where(ratios >= MIN_RATIO, spacings, 0)
    with_gap = np.flatnonzero(gaps.max(axis=1) > MIN_SPACING * mean)
    if len(with_gap) < MIN_PROBES:
        return None
    last = gaps[with_gap].argmax(axis=1)
    differs = y[nearest[with_gap]] != y[probes[with_gap], None]
    inside = np.arange(count) <= last[:, None]
    among_copies = float(((differs & inside).sum(axis=1) / inside.sum(axis=1)).mean())
    among_strangers = float(((differs & ~inside).sum(axis=1) / (~inside).sum(axis=1)).mean())
    error = np.sqrt(among_strangers * (1 - among_strangers) / len(with_gap))
    inner, outer = (float(np.median(distances[with_gap, place])) for place in (last, last + 1))
    # Copies share their label. Where nearly every row is in a clump, labels that merely tend to will do.
    clumped = len(with_gap) >= CLUMPED * len(probes) and inner > TINY
    allowed = (MAX_CLUMP_DISAGREEMENT if clumped else MAX_DISAGREEMENT) * among_strangers
    if among_copies >= min(allowed, among_strangers - SIGMAS * error):
        return None
    return float(np.sqrt(inner * outer))


def _probes(y: Ints) -> Ints:
    """As many rows of each class, since often only a rare class was copied."""
    order = np.argsort(y, kind="stable")
    weights = np.cumsum(1 / np.bincount(y)[y[order]])
    return np.unique(order[np.searchsorted(weights, (np.arange(PROBES) + 0.5) / PROBES * weights[-1])])


def _link(points: Floats, radius: float) -> Ints:
    """Join each row to those of its nearest neighbours that are within `radius`."""
    rows = np.arange(len(points))
    count = min(LINKS, len(rows) - 1)
    if len(rows) <= MAX_EXACT_ROWS:
        nearest = np.vstack(
            [_neighbours(points, rows[part], count)[0] for part in blocks(len(rows), len(rows))]
        )
    else:
        nearest = _approximate_neighbours(points, count, radius)
    close = np.column_stack([np.linalg.norm(points[other] - points, axis=1) <= radius for other in nearest.T])
    return linked(len(rows), np.nonzero(close)[0], nearest[close])


def _approximate_neighbours(points: Floats, count: int, radius: float) -> Ints:
    """A tree is quick only in a few dimensions. Where it finds no neighbour, the row itself stands in."""
    with IMPORT_LOCK:
        from scipy.spatial import KDTree

    few = points[:, :TREE_COLUMNS]
    reach = radius * np.sqrt(few.shape[1] / points.shape[1])
    nearest = KDTree(few, balanced_tree=False).query(few, count + 1, eps=1, distance_upper_bound=2 * reach)[1]
    return np.asarray(np.where(nearest < len(points), nearest, np.arange(len(points))[:, None]))
