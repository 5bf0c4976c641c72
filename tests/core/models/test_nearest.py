from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from clflab.core.models.solvers.nearest import grid, index
from clflab.core.models.solvers.nearest.index import Index

QUERIES = 300


def by_brute_force(rows, queries, k):
    return cdist(queries, rows, "sqeuclidean").argsort(axis=1, kind="stable")[:, :k]


def assert_exact(points, k):
    rows, queries = points[QUERIES:], points[:QUERIES]
    assert_array_equal(Index(rows, k).nearest(queries), by_brute_force(rows, queries, k))


@pytest.mark.parametrize(
    ("rows", "columns", "levels"),
    [(300, 3, 4), (6000, 2, 30), (6000, 3, 100), (6000, 12, 5), (6000, 30, 2), (900, 50, 10**6)],
)
def test_neighbours_are_exact_and_ties_go_to_the_earlier_row(rows, columns, levels):
    assert_exact(np.random.default_rng(rows).integers(levels, size=(QUERIES + rows, columns)) + 1e6, 7)


@pytest.mark.parametrize("safety", [0, 3])
@pytest.mark.parametrize("levels", [2, 10**6])
def test_many_neighbours_are_exact_even_if_the_guessed_limits_are_too_tight(safety, levels, monkeypatch):
    monkeypatch.setattr(index, "SAFE_DEVIATIONS", safety)
    assert_exact(np.random.default_rng(0).integers(levels, size=(5300, 30)) * 1.0, 101)


def on_a_sphere(random, shape):
    """In opposite pairs, so that the fields are filled to both ends of their range."""
    half = random.standard_normal((shape[0] // 2, shape[1]))
    half /= np.linalg.norm(half, axis=1, keepdims=True)
    return random.permutation(np.vstack([half, -half]))


def with_wild_cells(random, shape):
    return random.standard_normal(shape) * np.where(random.random(shape) < 0.002, 1e4, 1)


SHAPES = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape),
    "sparse": lambda random, shape: (random.random(shape) < 0.05) * 1.0,
    "clusters": lambda random, shape: (
        random.standard_normal(shape) + 1e4 * random.integers(3, size=(shape[0], 1))
    ),
    "tiny": lambda random, shape: 1e-120 * random.standard_normal(shape),
    "huge": lambda random, shape: 1e120 * random.standard_normal(shape),
    "all equal": lambda random, shape: np.ones(shape),
    "sphere": on_a_sphere,
    "wild cells": with_wild_cells,
}


@pytest.mark.parametrize("fields", grid.QUICK_FIELDS)
@pytest.mark.parametrize("shape", SHAPES)
def test_no_grid_changes_the_answer(shape, fields, monkeypatch):
    random = np.random.default_rng(fields)

    def forced(rows, k):
        quick, fine = grid.choose_grids(rows, k)
        return replace(quick, fields=fields, radius=quick.radius * random.choice([0.7, 1, 3])), fine

    monkeypatch.setattr(index, "choose_grids", forced)
    for columns in (1, 2, 9, 26, 70):
        rows = 2 * int(random.integers(1, 1200))
        assert_exact(SHAPES[shape](random, (QUERIES + rows, columns)), min(int(random.integers(1, 60)), rows))


def test_the_grid_is_coarse_only_where_neighbours_stand_out_on_it():
    random = np.random.default_rng(0)
    rows = random.standard_normal((50_000, 30))
    assert grid.choose_grids(rows, 25)[0].fields == 4
    assert grid.choose_grids(rows + 50 * random.integers(3, size=(50_000, 1)), 25)[0].fields == 2


def test_an_index_serves_any_number_of_queries():
    rows = np.random.default_rng(0).standard_normal((3000, 30))
    found = Index(rows, 3)
    for count in (0, 1, 17, 2000):
        assert_array_equal(found.nearest(rows[:count] + 0.5), by_brute_force(rows, rows[:count] + 0.5, 3))
