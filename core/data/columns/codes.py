"""Whole numbers that name things, such as postcodes, and so have no size or order."""

import re

import numpy as np
import pandas as pd

from .cells.numerals import FEW_NUMBERS, matches
from .cells.raw import HEAD, RawColumn

_CODE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:zip|zip[\W_]?code|post(?:al)?[\W_]?code|plz|fips|naics|mcc)(?:$|[\W_\d])"
    r"|(?<!of)[\W_]code$|^code$)|[a-z]Code$|邮编|代码|编码"
)
_PLACE_NAME = re.compile(r"(?i)store|branch|region|district|department")
MIN_DIGITS = 4
MIN_CODES = 8
MAX_ROUND_SHARE = 0.7
MIN_ROWS_PER_CODE = 5
MIN_TYPICAL_STEP = 20  # codes are scattered thinly over their range, where measurements crowd together


def holds_codes(column: RawColumn) -> bool:
    """Recurring whole numbers with a code's name, with leading zeros, or thinly scattered at one length."""
    named = bool(_CODE_NAME.search(column.name))
    place = bool(_PLACE_NAME.fullmatch(column.name))
    padded = column.holds_text and bool(matches(column.cells[:HEAD], r"^0\d+$").any())
    if not (named or place or padded or np.fmin.reduce(column.numbers[:HEAD]) >= 10 ** (MIN_DIGITS - 1)):
        return False
    known = column.numbers[~np.isnan(column.numbers)]
    if column.unit or (known[:HEAD] % 1).any() or (known < 0).any():
        return False
    distinct = pd.unique(known)
    # Ages and days are padded to two digits too, but there are many of them.
    padded = padded and (len(distinct) <= FEW_NUMBERS or bool(matches(column.cells[:HEAD], r"^0\d\d").any()))
    if named or padded:
        return 2 < len(distinct) <= len(known) / 2
    if place:
        return MIN_CODES <= len(distinct) <= len(known) / MIN_ROWS_PER_CODE
    if not MIN_CODES <= len(distinct) <= len(known) / MIN_ROWS_PER_CODE:
        return False
    one_length = MIN_DIGITS <= len(f"{distinct.min():.0f}") == len(f"{distinct.max():.0f}")
    round_share = np.isin(distinct % 10, (0, 5, 9)).mean()  # prices and limits end so
    step = np.gcd.reduce((distinct - distinct.min()).clip(0, 2**62).astype(np.int64))
    scattered = np.median(np.diff(np.sort(distinct))) > MIN_TYPICAL_STEP * step
    return bool(one_length and scattered and round_share < MAX_ROUND_SHARE)
