"""How often the model that the assumption checks expect is the best of LDA, QDA and logistic regression.

The real tables are read from the folder in CLFLAB_REFERENCE_DATA, if it is set.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from clflab.core import compare, generated_frame, sample_frame
from clflab.core.boundaries.study import make_study
from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.judging.comparison import Comparison
from clflab.core.lessons.assumptions import THREE, check_assumptions, outcome

AS_GOOD = 0.01  # of ROC AUC
FIRST_SEED = 100  # the checks' limits were chosen on lower ones
SAMPLES = ("iris", "wine", "breast_cancer", "digits")


def generated(seeds: int) -> Iterator[tuple[str, Comparison]]:
    for name in GENERATORS:
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            yield name, compare(generated_frame(name, {"seed": seed}), models=THREE)


def real() -> Iterator[tuple[str, Comparison]]:
    for name in SAMPLES:
        yield name, compare(sample_frame(name), "class", models=THREE)
    if not (reference := os.environ.get("CLFLAB_REFERENCE_DATA")):
        return
    folder = Path(reference)
    targets = {
        folder / "real" / case["file"]: case["target"]
        for case in json.loads((folder / "real" / "expected.json").read_text(encoding="utf-8"))
    }
    peers = json.loads((folder / "suite" / "peers.json").read_text())
    targets |= {path: peers[path.stem]["target"] for path in sorted((folder / "suite").glob("*.csv"))}
    for path, target in targets.items():
        yield path.name, compare(path, target, models=THREE)


def report(title: str, cases: Iterator[tuple[str, Comparison]]) -> None:
    rows = []
    for name, comparison in cases:
        study = make_study(comparison.dataset, comparison.experiment.protocol, hold_out=False)
        expected = check_assumptions(study).expected
        measured = outcome(comparison)
        assert measured is not None
        behind = measured.scores[measured.best] - measured.scores[expected] if expected else None
        rows.append((name, expected, behind, expected in measured.surely_behind))
    table = pd.DataFrame(rows, columns=["table", "expected", "behind", "surely_behind"])
    named = table.dropna()
    print(
        f"{title}: {len(table)} tables, a model named for {len(named)}, within {AS_GOOD} of the best for "
        f"{(named['behind'] <= AS_GOOD).sum()}, not surely behind for {(~named['surely_behind']).sum()}"
    )
    print(table[~(table["behind"] <= AS_GOOD)].to_string(index=False))


def main(seeds: str = "20") -> None:
    report("Generated", generated(int(seeds)))
    report("Real", real())
