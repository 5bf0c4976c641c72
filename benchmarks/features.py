"""What scoring, tuning, many classes, KNN and the whole command cost, each against something plainer."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from clflab.benchmarks.tables import synthetic
from clflab.benchmarks.timing import python, timed_in_turn
from clflab.core import compare, load_model, refit
from clflab.core.models.registry import TEXTBOOK_MODELS

COMMAND = ("-m", "clflab.app.cli.main")
COPY = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
SAVED_MODELS = ("logistic", "blend")
TRAINING_ROWS = 5_000
TALL = partial(synthetic, 100_000, 40)


def report(what: str, work: Callable[[], object], reference: Callable[[], object], turns: int = 3) -> None:
    ours, theirs = timed_in_turn([work, reference], turns)
    print(f"{what}: {ours / theirs:.2f} times ({ours:.2f} s against {theirs:.2f} s)", flush=True)


def save_models(folder: Path, frame: pd.DataFrame) -> list[Path]:
    result = compare(frame[:TRAINING_ROWS], "label", models=SAVED_MODELS)
    paths = [folder / f"{key}.json" for key in SAVED_MODELS]
    for key, path in zip(SAVED_MODELS, paths, strict=True):
        refit(result, key).save(path)
    return paths


def predict_command(folder: Path) -> None:
    frame = synthetic(120_000, 30)
    rows = folder / "rows.csv"
    output = folder / "output.csv"
    frame.drop(columns="label").to_csv(rows, index=False)
    for model in save_models(folder, frame):
        report(
            f"clflab predict with {model.stem}, over pandas reading and writing",
            partial(python, *COMMAND, "predict", model, rows, "--output", output),
            partial(python, "-c", COPY, rows, output),
        )


def predict_method(folder: Path) -> None:
    frame = TALL()
    rows = folder / "rows.csv"
    frame.drop(columns="label").to_csv(rows, index=False)
    for model in save_models(folder, frame):
        predict = partial(load_model(model).predict, rows)
        report(f"model.predict with {model.stem}, over read_csv", predict, partial(pd.read_csv, rows), 5)


def tuning(_: Path) -> None:
    textbook = partial(compare, TALL(), "label", models=TEXTBOOK_MODELS)
    report("tuning, over none", partial(textbook, tune=True), textbook, 2)


def classes(_: Path) -> None:
    many, few = (
        partial(compare, synthetic(5_000, 10, classes=count), "label", models=TEXTBOOK_MODELS)
        for count in (200, 20)
    )
    report("200 classes, over 20", many, few, 2)


def neighbours(_: Path) -> None:
    run = partial(compare, TALL(), "label")
    others = [key for key in TEXTBOOK_MODELS if key != "knn"]
    report("with KNN, over without", partial(run, models=TEXTBOOK_MODELS), partial(run, models=others))


def compare_command(folder: Path) -> None:
    telco = Path(os.environ["CLFLAB_REFERENCE_DATA"]) / "real" / "Telco-Customer-Churn.csv"
    ours = partial(python, *COMMAND, "compare", telco)
    script = partial(python, "-m", "benchmarks.plain_script", telco)
    report("clflab compare, over the plain script", ours, script)
    report(
        "the same with nothing compiled", lambda: ours(NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)), script
    )


PARTS = (predict_command, predict_method, tuning, classes, neighbours, compare_command)


def main(*names: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in PARTS:
            if not names or part.__name__ in names:
                part(Path(folder))
