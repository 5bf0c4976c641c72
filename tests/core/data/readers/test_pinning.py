"""A stored result gets the table that it was computed on."""

from saved_files import rows_of, xlsx
from tables import csv, customers

from clflab.core.data.readers.pinning import pinned_reading
from clflab.core.experiment import Reading

NAMES = list(customers())


def test_the_first_sheet_that_fits_wins_over_the_active_one():
    sheets = {"Few": rows_of(customers(9)), "2023": rows_of(customers(50)), "2024": rows_of(customers(50, 1))}
    book = xlsx(sheets, active=2)
    assert pinned_reading(book, Reading(), NAMES, 48) == Reading(sheet="2023")
    assert pinned_reading(book, Reading(sheet="2024"), NAMES, 48) == Reading(sheet="2024")


def test_names_from_one_row_of_a_merged_header():
    contents = "spend,Habits,,région,label\n,visits,change,,\n".encode() + csv(customers(), header=False)
    names = ["spend", "Habits", "column_3", "région", "label"]
    assert pinned_reading(contents, Reading(), names, 200) == Reading(header_line=1, data_line=3)
    assert pinned_reading(contents, Reading(), NAMES, 200) == Reading()
