"""Every format gives the table that the same rows give as CSV."""

import datetime
import decimal
import gzip
import io
import uuid
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from saved_files import WRITERS, parquet_of, read, rows_of, same, xlsx, zipped
from sklearn.datasets import dump_svmlight_file
from tables import csv, customers, gaussians

from clflab.core import InputError, compare
from clflab.core.data.readers.layout import Expected
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Reading

CODEBOOK = [["variable", "meaning"], *([name, "what it is"] for name in [*customers(), *"abcdefghijklmnop"])]


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_table(name):
    same(read(WRITERS[name](customers(60))), customers(60))


def test_an_archive_may_hold_notes_and_a_workbook():
    frame = customers(60)
    extras = {"export/": b"", "export/README.txt": b"hello", "__MACOSX/._t": b"\0", "export/.DS_Store": b"\0"}
    same(read(zipped(extras | {"export/t.xlsx": WRITERS["xlsx"](frame)})), frame)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (zipped({"train.csv": b"a,b", "test.csv": b"a,b"}), "several files .“train.csv” and “test.csv”"),
        (zipped({}), "archive is empty"),
        (zipped({"t.csv": b"a,b"}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"[Content_Types].xml": b"", "word/document.xml": b""}), "Office document"),
        (gzip.compress(gzip.compress(b"a,b")), "another archive"),
        (WRITERS["gz"](customers())[:-20], "cut short"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (b"$FL3@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + bytes.fromhex("c2ea8160b31411cf"), "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (b"1 3:1 2:1\n0 1:1\n", "LIBSVM"),
        (b"1,2 1:1 2:1\n0 1:1\n", "LIBSVM"),
        (b"@relation r\n@attribute a real\n@attribute b {x}\n@data\n1,y\n", "ARFF.*line 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_format_or_the_cause(contents, cause):
    with pytest.raises(InputError, match=cause):
        read_table(contents)


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_is_named(version):
    customers().drop(columns="région").to_stata(saved := io.BytesIO(), version=version)
    with pytest.raises(InputError, match="Stata"):
        read_table(saved.getvalue())


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_fills_in_the_zeros(zero_based):
    X, y = gaussians(60)
    X = np.where(X > 0, X.round(3), 0)
    dump_svmlight_file(X, 2 * y - 1, saved := io.BytesIO(), zero_based=zero_based, comment="made up")
    names = [f"feature_{index + (not zero_based)}" for index in range(4)]
    same(read(saved.getvalue()), pd.DataFrame(X, columns=names).assign(label=np.where(y, "1", "-1")))
    short = read_table("0 2:5\r\n".encode("utf-16"), expected=Expected(names)).frame()
    assert short[names].iloc[0].tolist() == ["5" if name == "feature_2" else "0" for name in names]


def test_arff_with_dates_text_gaps_and_sparse_rows():
    table = read_table(
        b"\xef\xbb\xbf@relation my data\n@attribute\t'n of'\tinteger\n@attribute day date \"yyyy-MM-dd\"\n"
        b"@attribute note string\n@attribute grade{1,2}\n@data\n"
        b"1.5,2024-01-31,'a, b',2\n% a remark\n?,?,?,?\n{0 7, 1 2024-02-01, 2 x}\n"
    )
    assert table.frame().to_dict("list") == {
        "n of": ["1.5", "", "7"],
        "day": ["2024-01-31", "", "2024-02-01"],
        "note": ["a, b", "", "x"],
        "grade": ["2", "", "1"],
    }
    assert table.categories == {"grade"}


def test_parquet_columns_of_every_type():
    key = uuid.UUID(int=2**100 + 5)
    columns = {
        "uuid": (pa.array([key.bytes, None], pa.uuid()), str(key)),
        "bytes": (pa.array([b"\xff\x00", None]), "ff00"),
        "text as bytes": (pa.array(["é".encode(), None]), "é"),
        "interval": (pa.array([b"\x81" * 12, None], pa.binary(12)), "81" * 12),
        "duration": (pa.array([datetime.timedelta(minutes=2), None]), "120"),
        "range": (pa.array([{"left": 1, "right": 2}, None]), "{'left': 1, 'right': 2}"),
        "list": (pa.array([["a", "b"], None]), "['a', 'b']"),
        "tick": (pa.array([True, None]), "True"),
        "level": (pa.array(["a", None]).dictionary_encode(), "a"),
        "day": (pa.array([datetime.date(2024, 1, 31), None]), "2024-01-31"),
        "nothing": (pa.nulls(2), ""),
        "key": (pa.array([12345678901, None]), "12345678901"),
        "long key": (pa.array([2**63 + 1, None], pa.uint64()), str(2**63 + 1)),
        "price": (pa.array([decimal.Decimal("12.50"), None]), "12.50"),
        "single": (pa.array([0.1, None], pa.float32()), "0.1"),
    }
    contents = parquet_of({name: values for name, (values, _) in columns.items()})
    frame = read_table(contents, expected=Expected(["key"])).frame()
    assert frame.to_dict("list") == {name: [text, ""] for name, (_, text) in columns.items()}


def test_pandas_intervals_in_parquet_are_categories():
    frame = customers(60).assign(band=pd.arrays.IntervalArray.from_tuples([(0, 1), (1, 5)] * 30))
    assert read(frame.to_parquet())["band"].nunique() == 2


@pytest.mark.parametrize(
    ("first", "options"),
    [
        ([["read me"]], {}),
        (CODEBOOK, {}),
        ([["month", "total"], *([month, 5] for month in range(18))], {}),
        (rows_of(customers(seed=1)), {"hidden": ["First"], "active": 2}),
        (rows_of(customers(seed=1)), {"active": 1}),
        (rows_of(customers()[:40]), {"active": 1}),
    ],
    ids=["cover", "codebook", "summary", "hidden", "not active", "draft"],
)
def test_the_sheet_that_holds_the_table_is_chosen(first, options):
    sheets = {"First": first, "Data": [["Quarterly export"], [], *rows_of(customers())], "Notes": [["x"]]}
    same(read(xlsx(sheets, **options)), customers())


def test_an_open_working_copy_gives_way_to_its_original_and_is_mentioned():
    book = xlsx({"Data": rows_of(customers()), "Copy": rows_of(customers().assign(label=1))}, active=1)
    table = read_table(book)
    assert [notice.text for notice in table.notices] == [
        "Read the sheet “Data”. There is a table on “Copy” too."
    ]
    assert not read_table(book, Reading(sheet="Copy")).notices


def test_a_file_to_score_is_on_the_sheet_with_the_models_columns():
    book = xlsx({"Other": rows_of(customers().add_prefix("x")), "New": rows_of(customers()[:3])})
    assert read_table(book, expected=Expected(["spend", "visits"])).reading.sheet == "New"


def test_a_failure_on_one_sheet_names_the_others():
    book = xlsx({"Sales": rows_of(customers().drop(columns="label")), "Labelled": rows_of(customers(60, 1))})
    with pytest.raises(InputError, match=r"no column “label”.*also has “Labelled”") as refusal:
        compare(book, target="label")
    assert refusal.value.setting == "sheet"
    same(read(book, sheet="Labelled"), customers(60, 1))
    with pytest.raises(InputError, match="no sheet “Nope”; choose one of “Sales” and “Labelled”"):
        read(book, sheet="Nope")


def test_long_keys_come_out_of_a_workbook_as_they_went_in():
    frame = customers(20).assign(key=np.arange(20) + 123456789012345)
    table = read_table(WRITERS["xlsx"](frame), expected=Expected(["spend"]))
    assert list(table.frame()["key"]) == list(map(str, frame["key"]))
    assert list(read_table(csv(frame)).frame()["key"]) == list(map(str, frame["key"]))


def test_text_that_resembles_another_format_is_still_text():
    times = customers().drop(columns="région").assign(when="2024-01-31 12:30")
    assert read_table(csv(times)).format == "text"
    assert (
        read_table(csv(times.select_dtypes("number").assign(when=times["when"]), header=False)).format
        == "text"
    )
    assert read_table(csv(times.rename(columns={"spend": "PAR1"}))).format == "text"
