"""Columns that name their rows rather than describe them."""

import re

import numpy as np
import pandas as pd

from ...arrays import Floats

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid)$|^id[\W_]"
    r"|^(unnamed: \d+|index|row[\W_]?(names?|num(ber)?|id)?|no\.?|nr\.?|#)$"
    r"|(customer|user|client|patient|passenger|order|account|serial|case|sample|record)[\W_]?(id|no|number)$)"
    r"|[a-z](Id|ID)$|编号|序号"
)
_PERSONAL_NAME = re.compile(
    r"(?i)^(?:(?:full|first|last|sur|family|given|user|customer|client|patient|passenger|contact)[\W_]?)?name$"
    r"|address|e-?mail$|phone|姓名|地址|电话"
)
MIN_SERIAL_ROWS = 5
MIN_SHUFFLED_ROWS = 12  # fewer numbers can fill their range by chance
MIN_CHANCE_REPEATS = 12  # how many ties a measurement would have shown, for their absence to mean something


def named_as_identifier(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def named_as_personal(name: str) -> bool:
    """Names and addresses are made of words, but they say who a row is."""
    return bool(_PERSONAL_NAME.search(name))


def is_serial(values: Floats, rows_per_distinct_row: float) -> bool:
    """Whether whole numbers were handed out one by one, as no measurement would be.

    They must avoid each other far more than chance allows, and either fill their range or rise with the file.
    """
    distinct = pd.unique(values)
    count = len(distinct)
    if count < 0.98 * len(values) / rows_per_distinct_row or count < MIN_SERIAL_ROWS:
        return False
    if np.abs(distinct).max() > 2**62:
        return False
    step = np.gcd.reduce((distinct - distinct.min()).astype(np.int64))
    slots = np.ptp(distinct) / step + 1
    changes = np.diff(distinct)
    ordered = bool((changes > 0).all() or (changes < 0).all())
    if slots == count:
        return ordered or count >= MIN_SHUFFLED_ROWS
    chance_repeats = count**2 / (2 * slots)
    fills_range = slots < (20 if ordered else 2) * count
    return bool(chance_repeats > MIN_CHANCE_REPEATS and fills_range)
