from math import log, sqrt

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from studies import numbers_in, plane_of, study_of

from clflab.core.experiment import Generated, ModelConfig
from clflab.core.lessons import bounds, pitfalls
from clflab.core.lessons.wording import bounds as words
from clflab.core.theory import vc_bound


@pytest.mark.parametrize("seed", range(6))
def test_the_chain_and_its_sentence_follow_the_formulas(seed):
    study = study_of(Generated("gaussians", {"rows": 1000, "seed": seed}))
    train, test = study.train, study.test
    fit = LogisticRegression(tol=1e-10).fit(train.X.dense, train.y)
    error = 1 - fit.score(train.X.dense, train.y)
    mistakes = int((fit.predict(test.X.dense) != test.y).sum())
    gap = sqrt(8 / 700 * log(4 * 1400**3 / 0.05))
    exact = binomtest(mistakes, 300, alternative="less").proportion_ci(1 - 0.05 / 9).high

    measured = bounds.guarantee(study, ModelConfig("logistic"))
    chain = bounds.chain(measured, 0.05, 9)
    assert chain.training_loss == pytest.approx(log_loss(train.y, fit.predict_proba(train.X.dense)) / log(2))
    assert (chain.vc_gap, chain.hoeffding_gap) == pytest.approx((gap, sqrt(log(9 / 0.05) / 600)))
    explanation = words.chain("It", measured, chain)
    *rates, promise = numbers_in(explanation.sentence)
    assert rates == pytest.approx([error, mistakes / 300, 0.95, exact], abs=5.1e-4)
    assert promise == pytest.approx(error + gap, abs=5.1e-3)
    assert rf"{{8}}{{700}} (4.38 + 21.7)}} = {gap:.3g}" in explanation.formulas[1].tex
    assert numbers_in(words.losses("It", measured).sentence)[-1] == pytest.approx(
        chain.training_loss, abs=5e-4
    )


@pytest.mark.parametrize("model_id", ["lda", "perceptron", "knn"])
def test_no_loss_is_guessed_for_a_model_that_minimises_no_bounding_one(model_id):
    measured = bounds.guarantee(study_of(Generated("gaussians")), ModelConfig(model_id))
    chain = bounds.chain(measured, 0.05, 1)
    assert chain.training_loss is None
    assert (chain.vc_gap is None) == (model_id == "knn")
    assert "minimises none" in words.losses("It", measured).sentence


def test_the_terms_shown_add_up_to_each_bound():
    variant, rademacher, parrondo = (formula.tex for formula in words.vc_forms(10_000, 50, 0.05))
    assert "(2.19 + 461)} = 0.86" in variant
    assert "0.307 + 0.0245 + 0.0001 = 0.331" in rademacher
    assert "4.79 + 495" in parrondo
    assert "= 0.224" in parrondo


def test_the_curves_are_the_training_error_plus_the_gap():
    plane = plane_of(Generated("moons"))
    table = bounds.by_dimension(plane, 0.1).table().pivot_table("y", "x", "series")
    assert table.index.tolist() == [3, 6, 10, 15, 28, 45, 66]
    assert (table["VC"] - table["Training error"]).tolist() == pytest.approx(
        [vc_bound(210, d, 0.1) for d in table.index]
    )
    last = bounds.by_sample_size(plane.study, ModelConfig("lda"), 0.1).groupby("series").last()
    assert last["y"]["VC"] - last["y"]["Training error"] == pytest.approx(bounds.DRAWN_DOWN_TO, abs=1e-5)
    assert bounds.held_out_rows_needed(0.05, 0.05, 1) == 600


def test_subjects_stay_on_one_side_and_void_the_bounds():
    table = pitfalls.patient_table(6, 0)
    study = study_of(table)
    trained = table["patient"].iloc[study.lines - 1]
    assert set(trained.value_counts()) == {6}
    measured = bounds.guarantee(study, ModelConfig("logistic"))
    sentence = words.chain("It", measured, bounds.chain(measured, 0.05, 1)).sentence
    assert "not independent" in sentence
    assert "confidence" not in sentence


def test_rows_in_time_order_are_tested_on_the_latest():
    random = np.random.default_rng(0)
    walks = random.standard_normal((1200, 4)).cumsum(axis=0)
    table = pd.DataFrame(walks, columns=list("abcd")).assign(
        day=pd.date_range("2020-01-01", periods=1200), label=np.repeat(random.choice(["up", "down"], 30), 40)
    )
    study = study_of(table)
    assert study.lines.max() <= 1200 - len(study.test)
    assert not study.independent
