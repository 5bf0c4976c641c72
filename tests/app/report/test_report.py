"""The report."""

import re

import pytest
from tables import csv, customers, hostile, scores

from clflab.app.report.html import report
from clflab.core import compare
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.export.script import script


@pytest.fixture(scope="module")
def compared():
    return compare(csv(customers()))


def test_hostile_names_stay_text_in_the_report_and_the_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_bytes(csv(hostile()))
    found = compare("it's.csv", list(hostile())[-1], features=list(hostile())[:-1])
    page = report(found, with_rows=True).decode()
    assert "&lt;script&gt;" in page
    assert not re.search(r"<(script|img|b|link|image)\b", page)
    exec(script(found), names := {})
    assert scores(names["result"]) == scores(found)


def test_the_report_holds_rows_only_when_asked(compared):
    wrong = out_of_fold(compared).query(f"actual != {compared.summary.verdict.choice}_prediction")
    value = f">{customers()['spend'][wrong.index[0]]:.6g}<"
    plain = report(compared).decode()
    assert value not in plain
    assert value in report(compared, with_rows=True).decode()
    assert compared.summary.data.fingerprint in plain
    assert plain.count("<svg") == 11  # fold scores, ROC curves and nine confusion matrices
