"""What a column's cells are read as."""

import numpy as np
import pandas as pd
import pytest
from tables import csv

from clflab.core import InputError
from clflab.core.data.columns.cells.dates import as_moments, looks_like_date
from clflab.core.data.columns.cells.numerals import looks_like_number
from clflab.core.data.columns.cells.spelling import label_key, match, name_key
from clflab.core.data.columns.column import Columns
from clflab.core.data.columns.registry import COLUMN_TYPES
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Reading

RANDOM = np.random.default_rng(0)
WORDS = ["late", "broken", "lovely", "parcel", "refund", "the", "was", "again", "quick", "box"]


def columns(cells, name="x", **reading):
    return Columns(
        read_table(
            csv(pd.DataFrame({name: cells, "other": np.arange(len(cells)) * 2})),
            Reading(header_line=1, **reading),
        )
    )


@pytest.mark.parametrize(
    ("cell", "order", "moment"),
    [
        ("25/03/65", "day_first", "1965-03-25"),
        ("25/03/34", "day_first", "2034-03-25"),
        ("03/25/35 2:30 pm", "month_first", "1935-03-25 14:30"),
        ("25-Mar-65", "day_first", "1965-03-25"),
        ("4.3.2021 07:05", "day_first", "2021-03-04 07:05"),
        ("2021/03/04", "day_first", "2021-03-04"),
        ("2021.3.4 7:05 pm", "day_first", "2021-03-04 19:05"),
        ("2021-03-04 7:05 pm", "day_first", "2021-03-04 19:05"),
        ("2021年3月4日", "day_first", "2021-03-04"),
        ("March 4, 2021", "day_first", "2021-03-04"),
        ("20210304", "day_first", "2021-03-04"),
        ("03/25/2021", "day_first", None),
    ],
)
def test_a_date_is_the_day_that_was_meant(cell, order, moment):
    table = columns([cell, cell], dates=order)
    read = as_moments(table["x"].days())[0]
    assert pd.isna(read) if moment is None else read == pd.Timestamp(moment)


def test_words_typed_as_dates_are_refused():
    table = columns(["north", "south", "2021-03-04"])
    with pytest.raises(InputError, match="not dates"):
        COLUMN_TYPES["date"].read(table["x"], True, ())


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["<1.0", "> 50", "≤2", "."], [1, 50, 2, np.nan]),
        (["<5", "21"] + [f"{n} mg/L" for n in range(10, 40)], [5, 21, 10]),
        (["20 kg", "21", "22000 g"] + [f"{n} kg" for n in range(15, 30)], [20, 21, 22]),
    ],
)
def test_limits_dots_and_units_among_numbers(cells, numbers):
    table = columns([*cells, *range(15, 30)])
    assert table["x"].numeric
    np.testing.assert_allclose(table["x"].numbers[: len(numbers)], numbers)
    assert table["x"].own_numbers.stray is None


@pytest.mark.parametrize(
    ("name", "cells", "guess"),
    [
        ("x", RANDOM.choice(["<=50K", ">50K"], 300), "category"),
        ("x", RANDOM.choice(["1", "2", "3", ">3"], 300), "category"),
        ("zip", RANDOM.integers(10_000, 10_040, 300), "category"),
        ("x", RANDOM.choice(RANDOM.integers(10_000, 99_999, 30), 300), "category"),
        ("x", [f"{n:05}" for n in RANDOM.integers(500, 540, 300)], "category"),
        ("x", RANDOM.choice(np.arange(20, 90, 2) * 1_000, 300), "number"),
        ("x", RANDOM.choice(["01", "02", "03", "10"], 300), "category"),
        ("x", [f"{n:02}" for n in RANDOM.integers(1, 90, 300)], "number"),
        ("x", RANDOM.integers(1980, 2020, 300), "number"),
        ("x", RANDOM.choice([1099, 1249, 1499, 1599, 1999, 2499, 2999, 3495, 4999], 300), "number"),
        ("lines_of_code", RANDOM.integers(10, 60, 300), "number"),
        ("x", RANDOM.choice([20210825, 20220101, 20191231], 300), "date"),
        ("x", [" ".join(RANDOM.choice(WORDS, 4)) for _ in range(300)], "text"),
        ("x", ["".join(RANDOM.choice(list("快递很好太慢了不错质量差"), 8)) for _ in range(300)], "text"),
        ("Name", [" ".join(RANDOM.choice(WORDS, 4)) for _ in range(300)], "identifier"),
        ("x", [RANDOM.bytes(32).hex() for _ in range(300)], "identifier"),
    ],
)
def test_what_a_column_is_taken_for(name, cells, guess):
    table = columns(cells, name)
    assert table[name].guess == guess


@pytest.mark.parametrize(
    ("labels", "known", "places"),
    [
        (["1", "yes", "TRUE", "0", "N", "2"], ["False", "True"], [1, 1, 1, 0, 0, None]),
        (["True", "0.0"], ["no", "yes"], [1, 0]),
        (["3", "3.0", "003", "4"], ["01", "03", "A1"], [1, 1, 1, None]),
        (["2.5", "2,50"], ["1.25", "2.50", "x"], [1, 1]),
        (["36", "60 Months", "36 days"], ["36 months", "60 months"], [0, 1, None]),
        (["3.0"], ["03", "003"], [None]),
        (["1", "yes"], ["1A", "2A"], [None, None]),
        (["yes"], ["0", "1", "2"], [None]),
    ],
)
def test_a_label_is_matched_only_where_that_leaves_no_doubt(labels, known, places):
    assert match(labels, known) == places


@pytest.mark.parametrize("filler", [" ", "1", "1,", ".", "a", "\u0301\u0316", "jan "])
def test_a_huge_cell_is_passed_over(filler):
    """Any step that took quadratic time would run for hours here."""
    cell = "1" + filler * 300_000 + "x"
    assert not looks_like_number(cell)
    assert not looks_like_date(cell)
    assert label_key(cell).endswith("x")
    assert name_key(cell).endswith("x")
    table = columns([cell, *range(40)])
    assert np.isnan(table["x"].numbers[0])
    assert len(COLUMN_TYPES["text"].read(table["x"], True, ()).feature.corpus.bag.keys) >= 40
