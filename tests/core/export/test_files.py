"""Writing files that other programs will open."""

import csv as spreadsheets
import io
import os

import pandas as pd
import pytest

from clflab.core import InputError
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
