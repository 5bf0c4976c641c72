"""Random trees, scored in bulk and by following one row at a time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clflab.core import InputError
from clflab.core.matrix import Matrix
from clflab.core.models.parts.tree_inputs import MAX_LEVELS, TreeInputs
from clflab.core.models.parts.trees import BEYOND_ALL, LEAF, NO_LEVELS, TreeSum, joined_links

NUMBERS = 3
VALUES = np.r_[np.linspace(-2, 2, 41), BEYOND_ALL]  # rows and thresholds share them, so ties are common


def random_tree(random, splits):
    """What each node tests, its children and its share of the rows. Input 0 is the category."""
    nodes = [[LEAF, 0, 0, 1.0]]
    leaves = [0]
    for _ in range(splits):
        node = nodes[leaves.pop(random.integers(len(leaves)))]
        node[:3] = random.integers(NUMBERS + 1), len(nodes), len(nodes) + 1
        leaves += node[1:3]
        nodes += [[LEAF, 0, 0, node[3] / 2], [LEAF, 0, 0, node[3] / 2]]
    return np.array(nodes).T


def random_trees(random, sizes):
    tested, left, right, cover = zip(*(random_tree(random, size) for size in sizes), strict=True)
    roots, links = joined_links(tested, left, right)
    nodes = len(links)
    return TreeSum(
        inputs=TreeInputs(np.array([0]), [NUMBERS + np.arange(MAX_LEVELS)], np.arange(NUMBERS)),
        start=random.random(2),
        roots=roots,
        outputs=random.integers(2, size=len(sizes)),
        links=links,
        thresholds=random.choice(VALUES, nodes),
        gaps_left=random.integers(2, size=nodes),
        level_sets=np.where(links[:, 0] == 0, random.integers(5, size=nodes), NO_LEVELS),
        levels=random.integers(2**32, size=(5, 8)),
        values=random.random((nodes, 1)),
        cover=np.concatenate(cover),
    )


def leaf_of(trees, node, row):
    while trees.links[node, 0] != LEAF:
        tested, left, right = trees.links[node]
        if np.isnan(row[tested]):
            goes_left = trees.gaps_left[node]
        elif tested == 0:
            word, bit = divmod(int(row[0]), 32)
            goes_left = trees.levels[trees.level_sets[node], word] >> bit & 1
        else:
            goes_left = row[tested] <= trees.thresholds[node]
        node = left if goes_left else right
    return node


@pytest.mark.parametrize("sizes", [[0], [1, 0, 5], [30] * 20, [3, 2_000, 127, 128], [40_000, 2]])
def test_every_row_reaches_its_leaf(sizes):
    random = np.random.default_rng(len(sizes))
    trees = random_trees(random, sizes)
    hot = random.integers(-30, MAX_LEVELS, size=(400, 1), dtype=np.int32)
    dense = random.choice(np.r_[VALUES, np.inf, -np.inf], (400, NUMBERS))
    X = Matrix(
        dense, np.where(hot < 0, -1, hot + NUMBERS), NUMBERS + MAX_LEVELS, random.random(dense.shape) < 0.2
    )
    expected = np.repeat(trees.start[:, None], len(X), axis=1)
    for root, output in zip(trees.roots, trees.outputs, strict=True):
        expected[output] += [trees.values[leaf_of(trees, root, row), 0] for row in trees.inputs.of(X)]
    assert_allclose(trees.scores(X), expected)


@pytest.mark.parametrize(("splits", "limit"), [(1, 10), (100, 10_000)])
def test_trees_that_would_take_too_much_memory_are_refused(splits, limit, monkeypatch):
    monkeypatch.setenv("CLFLAB_MAX_MATRIX_BYTES", str(limit))
    trees = random_trees(np.random.default_rng(0), [splits])
    X = Matrix(np.zeros((1, NUMBERS)), np.full((1, 1), NUMBERS, np.int32), NUMBERS + MAX_LEVELS)
    with pytest.raises(InputError, match="these trees"):
        trees.scores(X)
