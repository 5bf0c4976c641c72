"""Numbers such as -999 that stand in for a missing value."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints
from ..columns.number import NumberFeature
from ..features import Features

SAMPLE_ROWS = 20_000  # a stand-in too rare to show among these is contained as a wild value
MIN_ROWS = 2
APART = 1.5  # how many of the other values' ranges must lie between them and a stand-in
MAX_PER_END = 3  # surveys use runs such as 997, 998 and 999
LARGE_CODE = -77
MIN_VALUES = 12  # among fewer, -1 is as likely to be a point on a scale
ZERO_GLANCE = 10  # the largest of such a column is within this many times its smallest
MIN_ZEROS = 5
ZERO_APART = 1.5  # standard deviations of the other values
SPIKE = 3  # how many times commoner than the values beside it a -1 must be


def _usual_codes() -> Floats:
    nines = [10**digits - 1 for digits in range(2, 11)]
    codes = [nine - less for nine in nines for less in (0, 1, 2)]
    codes += [nine // 9 * digit for nine in nines for digit in (7, 8)]
    codes += [float(f"{nine}.{decimals}") for nine in nines for decimals in ("9", "99")]
    return np.array([*codes, *(-code for code in codes), -999.25, -32768, 0, -1, -7, -8, -9])


CODES = _usual_codes()


def without_stand_ins(features: Features) -> Features:
    """With stand-ins made missing, in place, and recorded in their features."""
    changed = list(features.schema.features)
    for place in _suspects(features.numbers[:: len(features) // SAMPLE_ROWS + 1]):
        feature = changed[place]
        if isinstance(feature, NumberFeature):
            values = features.numbers[:, place]
            if codes := _stand_ins(values):
                values[np.isin(values, codes)] = np.nan
                changed[place] = replace(feature, stand_ins=codes)
    return replace(features, schema=replace(features.schema, features=changed))


def _suspects(sample: Floats) -> Ints:
    """Columns that end in a code. So many start at 0 that those must also show a gap above it."""
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    suspects = (np.isin(low, CODES) & (low != 0)) | (np.isin(high, CODES) & (high != 0))
    from_zero = np.flatnonzero(low == 0)
    values = sample.take(from_zero, 1)
    next_lowest = np.where(values > 0, values, np.inf).min(axis=0)
    mostly_above = 2 * (values == 0).sum(axis=0) < len(sample)
    suspects[from_zero] |= (
        mostly_above & (next_lowest < high[from_zero]) & (high[from_zero] < ZERO_GLANCE * next_lowest)
    )
    return np.flatnonzero(suspects)


def _stand_ins(values: Floats) -> list[float]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    coded = np.isin(distinct, CODES)
    # The widest choice of codes at the two ends comes first, since one code can hide another.
    for low in range(_run(coded), -1, -1):
        for high in range(len(distinct) - _run(coded[::-1]), len(distinct) + 1):
            others = distinct[low:high]
            if len(others) < 2 or len(others) == len(distinct):
                continue
            low_apart = not low or _below_the_rest(
                distinct[low - 1], int(counts[:low].sum()), others, counts[low:high]
            )
            high_apart = high == len(distinct) or _above_the_rest(
                distinct[high], int(counts[high:].sum()), others
            )
            if low_apart and high_apart:
                return [*distinct[:low].tolist(), *distinct[high:].tolist()]
    return []


def _run(coded: np.ndarray) -> int:
    return int(np.cumprod(coded[:MAX_PER_END]).sum())


def _below_the_rest(code: float, rows: int, others: Floats, counts: np.ndarray) -> bool:
    if rows < MIN_ROWS or code > 0:
        return False
    if code == 0:
        return _impossible_zero(rows, others, counts)
    if others[0] - code > APART * np.ptp(others):
        return bool(code < -1 or len(others) > MIN_VALUES)
    if others[0] < 0:
        return False
    # The only negative value among amounts. A small one could be the scale's own next step.
    if code <= LARGE_CODE:
        return True
    step = np.median(np.diff(others[:MIN_VALUES]))
    stands_out = rows > SPIKE * counts[:3].max() + SPIKE or others[0] - code > 2 * SPIKE * step
    return bool(len(others) > MIN_VALUES and stands_out)


def _impossible_zero(rows: int, others: Floats, counts: np.ndarray) -> bool:
    """As for a blood pressure: a few zeros, far below a measurement that comes nowhere near them."""
    if len(others) <= MIN_VALUES or not MIN_ZEROS <= rows <= counts.sum() / 2:
        return False
    return bool(others[0] > ZERO_APART * np.repeat(others, counts).std())


def _above_the_rest(code: float, rows: int, others: Floats) -> bool:
    prices = np.mean(others % 10 >= 9) > 0.5  # 999 is the dearest of 19, 49 and 99
    return bool(rows >= MIN_ROWS and code > 0 and not prices and code - others[-1] > APART * np.ptp(others))
