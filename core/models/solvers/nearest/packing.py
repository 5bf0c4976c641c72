"""Ruling out rows that are too far from a query, with several queries to each multiplication.

A product of two points on a grid needs few bits, so a float's mantissa is cut into fields, each of which
serves a query of its own. Every sum is a whole number that the float holds exactly.

No point is longer than R, where 2R² is one more than a field can hold. A field is given
1.5R² + q·x − ‖x‖²/2, which lies between 0 and 2R² and rises as the row x nears the query q. Adding 2R² less
the query's threshold then overflows the field for each row that reaches the threshold. The overflow also
adds 1 to the next field, which can only let one more row through.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from ....arrays import Floats, Ints, aligned
from ....jit import compiled, inner, trailing_zeros
from .grid import MANTISSA_BITS, Grid

WHOLE = 2.0**MANTISSA_BITS  # from this to twice this, a float's mantissa spells a whole number
BASE_SHARE = 0.75  # 1.5R², as a share of a field's range
LANES = 192  # floats, each with its own queries, that meet a row together; more would outgrow the cache
LANES_PER_VECTOR = 16
STRIP_ROWS = 12  # each takes one bit of the narrowest field, and of the 12 bits above the mantissa
# `_add_products` is written out for these, so that its numbers fill a processor's 16 vector registers.
ROWS_PER_PASS = 3
COLUMNS_PER_PASS = 4

type Four = tuple[float, float, float, float]


class GridRows(NamedTuple):
    """The rows that fill up the last strip have 0 in every field, which never overflows."""

    steps: Ints
    starts: Floats  # what a row's sums start from, in every field
    errors: Floats

    @classmethod
    def of(cls, rows: Floats, grid: Grid) -> GridRows:
        steps, squares, errors = grid.points(rows, (STRIP_ROWS, COLUMNS_PER_PASS))
        starts = np.full(len(steps), WHOLE)
        starts[: len(rows)] += (BASE_SHARE * 2**grid.bits - squares // 2) * _units(grid).sum()
        return cls(steps, starts, errors)


class PackedQueries(NamedTuple):
    """Query i is in lane i % lanes and field i // lanes. The arrays from `addends` on are working room."""

    values: Floats  # LANES for each column
    squares: Floats
    errors: Floats
    scale: float
    bits: int
    lanes: int
    overflow_bits: np.uint64  # the bit above each field
    addends: Ints
    sums: Floats  # LANES for each row of a strip
    flags: Ints  # the overflow bits of each lane, moved up by each row's place in the strip
    flagged_lanes: Ints

    @classmethod
    def of(cls, queries: Floats, grid: Grid) -> PackedQueries:
        """There is room for `grid.fields` × LANES queries."""
        steps, squares, errors = grid.points(queries, (1, COLUMNS_PER_PASS))
        count, width = steps.shape
        lanes = LANES_PER_VECTOR * ceil(count / grid.fields / LANES_PER_VECTOR)
        values = aligned(np.zeros((width, LANES)))
        for unit, first in zip(_units(grid), range(0, count, lanes), strict=False):
            in_field = steps[first : first + lanes]
            values[:, : len(in_field)] += unit * in_field.T
        return cls(
            values=values.ravel(),
            squares=squares,
            errors=errors,
            scale=grid.scale,
            bits=grid.bits,
            lanes=lanes,
            overflow_bits=np.uint64(_units(grid).sum() * 2**grid.bits),
            addends=np.zeros(LANES, np.uint64),
            sums=aligned(np.zeros(STRIP_ROWS * LANES)),
            flags=np.zeros(LANES, np.uint64),
            flagged_lanes=np.zeros(LANES, np.uint64),
        )


def _units(grid: Grid) -> Floats:
    """For each field, the number that puts 1 in it."""
    return 2.0 ** (grid.bits * np.arange(grid.fields))


