"""Rows that are not independent are found from the data, and rows that are raise no alarm."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from tables import codes, csv, scores

from benchmarks.dependence import DEPENDENT, INDEPENDENT, near_copies, series, subjects
from clflab.core import compare
from clflab.core.data.audit.reversal import reversal
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.evaluation.splits import make_plan, split_in_effect, split_notices
from clflab.core.experiment import Data, Split

FINDINGS = {
    "subjects, no key": "near_copies",
    "subjects": "repeated_subjects",
    "time": "time_order",
    "near copies": "near_copies",
    "copies": "duplicate_rows",
}


def made(maker, seed=0, **options):
    return maker(np.random.default_rng(seed), **options)


def audited(frame, **data):
    return build_dataset(read_table(csv(frame)), Data(target="label", **data))


def findings(dataset):
    return [notice.code for notice in split_notices(dataset, Split())]


def nearest_neighbour(frame, **options):
    return compare(frame, "label", models=["knn"], params={"knn": {"k": 1}}, repeats=1, **options)


@pytest.mark.parametrize("kind", DEPENDENT)
def test_no_model_can_look_its_answers_up(kind):
    results = [nearest_neighbour(made(DEPENDENT[kind], seed)) for seed in range(3)]
    code = next(code for start, code in FINDINGS.items() if kind.startswith(start))
    assert all(code in codes(result) for result in results)
    assert np.mean([scores(result)["knn"]["roc_auc"] for result in results]) < 0.6


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_rows_raise_no_alarm(kind):
    for seed in range(4):
        dataset = audited(made(INDEPENDENT[kind], seed))
        assert findings(dataset) == []
        assert "used for the split" not in dataset.excluded.values()


@pytest.mark.parametrize(
    ("maker", "code"), [(subjects, "repeated_subjects"), (series, "time_order"), (near_copies, "near_copies")]
)
def test_each_finding_is_one_line_that_one_step_reverses(maker, code):
    frame = made(maker)
    result = nearest_neighbour(frame)
    (notice,) = result.plan.notices
    assert notice.code == code
    undone = nearest_neighbour(frame, undo=reversal(notice, result.experiment)[1].data.undo)
    assert undone.plan.notices == []
    assert scores(undone)["knn"]["roc_auc"] > 0.85


def test_the_key_is_named_and_its_subjects_are_counted():
    frame = made(subjects, key="text")
    dataset = audited(frame)
    assert dataset.excluded == {"ref": "used for the split"}
    plan = make_plan(dataset, Split(), 0)
    assert plan.unit_name == "subject"
    assert "100 subjects, told apart by “ref”" in plan.notices[0].text
    assert_array_equal(pd.factorize(plan.units)[0], pd.factorize(frame["ref"])[0])


@pytest.mark.parametrize("seed", range(4))
def test_constant_columns_tell_subjects_apart_and_stay_features(seed):
    frame = made(DEPENDENT["subjects, constant columns, varying"], seed)
    dataset = audited(frame)
    assert {"age", "height"} <= set(dataset.structure.grouped_by) <= {"age", "height", "sex"}
    assert dataset.excluded == {}


def test_subjects_numbered_in_the_order_of_their_class_are_found():
    frame = made(subjects).sort_values(["label", "patient_id"])
    frame = frame.assign(unit=pd.factorize(frame.pop("patient_id"))[0])
    assert audited(frame).excluded == {"unit": "used for the split"}


def test_the_other_reading_tests_on_known_subjects():
    plan = make_plan(audited(made(subjects)), Split(), 0)
    other = plan.other_reading
    assert np.isin(plan.units[other.test_rows(0)], plan.units[other.training_rows(0)]).all()
    assert other.key != plan.key


@pytest.mark.parametrize("split", [Split("holdout"), Split(folds=10, repeats=2)])
def test_another_holdout_or_other_folds_keep_the_protection(split):
    visits, days = made(subjects), made(series)
    by_subject, by_day = (make_plan(audited(frame), split, 0) for frame in (visits, days))
    for number in range(len(by_subject)):
        tested = visits["patient_id"][by_subject.test_rows(number)]
        assert not tested.isin(visits["patient_id"][by_subject.training_rows(number)]).any()
    for number in range(len(by_day)):
        assert (
            days["logged"][by_day.training_rows(number)].max()
            < days["logged"][by_day.test_rows(number)].min()
        )


def test_the_users_own_split_wins():
    frame = made(subjects).assign(clinic=np.arange(800) % 10)
    assert split_in_effect(audited(frame), Split()) == ("group", "patient_id", None)
    assert split_in_effect(audited(frame, group="clinic"), Split("group")) == ("group", "clinic", None)
    assert split_in_effect(audited(frame, time="clinic"), Split("time")) == ("time", None, "clinic")
    by_clinic = make_plan(audited(frame, group="clinic"), Split("group"), 0)
    assert_array_equal(by_clinic.units, frame["clinic"])
    in_file_order = make_plan(audited(frame), Split("time"), 0)
    assert_array_equal(in_file_order.training_rows(0), np.arange(133))
    assert [notice.code for notice in in_file_order.notices] == ["shared_subjects"]


def test_a_test_file_is_followed_and_says_whether_it_holds_known_subjects():
    frame = made(subjects)
    new = frame["patient_id"] >= "P0070"
    apart = nearest_neighbour(frame[~new], test=frame[new])
    assert "repeated_subjects" in codes(apart)
    assert len(np.unique(apart.plan.units[apart.plan.test_rows(0)])) == 30
    mixed = nearest_neighbour(frame[:600], test=frame[600:])
    assert "shared_subjects" in codes(mixed)
    assert len(mixed.plan.training_rows(0)) == 600


@pytest.mark.parametrize("maker", [subjects, series, near_copies, DEPENDENT["copies with fresh numbers"]])
def test_folds_do_not_depend_on_the_columns_in_use(maker):
    frame = made(maker)
    choices = [
        {},
        {"features": ("x0",)},
        {"types": dict.fromkeys(frame.columns.drop(["x0", "label"]), "category")},
    ]
    first, *others = (make_plan(audited(frame, **choice), Split(), 0) for choice in choices)
    for plan in others:
        assert_array_equal(plan.assignments, first.assignments)


def test_samples_find_dependence_in_a_tall_table():
    pairs = made(subjects, key="text", count=10_000, visits=2)
    assert audited(pairs).structure.groups.max() + 1 == 10_000

    random = np.random.default_rng(0)
    source = random.permutation(np.repeat(np.arange(10_000), 2))
    values = random.normal(size=(10_000, 10))[source] + random.normal(0, 0.01, (20_000, 10))
    twins = pd.DataFrame(values).add_prefix("x").assign(label=random.integers(2, size=10_000)[source])
    assert_array_equal(pd.factorize(audited(twins).structure.near_copies)[0], pd.factorize(source)[0])

    short_spells = np.cumsum(random.random(50_000) < 0.3) % 2
    walks = pd.DataFrame(random.normal(size=(50_000, 4)).cumsum(axis=0).round(2)).add_prefix("x")
    assert findings(audited(walks.assign(label=short_spells))) == ["time_order"]


def test_recordings_of_one_class_after_another_are_split_in_time_within_each():
    walks = made(series, clock="file").assign(label=np.repeat(["rest", "walk"], 400))
    assert not nearest_neighbour(walks).summary.verdict.beats_baseline
    frame = walks.assign(**walks.drop(columns="label").diff(8).fillna(walks).round(3))
    plan = make_plan(audited(frame), Split(), 0)
    assert_array_equal(plan.training_rows(0), [*range(66), *range(400, 466)])


def test_the_suites_tables_raise_no_alarm(reference):
    for name, entry in json.loads((reference / "suite/peers.json").read_text()).items():
        table = read_table((reference / f"suite/{name}.csv").read_bytes())
        assert set(findings(build_dataset(table, Data(target=entry["target"])))) <= {"duplicate_rows"}, name


def test_series_side_by_side_are_told_apart_and_a_spell_does_not_reach_into_the_test():
    frame = made(DEPENDENT["time, four series"])
    plan = make_plan(audited(frame), Split(), 0)
    assert_array_equal(plan.dependence.series, pd.factorize(frame["shop"])[0])
    days = pd.to_datetime(frame["day"]).to_numpy()
    assert days[plan.test_rows(4)].min() - days[plan.training_rows(4)].max() >= np.timedelta64(10, "D")
