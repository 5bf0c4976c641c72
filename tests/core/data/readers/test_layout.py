"""Headers, and which records are rows."""

import pytest
from saved_files import read, rows_of, same, xlsx
from tables import csv, customers

from clflab.core import InputError
from clflab.core.data.readers.layout import Expected
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Reading

NAMES = ["spend", "visits", "change", "région", "label"]
BODY = csv(customers(), header=False)


@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        ("Habits,,,région,label", "spend,visits,change,,", NAMES),
        ("spend,Habits,,région,label", ",visits,change,,", NAMES),
        ("spend,Habits,Habits,région,label", ",visits,change,,", NAMES),
        ("Habits,,,,", "spend,visits,change,région,label", NAMES),
        ("Habits,,,Other,", "spend,visits,change,région,label", NAMES),
        ("May,,June,,", "n,mean,n,mean,label", ["May n", "May mean", "June n", "June mean", "label"]),
        (
            "spend,Sales,,région,label",
            ",2023,2024,,",
            ["spend", "Sales 2023", "Sales 2024", "région", "label"],
        ),
        ("spend,visits,change,région,label", "(EUR),(n),%,,", NAMES),
        (",visits,change,région,label", ",(n),%,,", ["column_1", *NAMES[1:]]),
    ],
)
@pytest.mark.parametrize("title", ["", "Export,,,,\n\n"])
def test_a_header_of_two_rows(upper, lower, names, title):
    contents = f"{title}{upper}\n{lower}\n".encode() + BODY
    same(read(contents), customers().set_axis(names, axis=1))
    if "(n)" not in lower:
        table = read_table(contents, expected=Expected(names[:-1]))
        assert (table.names, len(table)) == (names, 200)


def test_merged_cells_in_a_workbook():
    header = [["spend", "Habits", None, "région", "label"], [None, "visits", "change"]]
    book = xlsx({"Data": header + rows_of(customers())[1:]}, merged=["A1:A2", "B1:C1", "D1:D2", "E1:E2"])
    same(read(book), customers())


def test_a_blank_name_takes_nothing_from_the_first_row():
    table = read_table("spend,,change,région,label\n".encode() + BODY)
    assert (table.names[:2], len(table)) == (["spend", "column_2"], 200)


@pytest.mark.parametrize("step", [1, 2, 7, 290])
def test_doubled_tabs_are_one(step):
    lines = csv(customers(300), sep="\t").replace(b"north", b"far north").splitlines()
    lines[step::step] = [line.replace(b"\t", b"\t\t", 2) for line in lines[step::step]]
    same(read(b"\n".join(lines)), customers(300).replace("north", "far north"))


def test_two_tabs_around_a_missing_value_stay_two():
    frame = customers()
    frame.loc[frame.index % 10 > 0, "change"] = None
    same(read(csv(frame, sep="\t")), frame)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("row", [0, 150])
def test_a_cell_of_ten_megabytes_is_read(quote, row):
    frame = customers().assign(note="fine")
    frame.loc[row, "note"] = "HERE"
    table = read_table(csv(frame).replace(b"HERE", f"{quote}{'word ' * 2_000_000}{quote}".encode()))
    assert (len(table), len(table.text(5)[row].as_py())) == (200, 10_000_000)


def test_an_open_quotation_mark_is_found_by_its_line():
    lines = csv(customers()).splitlines()
    lines[20] = b'"' + lines[20]
    with pytest.raises(InputError, match="quotation mark on line 21"):
        read_table(b"\n".join(lines))


def test_totals_blanks_and_repeated_headers_are_not_training_rows():
    frame = customers()[["région", "spend", "label"]]
    table = read_table(csv(frame[:100]) + b",,\n" + csv(frame[100:]) + b"Total,5,\n")
    assert len(table) == 200
    assert table.set_aside == {
        103: ("repeating the header", "région, spend, label"),
        204: ("of totals", "Total, 5, "),
    }


