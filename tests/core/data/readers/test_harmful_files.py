"""Damaged files, and small ones that would fill the memory, cost one clear error."""

import gzip
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from saved_files import WRITERS, parquet_of, unzipped, xlsx, zipped
from tables import csv, customers

from clflab.core import InputError, compare
from clflab.core.data.readers.reading import read_table

PIECES = [
    *(bytes([byte]) for byte in b',;\t|" \n\r\0\xff.-e019:{%'),
    *(b"inf", b"NA", b"1e999", b"99999999999", b"\xef\xbb\xbf", b"2024-01-31", "好".encode()),
]
IN_A_CHILD = {"xlsx", "xls", "ods", "parquet", "arff"}


def libsvm(frame):
    rows = frame.itertuples()
    return "".join(f"{int(row.label == 'stays')} 1:{row.spend} 3:{row.change}\n" for row in rows).encode()


def damaged(contents, random):
    contents = bytearray(contents)
    for _ in range(int(2 ** random.uniform(0, 6))):
        at = int(random.integers(len(contents) + 1))
        piece = PIECES[random.integers(len(PIECES))]
        contents[at : at + random.choice([0, 2, len(piece), len(piece)])] = piece
    return bytes(contents[: random.integers(len(contents))] if random.random() < 0.1 else contents)


@pytest.mark.parametrize("name", [*WRITERS, "libsvm"])
def test_a_damaged_file_gives_a_result_or_an_input_error(name):
    random = np.random.default_rng(0)
    whole = WRITERS.get(name, libsvm)(customers(40))
    assert len(read_table(whole)) == 40
    for attempt in range(4 if name in IN_A_CHILD else 25):
        contents = damaged(whole, random)
        if name in ("xlsx", "ods") and attempt % 3:  # inside the archive, where no checksum stops it
            parts = unzipped(whole)
            cells = max(parts, key=lambda part: parts[part].count(b"stays") + parts[part].count(b"<row"))
            contents = zipped(parts | {cells: damaged(parts[cells], random)})
        with suppress(InputError):
            result = compare(contents, models=["lda", "knn"], repeats=1, folds=2)
            assert "could not be fitted" not in str(result.to_dict())


def repeated(value, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), pa.array([value]))


def edited_sheet(book, edit):
    parts = unzipped(book)
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(parts | {sheet: edit(parts[sheet])})


def shared_string():
    """openpyxl cuts text at 32,767 characters, which in 100,000 rows is 3 GB."""
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (n, n) for n in range(1, 100_001))
    parts = unzipped(edited_sheet(xlsx({"A": [[1]]}), lambda xml: re.sub(rb"<row.*</row>", rows, xml)))
    return zipped(parts | {"xl/sharedStrings.xml": b"<sst><si><t>" + b"x" * 32_000 + b"</t></si></sst>"})


def repeated_ods_rows():
    parts = unzipped(WRITERS["ods"](customers(5)))
    row = b'<table:table-row table:number-rows-repeated="100000000">'
    return zipped(parts | {"content.xml": parts["content.xml"].replace(b"<table:table-row>", row)})


def long_list():
    return parquet_of({"a": pa.ListArray.from_arrays([0, 10**7], np.zeros(10**7, np.int8))})


BOMBS = {
    "binary value": lambda: parquet_of(
        {"a": repeated(bytes(10**6), 8_000)}, compression="zstd", store_schema=False
    ),
    "twelve columns": lambda: parquet_of({str(n): repeated("x" * 10**4, 20_000) for n in range(12)}),
    "text in lists": lambda: parquet_of(
        {"a": pa.ListArray.from_arrays([0, 8_000], repeated("x" * 10**6, 8_000))}
    ),
    "long list": long_list,
    "shared string": shared_string,
    "far corners": lambda: edited_sheet(
        xlsx({"A": [[1], [2]]}), lambda xml: xml.replace(b'r="A2"', b'r="XFD1000000"')
    ),
    "repeated rows": repeated_ods_rows,
    "gzip": lambda: gzip.compress(bytes(10**7)) * 300,
    "wide libsvm": lambda: b"1 9999:1\n" * 15_000,
    "far libsvm index": lambda: b"1 2000000000:1\n",
    "sparse arff": lambda: (
        b"@relation r\n%b@data\n%b"
        % (b"".join(b"@attribute a%d real\n" % n for n in range(9_000)), b"{0 1}\n" * 100_000)
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_that_would_fill_the_memory_is_refused(name):
    contents = BOMBS[name]()
    assert len(contents) < 4_000_000
    with pytest.raises(InputError, match=r"once unpacked|over the limit|vast amount|far more than|too long"):
        read_table(contents)


def test_a_date_that_makes_calamine_panic_is_an_input_error():
    rows = [["day", "label"], [np.datetime64("2024-01-31").item(), "a"]]
    book = edited_sheet(xlsx({"A": rows}), lambda xml: xml.replace(b"45322", b"-1e15"))
    with pytest.raises(InputError, match="impossible date"):
        read_table(book)


@pytest.mark.parametrize("name", ["xlsx", "parquet", "gz", "bz2", "xz", "zip"])
def test_the_unpacked_limit_holds_for_every_packed_format(name, monkeypatch):
    monkeypatch.setenv("CLFLAB_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(InputError, match="CLFLAB_MAX_UNPACKED_BYTES"):
        read_table(WRITERS[name](customers()))


@pytest.mark.parametrize(
    ("name", "limit"), [("BYTES", 1000), ("ROWS", 50), ("COLUMNS", 3), ("CELLS", 500), ("CLASSES", 1)]
)
@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_a_host_can_lower_each_limit(name, limit, ending, monkeypatch):
    monkeypatch.setenv(f"CLFLAB_MAX_{name}", str(limit))
    with pytest.raises(InputError, match=f"CLFLAB_MAX_{name}"):
        compare(csv(customers(), lineterminator=ending) + b"\n")


def test_a_run_of_a_million_spaces_is_one_delimiter():
    """In quadratic time this would take hours."""
    lines = csv(customers(), sep=" ").splitlines()
    lines[100] = lines[100].replace(b" ", b" " * 1_000_000, 1)
    assert read_table(b"\n".join(lines)).frame().equals(read_table(csv(customers())).frame())
