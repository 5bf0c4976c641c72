"""Dates as people and programs write them, read as days since 1970."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ....arrays import Floats
from ....errors import InputError
from ....text import quoted
from ...table import Text

SECONDS_IN_DAY = 86_400
MAX_DAYS = 700_000  # either side of 1970; Python has no date before the year 1
MAX_LENGTH = 60
FIRST_PACKED_DATE = 19_000_000
LAST_PACKED_DATE = 21_000_000
SPREADSHEET_EPOCH = 25_569  # the serial number of 1 January 1970

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:[ T,]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[ap]m|z|utc|[-+]\d{2}:?\d{2})?)?"
_YEAR_LAST = r"(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](?P<year>\d{4}|\d{2})\b"
_DATE = (
    rf"(?i)^(?:\d{{4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,2}}日?|(?:19|20)\d\d-[01]\d|{_YEAR_LAST}"
    rf"|\d{{1,2}}[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} (?:\d{{1,2}},? )?\d{{4}}){_TIME}$"
)
_BEFORE_YEAR = rf"(?i)^(\d{{1,2}}[-/.]\d{{1,2}}[-/.]|\d{{1,2}}[- ]{_MONTH}[- ,]+)"
# Years of two digits run from 1935 to 2034, whenever the file is read.
_CENTURIES = [
    (rf"{_BEFORE_YEAR}([0-2]\d|3[0-4])($|[ T,])", r"\120\2\3"),
    (rf"{_BEFORE_YEAR}(\d\d)($|[ T,])", r"\119\2\3"),
]
_ONE_DATE = re.compile(_DATE)


def looks_like_date(text: str) -> bool:
    return len(text) <= MAX_LENGTH and bool(_ONE_DATE.match(text.strip()))


def day_order(name: str, texts: Text) -> str | None:
    """Whether dates such as 01/02/2024 put the day or the month first; None if there are none."""
    parts = pc.extract_regex(pc.utf8_trim_whitespace(texts), f"^{_YEAR_LAST}").drop_null()
    if not len(parts):
        return None
    day_first, month_first = (
        pc.max(pc.struct_field(parts, field).cast("int32")).as_py() > 12 for field in ("first", "second")
    )
    if day_first == month_first:
        example = "/".join(parts[0].as_py().values())
        raise InputError(
            f"Dates in {quoted(name)}, such as {quoted(example)}, could have the day or the month first; "
            "set the date order.",
            setting="dates",
        )
    return "day_first" if day_first else "month_first"


def days(texts: Text, order: str | None) -> Floats:
    """NaN where the text is no date. `order` concerns only dates that end with the year."""
    texts = pc.utf8_trim_whitespace(texts)
    dated = pc.and_(pc.match_substring_regex(texts, _DATE), pc.less_equal(pc.utf8_length(texts), MAX_LENGTH))
    texts = pc.if_else(dated, texts, None)
    to_year_first = [
        *_CENTURIES,
        (r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})", r"\3-\2-\1" if order == "day_first" else r"\3-\1-\2"),
        (r"^(\d{4})[/.年](\d{1,2})[-/.月](\d{1,2})日?", r"\1-\2-\3"),
        (r"^\d{4}-(?:1[3-9]|[2-9]\d)-.*", ""),  # pandas would take such a month for the day
    ]
    if not pc.all(pc.match_substring_regex(texts, r"^\d{4}-(?:0\d|1[0-2])-")).as_py():
        for pattern, replacement in to_year_first:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    written = texts.to_pandas()
    result = as_days(pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True))
    rest = np.isnan(result) & written.notna().to_numpy()
    result[rest] = as_days(pd.to_datetime(written[rest], format="mixed", errors="coerce", utc=True))
    return result


def packed_days(numbers: Floats) -> Floats:
    """Of numbers such as 20210825; NaN for any other."""
    packed = np.where(
        (numbers > FIRST_PACKED_DATE) & (numbers < LAST_PACKED_DATE) & (numbers % 1 == 0), numbers, np.nan
    )
    parts = pd.DataFrame({"year": packed // 10_000, "month": packed // 100 % 100, "day": packed % 100})
    return as_days(pd.to_datetime(parts, errors="coerce", utc=True))


def numbered_days(numbers: Floats) -> list[Floats]:
    """What numbers in place of dates could mean: 20210825, a spreadsheet's serial number, or Unix time."""
    seconds = numbers / SECONDS_IN_DAY
    return [packed_days(numbers), numbers - SPREADSHEET_EPOCH, seconds, seconds / 1_000]


def as_days(moments: pd.Series) -> Floats:
    since_1970 = moments.dt.as_unit("us") - pd.Timestamp(0, tz="UTC").as_unit("us")
    return np.array(since_1970 / pd.Timedelta(days=1), np.float64)


def as_moments(days: Floats) -> pd.Series:
    """To the nearest second, since a fraction of a day is seldom exact."""
    seconds = np.where(np.abs(days) < MAX_DAYS, days * SECONDS_IN_DAY, np.nan).round()
    return pd.Series(seconds.astype("datetime64[s]"))
