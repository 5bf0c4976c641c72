import pytest
from tables import csv, customers, hostile, scores

from clflab.core import compare
from clflab.core.export.script import script


@pytest.mark.parametrize(
    "keywords",
    [
        {"holdout": 0.4, "seed": 3},
        {"split": "holdout", "group": "visits"},
        {"split": "folds", "holdout": 0.4, "test": "later.csv"},
        {"split": "folds", "group": "visits", "test": "later.csv"},
        {"split": "time", "folds": 3},
        {"time": "spend", "positive": "stays", "metric": "f1", "balanced": True},
        {"types": {"visits": "category"}, "reading": {"decimal": "point"}, "params": {"knn": {"k": 3}}},
    ],
    ids=str,
)
def test_the_script_gives_the_same_numbers(keywords, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(csv(customers()))
    (tmp_path / "later.csv").write_bytes(csv(customers(60, seed=1)))
    first, names = compare("table.csv", models=["lda", "knn"], **keywords), {}
    exec(script(first), names)
    assert scores(names["result"]) == scores(first)


def test_the_script_says_what_it_needs_and_keeps_names_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "it's\nraise SystemExit.csv").write_bytes(csv(hostile()))
    first, names = compare(path, models=["lda"]), {}
    assert script(first).startswith("# This needs the clflab package")
    exec(script(first), names)
    assert scores(names["result"]) == scores(first)