ODD_ROWS = [
    ["", "", "", "gold"],
    ["1", "2", "3", "a"],
    ["", "", "", ""],
    *[["4", "5", "6", "b"]] * 30,
    ["7", "8", "9", "total"],
]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("first", [0, 2])
def test_every_record_of_a_file_to_score_is_a_row(header, first):
    rows = [row[::-1] for row in ODD_ROWS[first:]]
    names = ["plan", "x", "y", "z"]
    lines = [",".join(row) for row in ([names, *rows] if header else rows)]
    lines.insert(5, "")
    table = read_table("\n".join([*lines, "", ""]).encode(), expected=Expected(names if header else None))
    assert table.frame().to_numpy().tolist() == rows


def test_every_row_of_a_sheet_to_score_is_a_row():
    names = ["x", "y", "z", "plan"]
    table = read_table(xlsx({"New": [names, *ODD_ROWS]}), expected=Expected(names))
    assert table.frame().to_numpy().tolist() == ODD_ROWS


def test_an_empty_line_is_a_row_in_a_single_column_to_score():
    assert list(read_table(b"x\n1\n\n3\n\n", expected=Expected(["x"])).frame()["x"]) == ["1", "", "3"]


@pytest.mark.parametrize(
    ("reading", "setting"),
    [
        ({"header_line": 999}, "header_line"),
        ({"header_line": 5, "data_line": 2}, "data_line"),
        ({"delimiter": "ab"}, "delimiter"),
        ({"encoding": "ascii"}, "encoding"),
    ],
)
def test_a_bad_override_names_its_setting(reading, setting):
    with pytest.raises(InputError) as refusal:
        read_table(csv(customers()), Reading(**reading))
    assert refusal.value.setting == setting


@pytest.mark.parametrize("cells", [["very good", "not good"], ["1,5", "2,5"]])
def test_the_expected_names_settle_the_delimiter(cells):
    table = read_table("\n".join(["my rating", *cells]).encode(), expected=Expected(["my rating"]))
    assert table.frame().to_dict("list") == {"my rating": cells}


def test_a_number_among_words_comes_out_of_a_sheet_as_it_went_in():
    rows = [["dose", "id"], [1.234, 1], ["dose", "id"], ["none", 2]]
    table = read_table(xlsx({"New": rows}), expected=Expected(["dose"]))
    assert list(table.frame()["dose"]) == ["1.234", "none"]


def test_a_header_that_counts_from_zero():
    numbers = customers().drop(columns="région").replace({"stays": 1, "leaves": 0})
    table = read_table(csv(numbers.set_axis(range(4), axis=1)))
    assert (table.names, len(table)) == (["0", "1", "2", "3"], 200)


def test_keys_and_values_above_a_blank_line_are_a_preamble():
    frame = customers()[["spend", "label"]]
    same(read(b"Report,Sales\n2024,Q1\n\n" + csv(frame)), frame)


def test_r_writes_no_name_above_its_row_names():
    table = read_table(customers().to_csv(index_label=False).encode())
    assert table.names == ["column_1", *NAMES]


def test_unquoted_decimal_commas_are_not_taken_for_row_names():
    contents = csv(customers()[["spend", "label"]]).replace(b".", b",")
    with pytest.raises(InputError, match="decimal commas"):
        read_table(contents)


def test_lines_are_counted_through_line_breaks_in_cells():
    table = read_table(b'x,note\n1,a\n2,"b\nc"\n3,d\n4,e,extra\n5,f\n')
    assert (list(table.lines), list(table.set_aside)) == ([2, 3, 5, 7], [6])


def test_commas_between_spaces_are_decimal_marks():
    frame = customers()[["spend", "change", "label"]]
    contents = csv(frame, sep=" ", decimal=",", header=False)
    same(read(contents, "column_3"), frame.set_axis(["column_1", "column_2", "column_3"], axis=1))


def test_a_space_before_a_quoted_field():
    frame = customers().replace("north", "north, far")
    same(read(csv(frame).replace(b',"', b', "')), frame)
