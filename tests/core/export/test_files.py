"""Writing files that other programs will open."""

import csv as spreadsheets
import io
import os

import pandas as pd
import pytest

from clflab.core import InputError
from clflab.core.experiment import Reading
from clflab.core.export import files
from clflab.core.export.files import to_csv, write_file


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_file(tmp_path / "m.json", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    table = pd.DataFrame({"=h": ["=1+1", "@x", "-2+3", "\t=1", "-5", "-1.5e3"], "n": [-1.5] * 6})
    rows = list(spreadsheets.reader(io.StringIO(to_csv(table).decode())))
    assert [row[0] for row in rows] == ["'=h", "'=1+1", "'@x", "'-2+3", "'\t=1", "-5", "-1.5e3"]
    assert {row[1] for row in rows[1:]} == {"-1.5"}


@pytest.mark.parametrize(
    ("delimiter", "separator"), [(None, ","), (";", ";"), ("tab", "\t"), ("spaces", " ")]
)
@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_any_text_survives_in_the_files_own_dialect(delimiter, separator, decimal, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CELLS", 12)
    texts = ["a,b", "a;b", 'say "hi"', "two\r\nlines", "a\tb c", "", "é", "1.50", "-1,5"]
    table = pd.DataFrame({"a b": texts, "p": [0.25] * 8 + [None], "key": 12345678901, "tick": True})
    written = to_csv(table, Reading(delimiter=delimiter, decimal=decimal)).decode("utf-8-sig")
    rows = list(spreadsheets.reader(io.StringIO(written, newline=""), delimiter=separator))
    quarter = "0,25" if decimal == "comma" else "0.25"
    assert rows[0] == list(table)
    assert rows[1:] == [[text, "" if text == texts[-1] else quarter, "12345678901", "True"] for text in texts]


def test_a_sum_among_plain_numbers_is_still_defused():
    assert to_csv(pd.DataFrame({"a": ["-1", "-1-2", "3"]})) == b"a\r\n-1\r\n'-1-2\r\n3\r\n"
