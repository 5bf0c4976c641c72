"""What is done to a table by default, and that each step can be reversed."""

import json

import numpy as np
import pandas as pd
import pytest
from tables import codes, csv, customers, scores

from clflab.core import InputError, compare
from clflab.core.data.audit.dependence import CODES
from clflab.core.data.audit.imbalance import imbalance_notices
from clflab.core.data.audit.reversal import reversal
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.evaluation.splits import split_notices
from clflab.core.experiment import Split

RANDOM = np.random.default_rng(0)
FRAME = customers(300)
STAYS = FRAME["label"] == "stays"
TROUBLES = {
    "identifier": FRAME.sort_values("label").assign(entry=range(1000, 1300)),
    "text_words": FRAME.assign(
        remark=[f"called about the bill and was told to wait {n} days" for n in range(300)]
    ),
    "calendar_parts": FRAME.assign(joined=pd.date_range("2020-01-01", periods=300)),
    "target_copy": FRAME.assign(kept=STAYS * 1),
    "suspected_leak": FRAME.assign(refund=50 * STAYS + RANDOM.normal(0, 3, 300)),
    "missing_target": FRAME.assign(label=FRAME["label"].mask(FRAME.index < 9)),
    "rare_class": FRAME.assign(label=FRAME["label"].mask(FRAME.index < 2, "unsure")),
    "merged_labels": FRAME.assign(label=FRAME["label"].mask(STAYS & (FRAME.index < 40), " Stays")),
    "duplicate_rows": pd.concat([FRAME, FRAME[:100]]),
}


def audited(frame, **options):
    return compare(csv(frame), "label", models=["logistic", "knn"], **options)


def test_a_clean_table_raises_no_alarm():
    measured = FRAME.assign(weight=RANDOM.choice(np.arange(2000, 5000), 300, replace=False))
    assert codes(audited(measured)) == set()


@pytest.mark.parametrize("code", TROUBLES)
def test_each_action_is_stated_and_reversed_in_one_step(code):
    result = audited(TROUBLES[code])
    (notice,) = result.summary.notices
    assert notice.code == code
    after = build_dataset(read_table(csv(TROUBLES[code])), reversal(notice, result.experiment)[1].data)
    assert code not in {other.code for other in [*after.notices, *split_notices(after, Split())]}

    def outline(dataset):
        return dataset.columns, dataset.classes, dataset.structure.copies is None

    assert outline(after) != outline(result.dataset)


@pytest.mark.parametrize("code", ["text_words", "calendar_parts", "target_copy", "merged_labels"])
def test_the_result_is_the_clean_tables(code):
    assert scores(audited(TROUBLES[code])) == scores(audited(FRAME))


def test_a_leak_comes_first_with_the_score_without_it():
    summary = audited(TROUBLES["suspected_leak"]).summary
    assert summary.verdict.text.startswith("Check “refund” first")
    assert summary.leak.score_without == scores(audited(FRAME))[summary.leak.model]["roc_auc"]


def test_copies_cannot_help_a_model_but_natural_repeats_are_ordinary():
    noise = FRAME.assign(label=RANDOM.permutation(FRAME["label"]))
    options = {"params": {"knn": {"k": 1}}}
    assert scores(audited(pd.concat([noise] * 3), **options))["knn"]["accuracy"] < 0.6
    assert (
        scores(audited(pd.concat([noise] * 3), undo=["duplicate_rows"], **options))["knn"]["accuracy"] > 0.9
    )
    assert codes(audited(FRAME[["région", "visits", "label"]])) == set()


def test_imbalance_puts_the_baseline_beside_every_accuracy():
    result = audited(FRAME.assign(label=np.where(FRAME.index % 20, "no", "yes")))
    assert "imbalance" in codes(result)
    assert list(result.leaderboard["baseline_accuracy"]) == pytest.approx([0.95, 0.95])


def test_a_very_rare_class_is_not_rounded_to_nothing():
    (notice,) = imbalance_notices(np.array([19_994, 6]), ["no", "yes"])
    assert notice.text == "Only 0.03% of rows are “yes”: always guessing “no” already has accuracy 0.9997."


def test_ignoring_the_target_has_a_stated_meaning():
    (notice,) = audited(FRAME, types={"label": "ignore"}).summary.notices
    assert notice.text.startswith("“label” is still the target")


