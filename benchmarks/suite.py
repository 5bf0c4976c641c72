"""How good is the model that a user walks away with, and what does the comparison cost?

    python -m benchmarks.suite [--autogluon PYTHON] [--thirds N] [TABLE ...]

Each real table in the reference data's `suite/` is cut in thirds by row number. `compare` sees two of them
with default settings, and the recommended model, refitted, predicts the other. The peers' scores in
`peers.json` were measured on the same thirds. `--autogluon` names an interpreter that has AutoGluon, to time
it in the same run.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import roc_auc_score

from clflab.core import compare, refit

WARM_UP_ROWS = 300


def walk_away(table: pd.DataFrame, target: str, third: int) -> dict[str, object]:
    unseen = np.arange(len(table)) % 3 == third
    began = time.process_time()
    result = compare(table[~unseen], target=target)
    recommended = result.summary.verdict.recommended
    seconds = time.process_time() - began
    scored = refit(result, recommended).predict(table[unseen].drop(columns=target))
    truth = table[target][unseen]
    areas = [roc_auc_score(truth == label, scored[f"probability_{label}"]) for label in truth.unique()]
    return {"ours": np.mean(areas), "cpu": seconds, "recommended": recommended}


def autogluon_seconds(python: str, path: Path, target: str) -> float:
    """The CPU time of one fit on the rows that our first turn sees."""
    command = [python, str(Path(__file__).with_name("suite_autogluon.py")), str(path), target]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # idle threads would add to its CPU time
    finished = subprocess.run(command, capture_output=True, text=True, check=True, env=one_thread)
    return float(finished.stdout.split()[-1])


def read(path: Path, target: str) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values="").astype({target: str})


def report(results: pd.DataFrame, peers: pd.DataFrame) -> None:
    behind = peers.max(axis=1) - results["ours"]
    print(pd.concat([results, peers, behind.rename("behind")], axis=1).round(3).to_string())
    means = pd.concat([results["ours"], peers], axis=1).mean()
    print("mean ROC AUC:", ", ".join(f"{name} {mean:.4f}" for name, mean in means.items()))
    print(f"furthest behind a table's best peer: {behind.max():.4f}, on {behind.idxmax()}")
    print(f"CPU of the whole comparison, geometric mean: {gmean(results['cpu']):.2f} s")
    if "autogluon_cpu" in results:
        theirs = gmean(results["autogluon_cpu"])
        print(f"AutoGluon's one fit: {theirs:.2f} s, {theirs / gmean(results['cpu']):.1f} times as much")


def main(*arguments: str) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--autogluon", metavar="PYTHON")
    parser.add_argument("--thirds", type=int, choices=(1, 2, 3), default=3, help="only 3 matches the peers")
    options = parser.parse_args(arguments)
    folder = Path(os.environ["CLFLAB_REFERENCE_DATA"]) / "suite"
    listing = json.loads((folder / "peers.json").read_text(encoding="utf-8"))
    rows = {}
    for name in options.tables or listing:
        path = folder / f"{name}.csv"
        target = listing[name]["target"]
        table = read(path, target)
        # Imports and compiling are not timed.
        compare(table[:WARM_UP_ROWS], target=target, folds=2, repeats=1).to_dict()
        turns = pd.DataFrame([walk_away(table, target, third) for third in range(options.thirds)])
        rows[name] = {
            "recommended": "/".join(sorted(set(map(str, turns["recommended"])))),
            "cpu": turns["cpu"].mean(),
            "ours": turns["ours"].mean(),
        }
        if options.autogluon:
            rows[name]["autogluon_cpu"] = autogluon_seconds(options.autogluon, path, target)
        print(name, rows[name], flush=True)
    peers = pd.DataFrame({name: listing[name]["roc_auc"] for name in rows}).T
    report(pd.DataFrame.from_dict(rows, orient="index"), peers)


if __name__ == "__main__":
    main(*sys.argv[1:])
