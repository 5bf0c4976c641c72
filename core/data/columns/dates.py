"""Dates, as days since 1970."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError
from ...text import quoted

SECONDS_IN_DAY = 86_400
MAX_DAYS = 700_000  # either side of 1970; Python has no date before the year 1

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"(?:[ T,]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?\s*(?:[ap]m|z|utc|[-+]\d{2}:?\d{2})?)?"
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](?:\d{4}|\d{2})\b")
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,2}}日?|(?:19|20)\d\d-[01]\d|{_YEAR_LAST.pattern}"
    rf"|\d{{1,2}}[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} (?:\d{{1,2}},? )?\d{{4}}){_TIME}",
    re.IGNORECASE,
)


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text.strip()))


def day_order(name: str, texts: Sequence[str]) -> str | None:
    """Whether dates such as 01/02/2024 put the day or the month first; None if there are none."""
    found = [(m[0], int(m[1]), int(m[2])) for text in texts if (m := _YEAR_LAST.match(text.strip()))]
    if not found:
        return None
    day_first, month_first = any(a > 12 for _, a, _ in found), any(b > 12 for _, _, b in found)
    if day_first == month_first:
        raise InputError(
            f"Dates in {quoted(name)}, such as {quoted(found[0][0])}, could have the day or the month first; "
            "set the date order.",
            setting="dates",
        )
    return "day_first" if day_first else "month_first"


def days(texts: Sequence[str], order: str | None) -> Floats:
    """NaN where the text is no date."""
    dated = pd.Series([text.strip() if looks_like_date(text) else None for text in texts], dtype="str")
    dated = dated.str.replace(r"[年月]", "-", regex=True).str.replace("日", "")
    moments = pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = moments.isna() & dated.notna()
    written = pd.to_datetime(
        dated[rest], format="mixed", dayfirst=order == "day_first", errors="coerce", utc=True
    )
    moments[rest] = written.dt.as_unit("us")
    return as_days(moments)


def as_days(moments: pd.Series) -> Floats:
    return np.asarray((moments - pd.Timestamp(0, tz="UTC").as_unit("us")) / pd.Timedelta(days=1), np.float64)


def as_moments(days: Floats) -> pd.Series:
    """To the nearest second, since a fraction of a day is seldom exact."""
    seconds = np.where(np.abs(days) < MAX_DAYS, days * SECONDS_IN_DAY, np.nan).round()
    return pd.Series(seconds.astype("datetime64[s]"))
