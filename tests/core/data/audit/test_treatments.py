"""Each thing that is done to a column is one line of the audit, and one step undoes it."""

import numpy as np
import pandas as pd
import pytest
from column_tables import everything
from tables import codes, csv, customers, scores

from clflab.core import InputError, compare
from clflab.core.data.audit.reversal import reversal
from clflab.core.data.dataset import build_dataset
from clflab.core.data.encoding import encode_training
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data

RANDOM = np.random.default_rng(0)
TABLE = everything().assign(
    noise=RANDOM.normal(size=900),
    bmi=np.where(RANDOM.random(900) < 0.05, -999, RANDOM.normal(25, 4, 900).round(1)),
    zip=RANDOM.choice([10115, 20095, 80331, 50667], 900),
)
TREATED = {
    "wild_values": "income",
    "heavy_tails": "amount",
    "missing_flags": "score",
    "stand_ins": "bmi",
    "numeric_codes": "zip",
    "many_levels": "town",
    "calendar_parts": "opened",
    "text_words": "message",
}


def audited(frame, **options):
    return build_dataset(read_table(frame), Data(target="label", **options))


def matrix(dataset):
    return encode_training(dataset, np.arange(len(dataset)), True)[1].full()


@pytest.mark.parametrize(("code", "column"), TREATED.items())
def test_each_treatment_is_stated_and_reversed_in_one_step(code, column):
    frame = TABLE[["noise", column, "label"]]
    result = compare(frame, "label", models=["lda"], repeats=1)
    (notice,) = result.dataset.notices
    assert (notice.code, notice.columns) == (code, (column,))
    after = build_dataset(read_table(frame), reversal(notice, result.experiment)[1].data)
    assert code not in {other.code for other in after.notices}
    before = matrix(result.dataset)
    assert before.shape != matrix(after).shape or not np.allclose(before, matrix(after))


@pytest.mark.parametrize(
    ("values", "stand_ins"),
    [
        (np.r_[RANDOM.normal(0, 10, 285), [-999] * 15], [-999]),
        (np.r_[RANDOM.normal(6e4, 1.5e4, 285), [-999] * 15], [-999]),
        (np.r_[RANDOM.integers(18, 90, 285), [998] * 5, [999] * 10], [998, 999]),
        (np.r_[RANDOM.integers(18, 90, 285), [-1] * 15], [-1]),
        (np.r_[RANDOM.integers(1, 6, 285), [99] * 10, [-9] * 5], [-9, 99]),
        (np.r_[RANDOM.normal(15, 5, 285), [9999.9] * 15], [9999.9]),
        (np.r_[RANDOM.normal(72, 12, 285), [0] * 15], [0]),
        (np.r_[RANDOM.gamma(3, 20, 240), [0] * 60], []),
        (np.r_[RANDOM.normal(72, 12, 100), [0] * 200], []),
        (RANDOM.integers(-1, 30, 300), []),
        (RANDOM.integers(-1, 2, 300), []),
        (RANDOM.integers(0, 100, 300).clip(0, 97), []),
        (RANDOM.choice([9, 19, 49, 99, 999], 300), []),
        (RANDOM.normal(0, 1, 300).clip(-1, 1), []),
    ],
)
def test_stand_ins_become_missing_and_real_values_do_not(values, stand_ins):
    features = audited(customers(300).assign(x=RANDOM.permutation(values))).features
    assert features.feature("x").stand_ins == stand_ins
    assert features.values("x").isna().sum() == np.isin(values, stand_ins).sum()


def test_ordinary_distributions_raise_no_alarm():
    random = np.random.default_rng(1)
    draws = [
        lambda: random.normal(size=400),
        lambda: random.exponential(size=400),
        lambda: random.lognormal(0, 0.8, 400),
        lambda: random.poisson(0.2, 400),
        lambda: random.standard_t(5, 400),
        lambda: random.gamma(2, 50, 400) * (random.random(400) < 0.1),
        lambda: np.where(random.random(400) < 0.1, np.nan, random.normal(size=400)),
    ]
    frame = pd.DataFrame({f"x{n}": draw() for n, draw in enumerate(draws * 10)})
    assert audited(frame.assign(label=random.random(400) < 0.3)).notices == []


@pytest.mark.parametrize("typo", [1e5, 3e7, -4e9])
def test_one_typo_costs_next_to_nothing(typo):
    frame = customers(400)
    clean, mistyped = (
        scores(compare(table, "label", models=["logistic", "lda"], repeats=1))
        for table in (frame, frame.assign(spend=frame["spend"].mask(frame.index == 7, typo)))
    )
    for model in clean:
        assert mistyped[model]["roc_auc"] == pytest.approx(clean[model]["roc_auc"], abs=0.01)


def test_dates_in_an_unclear_order_stay_out_until_it_is_set():
    frame = customers().assign(joined=[f"{1 + n % 12}/{1 + n % 11}/2021" for n in range(200)])
    assert codes(compare(csv(frame), "label", models=["lda"])) == {"date"}
    assert codes(compare(csv(frame), "label", models=["lda"], reading={"dates": "day_first"})) == {
        "calendar_parts"
    }


def test_an_unknown_type_is_refused():
    with pytest.raises(InputError, match="no column type “words”"):
        audited(customers(), types={"spend": "words"})
