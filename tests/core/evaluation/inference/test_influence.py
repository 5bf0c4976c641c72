"""Each row's influence on a score, against finite differences and DeLong's variance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clflab.core.evaluation.inference.influence import HeldOut, influence
from clflab.core.evaluation.metrics import POSITION, measure
from clflab.core.models.rules import contrast, decide


def predictions(classes, rows, seed=0):
    """With two classes the scores are rounded, so that many of them tie."""
    random = np.random.default_rng(seed)
    y = random.choice(classes, rows, p=np.arange(classes, 0, -1) / (classes * (classes + 1) / 2))
    scores = random.normal(size=(classes, rows)) + 1.2 * np.eye(classes)[y].T
    return y, contrast(scores).round(1) if classes == 2 else scores


def terms_of(y, scores, folds=None, weights=None):
    folds = np.zeros(len(y), int) if folds is None else folds
    weights = np.ones(len(y)) if weights is None else weights
    return influence(HeldOut(y, folds, weights, y.max() + 1, 1), scores, decide(scores), True)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_rows_influence_is_what_a_copy_of_it_adds(classes):
    y, scores = predictions(classes, 80)
    copies = 200
    many = np.tile(np.arange(len(y)), copies)
    before = measure(y[many], scores[:, many], True, 1)
    terms = terms_of(y, scores)
    for row in range(0, len(y), 7):
        more = np.append(many, row)
        change = measure(y[more], scores[:, more], True, 1) - before
        assert_allclose(terms[:, row], change * copies, rtol=0.02, atol=2e-5)


def test_the_squares_sum_to_delongs_variance():
    y, scores = predictions(2, 400)
    gaps = scores[0, y == 1, None] - scores[0, y == 0]
    wins = (gaps > 0) + (gaps == 0) / 2
    delong = wins.mean(axis=1).var() / len(wins) + wins.mean(axis=0).var() / wins.shape[1]
    assert (terms_of(y, scores)[POSITION["roc_auc"]] ** 2).sum() == pytest.approx(delong)


@pytest.mark.parametrize("classes", [2, 3])
def test_folds_are_ranked_apart_and_a_weight_stands_for_copies(classes):
    y, scores = predictions(classes, 90)
    alone = terms_of(y, scores)
    twice = np.tile(np.arange(len(y)), 2)
    assert_allclose(terms_of(y[twice], scores[:, twice], np.repeat([0, 1], len(y))), alone[:, twice] / 2)

    weights = 1 + 2 * (y == 0)
    copied = np.repeat(np.arange(len(y)), weights)
    weighted = terms_of(y, scores, weights=weights.astype(float))
    assert_allclose(weighted[:, copied], terms_of(y[copied], scores[:, copied]), atol=1e-15)
