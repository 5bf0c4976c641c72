import io
import json
import os
import signal
import subprocess
import sys
import time
import tomllib

import pandas as pd
import psutil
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
    if flags and "models" not in keywords:  # the default line-up is slow, so it is run once
        flags = f"--models logistic svm {flags}"
        keywords = keywords | {"models": ["logistic", "svm"]}
    assert run(["compare", "t.csv", "--json", "--script", "again.py", *flags.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    expected = compare("t.csv", **keywords)
    assert {key: model["scores"] for key, model in printed["models"].items()} == scores(expected)
    assert printed["verdict"] == expected.to_dict()["verdict"]
    exec((folder / "again.py").read_text(), names := {})
    assert scores(names["result"]) == scores(expected)


def test_text_opens_with_the_verdict_and_names_the_split(capsys):
    run(["compare", "t.csv", "--models", "lda,knn"])
    text = capsys.readouterr().out
    assert text.startswith(compare("t.csv", models=["lda", "knn"]).summary.verdict.text)
    assert "5-fold cross-validation" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compare absent.csv", "cannot be opened"),
        ("compare t.csv --target nope", "no column “nope”"),
        ("compare t.csv --target spend", "is a quantity"),
        ("compare t.csv --models oracle", "no model “oracle”"),
        ("compare t.csv --params knn.k=0", "whole number from 1"),
        ("compare t.csv --params knn", "MODEL.SETTING=VALUE"),
        ("compare t.csv --folds 1", "folds"),
        ("compare t.csv --header-line 999", "See --header-line."),
        ("compare t.csv --report t.csv", "already an input"),
        ("compare t.csv --report no/such.html", "folder that exists"),
        (
            "compare t.csv --models lda --leaderboard l.csv --predictions p.csv --threshold 7",
            "not a probability",
        ),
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
    assert run(["compare", "t.csv", "--models", "logistic,lda", "--choose", "lda", *outputs.split()]) == 0
    assert len(pd.read_csv("l.csv")) == 2
    held_out = pd.read_csv("p.csv")
    assert list(held_out["lda_prediction"] == "leaves") == list(held_out["lda_probability_leaves"] > 0.2)
    assert list(pd.read_csv("p.csv")["line"]) == list(range(2, 202))
    new = customers(30, seed=5).drop(columns="label")
    (folder / "new.csv").write_bytes(csv(new.iloc[:, ::-1], sep=";", decimal=","))
    capsys.readouterr()
    assert run(["predict", "m.json", "new.csv", "--reasons"]) == 0
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out), sep=";", decimal=",")
    expected = load_model("m.json").predict(new)
    assert list(scored["probability_leaves"]) == pytest.approx(list(expected["probability_leaves"]))
    assert list(scored["prediction"] == "leaves") == list(scored["probability_leaves"] > 0.2)
    assert scored["reason_1"].str.contains("spend|visits|change|région").all()


def test_core_and_the_command_line_load_no_interface_library():
    program = (
        "import sys, pkgutil, importlib, clflab.core as core\n"
        "for module in pkgutil.walk_packages(core.__path__, 'clflab.core.'): "
        "importlib.import_module(module.name)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert "clflab.core.boundaries.plane" in loaded
    assert not {"streamlit", "altair", "clflab.app", "clflab.pages"} & set(loaded)


def clflab(*words, **options):
    command = [sys.executable, *options.pop("python", []), "-m", "clflab.app.cli.main", *words]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert clflab("--version", text=True).communicate() == (f"clflab {project['version']}\n", "")


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c_stops_perceptrons_that_would_run_for_minutes(folder):
    (folder / "long.csv").write_bytes(csv(customers(40_000)))
    words = ["--models", "perceptron", "--params", "perceptron.epochs=100000"]
    with clflab("compare", folder / "long.csv", *words, preexec_fn=heed_ctrl_c) as process:
        try:
            while psutil.Process(process.pid).cpu_times().user < 6:  # well into the loops, on threads
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, b"Traceback" in errors) == (130, False)


def test_ctrl_c_while_libraries_load_prints_no_traceback(folder):
    process = clflab("compare", folder / "t.csv", python=["-X", "importtime"], preexec_fn=heed_ctrl_c)
    next(line for line in process.stderr if b"numpy" in line)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert (process.returncode, b"Traceback" in errors) == (130, False)


def test_a_file_name_that_is_not_utf8(folder, capsys):
    name = os.fsdecode(b"caf\xe9.csv")
    (folder / "t.csv").rename(name)
    outputs = ["--script", f"{name}.py", "--save-model", f"{name}.json"]
    assert run(["compare", name, "--models", "lda", "--json", *outputs]) == 0
    assert json.loads(capsys.readouterr().out)["data"]["name"] == "caf?.csv"
    assert run(["predict", f"{name}.json", name]) == 0


def test_json_gives_each_columns_type(capsys):
    run(["compare", "t.csv", "--models", "lda", "--json"])
    types = json.loads(capsys.readouterr().out)["data"]["types"]
    assert types == {"spend": "number", "visits": "number", "change": "number", "région": "category"}