def test_labels_that_are_signs_name_their_positive_class():
    result = audited(FRAME.assign(label=np.where(STAYS, 1, -1)))
    assert result.summary.data.positive == "1"


def test_a_left_out_column_follows_its_rows_into_the_test_file():
    training = TROUBLES["missing_target"].assign(customer=[f"c{n}" for n in range(300)])
    test = customers(80, seed=1)
    dataset = audited(training, test=test, types={"spend": "ignore"}).dataset
    assert list(dataset.column("spend")) == [*FRAME["spend"][9:], *test["spend"]]
    assert list(dataset.take(np.array([0, 300])).column("customer")) == ["c9", ""]


def test_a_test_file_with_one_class_gives_the_cause():
    test = customers(80, seed=1).query("label == 'stays'")
    notice = audited(FRAME, test=test).summary.notices[0]
    assert notice.code == "one_test_class"
    assert "Every row is “stays”" in notice.text


def test_a_label_that_few_test_rows_hold_is_not_quoted():
    test = customers(80, seed=1)
    test.loc[0, "label"] = "call Ann about the biopsy"
    test.loc[1:6, "label"] = "pending"
    (notice,) = audited(FRAME, test=test).summary.notices
    assert notice.text.endswith("7 rows with a label that training does not have, such as “pending”.")


def test_codes_that_differ_in_case_stay_apart_and_rare_levels_are_pooled():
    towns = [f"town {n}" for n in RANDOM.zipf(1.5, 300) % 60]
    result = audited(FRAME.assign(grade=RANDOM.choice(["a", "A", "b", "B"], 300), town=towns))
    assert len(result.dataset.features.schema.categories["grade"]) == 4
    assert "town" in result.summary.data.features
    assert set(result.leaderboard["status"]) == {"ok"}


def test_a_test_file_is_matched_by_name_and_by_spelling():
    test = customers(80, seed=1)
    messy = (
        test.iloc[:, ::-1]
        .assign(label=test["label"].str.upper() + ".", extra=1)
        .rename(columns={"spend": "Spend "})
    )
    assert scores(audited(FRAME, test=csv(messy, sep=";", decimal=","))) == scores(audited(FRAME, test=test))
    with pytest.raises(InputError, match="no column “visits”"):
        audited(FRAME, test=test.drop(columns="visits"))


def test_adults_test_file_matches_by_position(reference):
    result = compare(reference / "real/adult.data", test=reference / "real/adult.test", models=["logistic"])
    assert np.sum(result.summary.models["logistic"].confusion) == 16_281
    assert scores(result)["logistic"]["accuracy"] == pytest.approx(0.852, abs=0.005)


@pytest.mark.parametrize("folder", ["real", "cases", "formats", "hard"])
def test_reference_files(folder, reference):
    for case in json.loads((reference / folder / "expected.json").read_text(encoding="utf-8")):
        path, expect = reference / folder / case["file"], case["expect"]
        if "new" in case:
            continue  # files to score are in tests/core/export
        if "refused" in expect:
            with pytest.raises(InputError, match=f"(?i){expect['refused']}"):
                compare(path, case["target"])
            continue
        result = compare(path, case["target"])
        assert folder == "hard" or not codes(result) & set(CODES), path
        data, found = result.summary.data, scores(result)
        seen = {
            "rows_used": data.rows_used,
            "classes": len(data.classes),
            "labels": sorted(data.classes),
            "beats_baseline": result.summary.verdict.beats_baseline,
        }
        assert seen | {name: expect[name] for name in seen.keys() & expect.keys()} == seen, path
        for name, present in (
            ("excluded", data.excluded),
            ("features", data.features),
            ("notices", codes(result)),
        ):
            assert set(expect.get(name, [])) <= set(present), path
        assert not codes(result) & set(expect.get("no_notices", [])), path
        assert set(result.leaderboard["status"]) == {"ok"}, path
        for model, metric, low, high in expect.get("scores", []):
            model = result.summary.verdict.recommended if model == "recommended" else model
            assert low <= found[model][metric] <= high, (path, model)
        if "same_as" in expect:
            clean = scores(compare(path.with_name(expect["same_as"]), case["target"], models=["lda"]))
            assert found["lda"]["roc_auc"] == pytest.approx(clean["lda"]["roc_auc"], abs=1e-6), path
