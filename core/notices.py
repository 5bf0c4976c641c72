"""One line about something that was found in the data, and what was done about it."""

from msgspec import Struct

ALARMS = (
    "suspected_leak",
    "training_rows",
    "one_test_class",
    "shared_subjects",
    "shared_copies",
    "shuffled_time",
    "skipped_rows",
    "imbalance",
)


class Notice(Struct, frozen=True, omit_defaults=True):
    code: str
    text: str  # names columns and classes, but never quotes a feature's cell, so that it can be shared
    columns: tuple[str, ...] = ()


def by_urgency(notices: list[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda n: ALARMS.index(n.code) if n.code in ALARMS else len(ALARMS))
