from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from studies import dataset_of, study_of

from clflab.core.boundaries.grid import CELLS, Grid
from clflab.core.boundaries.plane import boundaries, make_plane, thinned
from clflab.core.boundaries.study import two_classes
from clflab.core.experiment import Generated, ModelConfig, Sample
from clflab.core.models.registry import MODELS


def labels_at(regions, points):
    inside = [
        (regions["x"] < x) & (x < regions["x2"]) & (regions["y"] < y) & (y < regions["y2"]) for x, y in points
    ]
    return [regions["label"][rows].item() for rows in inside]


def test_regions_cover_each_cell_once_with_its_choice():
    grid = Grid(np.array([[-1.0, 2], [3, 5]]))
    chosen = (np.hypot(*(grid.centres - [1, 3]).T) * 2).astype(int) % 3
    regions = grid.regions(chosen, ["a", "b", "c"])
    assert ((regions["x2"] - regions["x"]) * (regions["y2"] - regions["y"])).sum() == pytest.approx(12)
    cells = np.arange(0, CELLS**2, 53)
    assert labels_at(regions, grid.centres[cells]) == list(np.take(["a", "b", "c"], chosen[cells]))


def test_a_key_follows_from_the_value():
    study = study_of(Sample("iris"))
    plane = make_plane(study, None)
    others = [
        thinned(plane),
        make_plane(study, tuple(study.columns[:2])),
        make_plane(study.sampled(50), None),
    ]
    assert len({plane.key, *(other.key for other in others)}) == 4
    assert replace(study, train=study.test).key != study.key
    assert make_plane(study_of(Sample("iris")), None).key == plane.key


def test_the_projection_is_scikit_learns():
    study = study_of(Sample("wine"))
    expected = PCA(2).fit_transform(study.train.X.dense)
    assert np.abs(make_plane(study, None).study.train.X.dense) == pytest.approx(np.abs(expected))


def test_a_picture_is_in_the_columns_units_and_shows_the_fitted_model():
    study = study_of(Sample("iris"))
    axes = tuple(study.columns[2:])
    plane = make_plane(study, axes)
    values = np.column_stack([study.numbers[name].values for name in axes])
    assert plane.points[["x", "y"]].to_numpy() == pytest.approx(values)
    train, test = plane.study.train, plane.study.test
    oracle = LogisticRegression(tol=1e-10).fit(train.X.dense, train.y)
    (boundary,) = boundaries(plane, [ModelConfig("logistic")])
    assert boundary.accuracy == pytest.approx(oracle.score(test.X.dense, test.y))
    cells = plane.grid.dense[::97]
    assert labels_at(boundary.regions, plane.shown(cells)) == list(
        np.take(study.classes, oracle.predict(cells))
    )


def test_a_segment_lies_on_its_line():
    plane = make_plane(study_of(Generated("moons")), None)
    ends = plane.segments(np.array([[2.0, -1, 0.5]])).to_numpy().reshape(2, 2)
    assert (ends - plane.centre) / plane.unit @ [2, -1] + 0.5 == pytest.approx([0, 0], abs=1e-9)


def test_every_model_can_be_drawn():
    plane = make_plane(study_of(Generated("blobs", {"rows": 90, "classes": 3})), None)
    drawn = dict(zip(MODELS, boundaries(plane, [ModelConfig(model_id) for model_id in MODELS]), strict=True))
    assert [model_id for model_id, boundary in drawn.items() if not boundary.accuracy > 0.8] == ["baseline"]


def test_two_classes_are_picked_out_with_the_positive_one_last():
    dataset = dataset_of(Sample("iris"))
    assert two_classes(dataset, 0, 2).classes == ["virginica", "setosa"]
    assert two_classes(dataset, 0, 2).y.tolist() == [1] * 50 + [0] * 50
    assert two_classes(dataset, 1, None).counts.tolist() == [100, 50]
