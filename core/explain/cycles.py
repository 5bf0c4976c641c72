"""The weekday, hour and month of a date, each of which can be varied by itself."""

from typing import Literal

import pandas as pd

from ..data.columns.codings.calendar_parts import WEEKDAYS

Cycle = Literal["weekday", "hour", "month"]

MONTHS = "January February March April May June July August September October November December"
LABELS: dict[Cycle, list[str]] = {
    "weekday": list(WEEKDAYS),
    "hour": [f"{hour:02}:00" for hour in range(24)],
    "month": MONTHS.split(),
}
DAYS_IN_EVERY_MONTH = 28


def places(dates: pd.Series, cycle: Cycle) -> pd.Series:
    """Each date's place among the cycle's labels."""
    if cycle == "month":
        return pd.Series(dates.dt.month - 1)
    return pd.Series(dates.dt.day_of_week if cycle == "weekday" else dates.dt.hour)


def labelled(dates: pd.Series, cycle: Cycle) -> pd.Series:
    return places(dates, cycle).map(dict(enumerate(LABELS[cycle])))


def moved(dates: pd.Series, cycle: Cycle, label: str) -> pd.Series:
    """Each date at that place of its own week, day or year."""
    place = LABELS[cycle].index(label)
    if cycle != "month":
        return dates + pd.to_timedelta(place - places(dates, cycle), "D" if cycle == "weekday" else "h")
    day = dates.dt.day.clip(upper=DAYS_IN_EVERY_MONTH)
    days = pd.to_datetime(
        pd.DataFrame({"year": dates.dt.year, "month": place + 1, "day": day}), errors="coerce"
    )
    return pd.Series(days + (dates - dates.dt.normalize()))