# Many indices below are unsigned, as checking one for being negative stops a loop from vectorising.
@inner
def set_limits(queries: PackedQueries, limits: Floats, row_error: float) -> None:
    """From now on, rule out only rows that are farther than each query's squared distance in `limits`."""
    addends = queries.addends
    field_range = np.int32(1 << queries.bits)
    for lane in range(queries.lanes):
        addends[lane] = 0
    for first in range(0, len(limits), queries.lanes):
        shift = np.uint64(first // queries.lanes * queries.bits)
        for lane in range(np.uint64(min(queries.lanes, len(limits) - first))):
            query = np.uint64(first) + lane
            reach = np.sqrt(limits[query]) * queries.scale + queries.errors[query] + row_error
            threshold = BASE_SHARE * field_range + (queries.squares[query] - reach * reach) / 2
            addends[lane] += np.uint64(field_range - np.int32(max(threshold, 1.0))) << shift


@inner
def find_candidates(queries: PackedQueries, rows: GridRows, first: int, pairs: Ints) -> int:
    """List in `pairs` each query and row that pass, for the strip from row `first`. Gives their count."""
    sums, addends, flags = queries.sums, queries.addends, queries.flags
    for row in range(STRIP_ROWS):
        start = rows.starts[first + row]
        for lane in range(queries.lanes):
            sums[row * LANES + lane] = start
    _add_products(rows.steps[first:], queries.values, queries.lanes, sums)
    for lane in range(queries.lanes):
        passed = np.uint64(0)
        for row in range(STRIP_ROWS):
            fields = np.float64(sums[row * LANES + lane]).view(np.uint64)
            carries = (fields + addends[lane]) ^ fields ^ addends[lane]
            passed |= (carries & queries.overflow_bits) << np.uint64(row)
        flags[lane] = passed
    return _list_flagged(queries, first, pairs)


@compiled  # by itself: inlined, it loses its registers and takes half as long again
def _add_products(steps: Ints, values: Floats, lanes: int, sums: Floats) -> None:
    next_line = np.uint64(LANES)
    for column in range(0, steps.shape[1], COLUMNS_PER_PASS):
        for row in range(0, STRIP_ROWS, ROWS_PER_PASS):
            a = _four_steps(steps, row, column)
            b = _four_steps(steps, row + 1, column)
            c = _four_steps(steps, row + 2, column)
            for lane in range(lanes):
                at_a = np.uint64(row * LANES + lane)
                at_b = at_a + next_line
                at_c = at_b + next_line
                sum_a, sum_b, sum_c = sums[at_a], sums[at_b], sums[at_c]
                for j in range(COLUMNS_PER_PASS):
                    value = values[np.uint64((column + j) * LANES + lane)]
                    sum_a += a[j] * value
                    sum_b += b[j] * value
                    sum_c += c[j] * value
                sums[at_a], sums[at_b], sums[at_c] = sum_a, sum_b, sum_c


@inner
def _four_steps(steps: Ints, row: int, column: int) -> Four:
    line = steps[np.uint64(row)]
    return (
        float(line[np.uint64(column)]),
        float(line[np.uint64(column + 1)]),
        float(line[np.uint64(column + 2)]),
        float(line[np.uint64(column + 3)]),
    )


@inner
def _list_flagged(queries: PackedQueries, first: int, pairs: Ints) -> int:
    flags, flagged_lanes = queries.flags, queries.flagged_lanes
    n_flagged = np.uint64(0)
    for lane in range(queries.lanes):  # with no branch, as it could not be predicted
        flagged_lanes[n_flagged] = lane
        n_flagged += np.uint64(flags[lane] != 0)
    count = 0
    for place in range(n_flagged):
        flagged = flagged_lanes[place]
        passed = flags[flagged]
        while passed:
            field_above, row = divmod(np.uint32(trailing_zeros(passed)), np.uint32(queries.bits))
            pairs[np.uint64(count), 0] = np.int64(flagged) + (np.int64(field_above) - 1) * queries.lanes
            pairs[np.uint64(count), 1] = first + row
            count += 1
            passed &= passed - np.uint64(1)
    return count
