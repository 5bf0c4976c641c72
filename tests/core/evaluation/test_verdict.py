"""The verdict and the diagnostics. benchmarks/verdict.py measures error rates at length."""

import numpy as np
import pytest
from tables import customers

from benchmarks.verdict import LABELS, finds_a_winner, table
from clflab.core import compare, generated_frame
from clflab.core.diagnostics import tables


@pytest.fixture(scope="module")
def result():
    return compare(customers(600), models=["logistic", "knn", "svm"])


def test_noise_seldom_wins_and_a_weak_signal_is_found():
    assert sum(finds_a_winner(shares, 0, seed) for shares in LABELS.values() for seed in range(8)) <= 2
    assert sum(finds_a_winner(LABELS["balanced"], 0.8, seed) for seed in range(10)) >= 9


def test_the_simplest_tied_model_is_recommended_unless_a_curve_is_needed():
    flat, curved = (
        compare(generated_frame(name, {"rows": 600})).summary.verdict for name in ("gaussians", "spirals")
    )
    assert flat.recommended == "logistic"
    assert {"lda", "least_squares"} <= {flat.best, *flat.tied}
    assert (curved.recommended, curved.tied) == ("knn", [])


def test_noise_and_training_rows_recommend_no_model():
    noise = compare(table(np.random.default_rng(1), (0.5, 0.5), 0)).summary.verdict
    assert (noise.beats_baseline, noise.recommended) == (False, "baseline")
    own_rows = compare(customers(), test=customers()).summary.verdict
    assert not own_rows.beats_baseline
    assert "training scores" in own_rows.text


def test_pairs_are_judged_against_the_negligible_difference(result):
    assert set(tables.pairwise(result, 0.5)["finding"]) == {"as good"}
    assert "as good" not in set(tables.pairwise(result, 0)["finding"])
