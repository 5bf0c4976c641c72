import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from serving import ROOT
from tables import csv, customers, scores

from clflab.app.cli.commands import run
from clflab.core import compare, load_model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes(csv(customers()))
    return tmp_path


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        ("--target label --positive stays --seed 3 --folds 4", {"positive": "stays", "seed": 3, "folds": 4}),
        ("--models knn,lda --params knn.k=1", {"models": ["knn", "lda"], "params": {"knn": {"k": 1}}}),
        ('--models knn --params {"knn":{"k":3}}', {"models": ["knn"], "params": {"knn": {"k": 3}}}),
        ("--features spend visits --no-scale", {"features": ["spend", "visits"], "scale": False}),
        ("--holdout 0.3 --balanced --calibrate", {"holdout": 0.3, "balanced": True, "calibrate": True}),
        ("--group visits --metric f1", {"group": "visits", "metric": "f1"}),
        ("--time spend --tune --models lda", {"time": "spend", "tune": True, "models": ["lda"]}),
        ("--types visits=category --delimiter ,", {"types": {"visits": "category"}}),
    ],
)
def test_flags_the_script_and_python_give_the_same_numbers(flags, keywords, folder, capsys):
    assert run(["compare", "t.csv", "--json", "--script", "again.py", *flags.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    expected = compare("t.csv", **keywords)
    assert {key: model["scores"] for key, model in printed["models"].items()} == scores(expected)
    assert printed["verdict"] == expected.to_dict()["verdict"]
    exec((folder / "again.py").read_text(), names := {})
    assert scores(names["result"]) == scores(expected)


def test_text_opens_with_the_verdict_and_names_the_split(capsys):
    run(["compare", "t.csv"])
    text = capsys.readouterr().out
    assert text.startswith(compare("t.csv").summary.verdict.text)
    assert "5-fold cross-validation" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compare absent.csv", "cannot be opened"),
        ("compare t.csv --target nope", "no column “nope”"),
        ("compare t.csv --target spend", "is a quantity"),
        ("compare t.csv --models forest", "no model “forest”"),
        ("compare t.csv --params knn.k=0", "whole number from 1"),
        ("compare t.csv --params knn", "MODEL.SETTING=VALUE"),
        ("compare t.csv --folds 1", "folds"),
        ("compare t.csv --report t.csv", "already an input"),
        ("compare t.csv --report no/such.html", "folder that exists"),
        ("compare t.csv --save-model m.json --threshold 7", "not a probability"),
        ("compare t.csv --nonsense", "--help"),
        ("predict t.csv t.csv", "not a Classifier Lab model"),
        ("dance", "--help"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_loses_nothing(words, cause, folder, capsys):
    assert run(words.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"t.csv": csv(customers())}


def test_a_saved_model_scores_a_new_file(folder, capsys):
    outputs = "--save-model m.json --threshold 0.2 --leaderboard l.csv --predictions p.csv"
    assert run(["compare", "t.csv", *outputs.split()]) == 0
    assert len(pd.read_csv("l.csv")) == 10
    assert list(pd.read_csv("p.csv")["line"]) == list(range(2, 202))
    new = customers(30, seed=5).drop(columns="label")
    (folder / "new.csv").write_bytes(csv(new.iloc[:, ::-1], sep=";", decimal=","))
    capsys.readouterr()
    assert run(["predict", "m.json", "new.csv"]) == 0
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out), sep=";", decimal=",")
    expected = load_model("m.json").predict(new)
    assert list(scored["probability_leaves"]) == pytest.approx(list(expected["probability_leaves"]))
    assert list(scored["prediction"] == "leaves") == list(scored["probability_leaves"] > 0.2)


def test_core_and_the_command_line_load_no_interface_library():
    program = (
        "import sys, pkgutil, importlib, clflab.core as core\n"
        "for found in pkgutil.walk_packages(core.__path__, 'clflab.core.'): "
        "importlib.import_module(found.name)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert "clflab.core.boundaries.plane" in loaded
    assert not {"streamlit", "altair", "clflab.app", "clflab.pages"} & set(loaded)
