"""What is shared without its rows quotes no value that only a few rows hold."""

import re

import msgspec
import numpy as np
from column_tables import everything
from tables import codes, csv

from clflab.app.report.html import report
from clflab.core import compare, refit
from clflab.core.export.snapshot import Snapshot

MARKER = "zqx"


def planted(seed):
    """With a marker in a cell of every kind, each a different value."""
    frame = everything(600, seed).astype(object)
    frame.insert(0, "customer_id", [f"{MARKER}-{seed}-{n}" for n in range(600)])
    frame["plan"] = np.resize(["basic", "plus", "gold"], 600)
    frame["weight"] = [f"{60 + n % 37} kg" for n in range(600)]
    frame["constant"] = "same"
    for row, name in enumerate(frame.columns):
        frame.loc[row, name] = f"{MARKER} {name} {seed}"
    frame.loc[20, "weight"] = f"70 {MARKER}"
    frame.loc[21:23, "label"] = [f"Remark {MARKER}", f"remark {MARKER}", f"REMARK  {MARKER}"]
    frame.loc[24:25, "label"] = ["y e S", ""]
    frame.loc[26:27, "plan"] = [f"Plan {MARKER}", f"plan {MARKER}"]
    return csv(frame) + f"{MARKER},short row\n".encode()


def test_no_marker_reaches_a_snapshot_or_a_report():
    for options in ({}, {"test": planted(1)}):
        result = compare(planted(0), "label", models=["logistic"], repeats=1, **options)
        assert {"rare_class", "merged_labels", "missing_target", "stray_values", "skipped_rows"} <= codes(
            result
        )
        shared = msgspec.json.encode(Snapshot.of(result)).decode() + report(result).decode()
        shared = re.sub(r"base64,[\w+/=]*", "", shared)
        for secret in (MARKER, "y e s"):
            assert secret not in shared.lower()


def test_a_model_file_spells_out_no_word_and_says_what_rare_values_it_holds():
    def saved(features):
        return refit(compare(planted(0), "label", models=["lda"], repeats=1, features=features), "lda")

    model = saved(["message", "weight"])
    assert "checksums of the words in “message”" in model.note
    assert MARKER not in model.to_bytes().decode().lower()
    assert "names values of “plan” that under 5 training rows hold" in saved(["plan"]).note
