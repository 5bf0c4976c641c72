"""Exact neighbours, reading, start-up, and how time and memory grow with the rows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from clflab.benchmarks.baseline import MODELS
from clflab.benchmarks.tables import synthetic
from clflab.benchmarks.timing import python, timed
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.data.sources import describe_upload
from clflab.core.estimators import KNNClassifier
from clflab.core.experiment import Data
from clflab.core.models.registry import TEXTBOOK_MODELS

# Prints the seconds, and the peak memory above that of a warmed-up process.
GROWTH = """
import re, sys, time
from clflab.core import compare
def memory(field):
    return 1024 * int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
small, large, *models = sys.argv[1:]
compare(small, models=models)
idle, began = memory("VmRSS"), time.perf_counter()
compare(large, models=models).summary
print(time.perf_counter() - began, memory("VmHWM") - idle)
"""


def neighbours() -> None:
    frame = synthetic(100_000, 40)
    X, y = frame.drop(columns="label").to_numpy(), frame["label"].to_numpy()
    (ours, found), (theirs, expected) = (
        timed(lambda model=model: model.fit(X[:80_000], y[:80_000]).predict_proba(X[80_000:]), 4)
        for model in (KNNClassifier(k=5), KNeighborsClassifier(5, algorithm="brute", n_jobs=-1))
    )
    assert np.allclose(found, expected)
    print(f"exact KNN: {theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f} s)")


def reading(folder: Path) -> None:
    def audit(path: Path) -> None:
        describe_upload("", contents := path.read_bytes())
        build_dataset(read_table(contents), Data())

    kinds = {"numbers": synthetic(265_000, 40), "mixed": synthetic(600_000, 10, categories=8, levels=30)}
    for name, frame in kinds.items():
        frame.to_csv(path := folder / f"{name}.csv", index=False)
        ours, theirs = (timed(lambda read=read, path=path: read(path), 3)[0] for read in (audit, pd.read_csv))
        print(
            f"reading {path.stat().st_size / 1e6:.0f} MB of {name}: {ours / theirs:.1f} times read_csv's "
            f"{theirs:.2f} s"
        )


def start_up(tiny: Path) -> None:
    ours, _ = timed(lambda: python("-m", "clflab.app.cli.main", "compare", tiny, "--models", *MODELS), 5)
    theirs, _ = timed(lambda: python("-m", "benchmarks.baseline", tiny), 5)
    print(f"whole process: {theirs / ours:.1f}× ({ours:.2f} s against {theirs:.2f} s)")


def growth(folder: Path, tiny: Path) -> None:
    found = []
    for rows in (100_000, 1_000_000):
        synthetic(rows, 40).to_csv(folder / "tall.csv", index=False)
        models = [key for key in TEXTBOOK_MODELS if key != "knn"]
        runs = [python("-c", GROWTH, tiny, folder / "tall.csv", *models).split() for _ in range(3)]
        found.append(np.median(np.array(runs, float), axis=0))
    (seconds, memory), (longer, more) = found[1], found[1] / found[0]
    print(f"ten times the rows: {longer:.1f} times the time ({seconds:.1f} s), {more:.1f} times the memory")
    everything = python("-c", GROWTH, tiny, folder / "tall.csv", *TEXTBOOK_MODELS).split()
    without, with_knn = np.array([memory, float(everything[1])]) / (8 * 40 * rows)
    print(
        f"peak memory above idle: {without:.1f} times the matrix; with KNN {with_knn:.1f} "
        f"({everything[0]:.4} s)"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        synthetic(400, 4).to_csv(tiny := Path(name) / "tiny.csv", index=False)
        neighbours()
        reading(Path(name))
        start_up(tiny)
        growth(Path(name), tiny)
