"""False winners on dependent rows, and false alarms on independent ones.

`python -m benchmarks.dependence [runs] [audit | textbook | default] [kind ...]`
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from clflab.core import compare
from clflab.core.data.audit.dependence import CODES
from clflab.core.models.registry import MODELS

Random = np.random.Generator
Maker = Callable[[Random], pd.DataFrame]
ROWS = 800
COLUMNS = 6


def framed(values: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values.round(3)).add_prefix("x").assign(label=np.where(y, "yes", "no"))


def shuffled(frame: pd.DataFrame, random: Random) -> pd.DataFrame:
    return frame.iloc[random.permutation(len(frame))].reset_index(drop=True)


def days(count: int) -> pd.Index:
    return pd.date_range("2021-01-01", periods=count).strftime("%Y-%m-%d")


def subjects(
    random: Random,
    key: str = "patient_id",
    count: int = 100,
    visits: int = 8,
    jitter: float = 0.3,
    equal: bool = True,
    varying: bool = False,
) -> pd.DataFrame:
    """Each subject has its own typical values and its own chance of the label, which are unrelated."""
    who = np.repeat(np.arange(count), visits if equal else random.geometric(1 / visits, count))
    values = random.normal(size=(count, COLUMNS))[who] + random.normal(0, jitter, (len(who), COLUMNS))
    chance = random.beta(0.8, 0.8, count) if varying else random.integers(2, size=count)
    frame = framed(values, random.random(len(who)) < chance[who])
    keys = {
        "patient_id": {"patient_id": [f"P{number:04}" for number in who]},
        "text": {"ref": [f"k{number * 7919 % 10007}" for number in who]},
        "number": {"unit": random.choice(900_000, count, replace=False)[who] + 100_000},
        "constants": {
            "age": random.integers(20, 80, count)[who],
            "height": random.normal(170, 10, count).round()[who],
            "sex": random.choice(["f", "m"], count)[who],
        },
        "none": {},
    }
    return shuffled(frame.assign(**keys[key]), random)


def series(random: Random, clock: str = "date", spell: int = 40, flipped: float = 0) -> pd.DataFrame:
    """Random walks, beside a label that comes in spells of its own."""
    state = np.cumsum(random.random(ROWS) < 1 / spell) % 2
    frame = framed(random.normal(size=(ROWS, 4)).cumsum(axis=0), state != (random.random(ROWS) < flipped))
    if clock == "date":
        return shuffled(frame.assign(logged=days(ROWS)), random)
    return shuffled(frame.assign(n=np.arange(ROWS)), random) if clock == "counter" else frame


def panel(random: Random) -> pd.DataFrame:
    """Four series side by side, day by day."""
    parts = [series(random, "file", 25)[:200].assign(shop=shop, day=days(200)) for shop in "ABCD"]
    return pd.concat(parts).sort_values("day", kind="stable")


def near_copies(random: Random, jitter: float = 0.02, only_rare: bool = False) -> pd.DataFrame:
    y = random.random(400 if only_rare else 200) < (0.15 if only_rare else 0.5)
    source = np.repeat(np.arange(len(y)), np.where(y, 5, 1) if only_rare else 4)
    values = random.normal(size=(len(y), COLUMNS))[source] + random.normal(0, jitter, (len(source), COLUMNS))
    return shuffled(framed(values, y[source]), random)


def renumbered(random: Random) -> pd.DataFrame:
    return near_copies(random, jitter=0).assign(row=lambda frame: np.arange(len(frame)))


def messages(random: Random, edited: bool = True) -> pd.DataFrame:
    """Each message four times, perhaps with another last word."""
    source = random.permutation(np.repeat(np.arange(200), 4))
    words = random.integers(300, size=(200, 12))[source]
    if edited:
        words[:, -1] = random.integers(300, size=len(source))
    texts = [" ".join(f"word{number}" for number in row) for row in words]
    stars, y = random.integers([[5], [2]], size=(2, 200))
    return pd.DataFrame({"message": texts, "stars": stars[source], "label": y[source]})


def independent(random: Random, effect: np.ndarray | float = 0) -> pd.DataFrame:
    values = random.normal(size=(ROWS, COLUMNS))
    values[:, 1] += values[:, 0]
    return framed(values, values[:, 0] + values[:, 2] + effect + random.logistic(size=ROWS) > 0)


def category(random: Random, levels: int, shift: float = 0) -> pd.DataFrame:
    """A category with a real effect on the label, and perhaps on a column too."""
    level = random.integers(levels, size=ROWS)
    frame = independent(random, random.normal(0, 2, levels)[level])
    frame["x3"] += random.normal(0, shift, levels).round(3)[level]
    return frame.assign(source=[f"s{number}" for number in level])


def dated(random: Random, weekend: float = 0) -> pd.DataFrame:
    day = np.sort(random.integers(700, size=ROWS))
    return independent(random, weekend * (day % 7 < 2)).assign(joined=days(700)[day])


def hourly(random: Random) -> pd.DataFrame:
    """Dozens of rows a day, and a label that is far likelier at night."""
    minutes = np.sort(random.integers(16 * 24 * 60, size=ROWS))
    night = minutes // 60 % 24 < 10
    moments = pd.Timestamp("2023-01-01") + pd.to_timedelta(minutes, "min")
    return independent(random, np.where(night, 5, -5)).assign(ordered=moments)


DEPENDENT: dict[str, Maker] = {
    "subjects": subjects,
    "subjects, unnamed text key": partial(subjects, key="text", jitter=1),
    "subjects, unnamed number key": partial(subjects, key="number"),
    "subjects, 2 visits": partial(subjects, key="text", count=300, visits=2),
    "subjects, 20 with 40 visits": partial(subjects, key="text", count=20, visits=40),
    "subjects, unequal sizes": partial(subjects, key="number", equal=False),
    "subjects, varying labels": partial(subjects, key="text", equal=False, varying=True),
    "subjects, constant columns": partial(subjects, key="constants", jitter=1),
    "subjects, constant columns, varying": partial(subjects, key="constants", equal=False, varying=True),
    "subjects, no key": partial(subjects, key="none", jitter=0.1),
    "subjects, no key, loose": partial(subjects, key="none"),
    "time, date": series,
    "time, counter": partial(series, clock="counter"),
    "time, file order": partial(series, clock="file"),
    "time, long spells": partial(series, spell=100),
    "time, noisy labels": partial(series, flipped=0.2),
    "time, four series": panel,
    "near copies": near_copies,
    "near copies of a rare class": partial(near_copies, only_rare=True),
    "near copies of messages": messages,
    "copies of messages": partial(messages, edited=False),
    "copies with fresh numbers": renumbered,
}
INDEPENDENT: dict[str, Maker] = {
    "plain": independent,
    "category, 15 levels": partial(category, levels=15, shift=1),
    "category, 40 levels": partial(category, levels=40, shift=1),
    "category, 150 levels": partial(category, levels=150),
    "date": dated,
    "date with a weekend effect": partial(dated, weekend=3),
    "date with an effect of the hour": hourly,
    "sorted by class": lambda random: independent(random).sort_values("label"),
    "sorted by a column": lambda random: independent(random).sort_values("x0"),
    "sorted by class and a column": lambda random: independent(random).sort_values(["label", "x0"]),
    "sorted by a category and a column": lambda random: category(random, 8, 1).sort_values(["source", "x0"]),
}
LINE_UPS = {
    "audit": ["baseline"],
    "textbook": [name for name, info in MODELS.items() if info.family == "textbook"],
    "default": None,
}


def outcome(make: Maker, seed: int, models: list[str] | None) -> tuple[bool, bool]:
    """Whether the audit reports dependent rows, and whether the verdict names a winner."""
    summary = compare(make(np.random.default_rng(seed)), "label", models=models).summary
    reported = any(notice.code in (*CODES, "duplicate_rows") for notice in summary.notices)
    return reported, summary.verdict.beats_baseline


def main(runs: int = 200, line_up: str = "default", *wanted: str) -> None:
    for name, make in (DEPENDENT | INDEPENDENT).items():
        if wanted and not name.startswith(wanted):
            continue
        models = LINE_UPS[line_up if name in DEPENDENT else "audit"]
        reported, winner = np.mean([outcome(make, seed, models) for seed in range(runs)], axis=0)
        figures = f"found {reported:.1%}, false winner {winner:.1%}"
        print(f"{name}: {figures if name in DEPENDENT else f'false alarm {reported:.1%}'}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
