"""Exact path-dependent Shapley values of trees (Lundberg and others, 2020), as one pass down and one up.

Let p be 1/z for an input whose tests on the path all pass, where z is the share of training rows that pass
them, and otherwise 0. A leaf with value v that a share w of training rows reach gives input i

    v·w · ∫ (pᵢ − 1) · Π over the path's other inputs of (1 + (p − 1)·t) dt,   for t from 0 to 1.

That is a polynomial, so Gauss–Legendre quadrature is exact, and the products are shared along paths
(Yu and others, "Linear TreeShap", 2022). Rows are the innermost loop, which the compiler vectorises.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..execution import checkpoint
from ..jit import compiled, inner
from ..models.parts.tree_scoring import Splits, level_goes_left, number_goes_left
from ..models.parts.trees import TreeSum

BLOCK_ROWS = 128
MIN_SHARE = 1e-12  # of a parent's rows that go to a child


class _Edges(NamedTuple):
    """For each node, the edge from its parent. Roots have -1 for a parent."""

    parent: Ints
    tested: Ints  # the input that the parent tests
    earlier: Ints  # the last node above it that was reached by a test of the same input, or else the root
    share: Floats  # of the parent's training rows
    odds: Floats  # p for a row that passes


def tree_shap(rule: TreeSum, inputs: Floats) -> tuple[Floats, Floats]:
    """Contributions (outputs, inputs, rows), and each output's mean over the training rows."""
    edges, reach, depth = _edges(rule)
    points, weights = np.polynomial.legendre.leggauss(min(depth, inputs.shape[1]) // 2 + 1)
    leaf_values = np.where(rule.links[:, :1] < 0, rule.values, 0)

    base = rule.start.astype(float)
    means = np.add.reduceat(leaf_values * reach[:, None], rule.roots)
    np.add.at(base, rule.outputs[:, None] + np.arange(means.shape[1]), means)

    blocks = []
    for first in range(0, len(inputs), BLOCK_ROWS):
        checkpoint()
        columns = np.ascontiguousarray(inputs[first : first + BLOCK_ROWS].T)
        blocks.append(np.zeros((len(base), *columns.shape)))
        trees = (rule.roots, rule.ends, rule.outputs)
        _add_trees(columns, rule.splits, edges, trees, leaf_values, (points + 1) / 2, weights / 2, blocks[-1])
    return np.concatenate(blocks, axis=2), base


def _edges(rule: TreeSum) -> tuple[_Edges, Floats, int]:
    """Also the share of training rows that reach each node, and the greatest depth."""
    links, count = rule.links, len(rule.links)
    inner = np.flatnonzero(links[:, 0] >= 0)
    parent = np.full(count, -1)
    parent[links[inner, 1]] = parent[links[inner, 2]] = inner
    tested = np.where(parent >= 0, links[parent, 0], -1)
    cover = np.maximum(rule.cover, MIN_SHARE)
    siblings = cover[links[parent, 1]] + cover[links[parent, 2]]
    share = np.where(parent >= 0, np.maximum(cover / siblings, MIN_SHARE), 1)

    # All nodes climb to their roots together.
    earlier, passing, reach = np.full(count, -1), share.copy(), share.copy()
    nodes = np.flatnonzero(parent >= 0)
    above, depth = parent[nodes], 0
    while len(nodes):
        reach[nodes] *= share[above]
        same = tested[above] == tested[nodes]
        passing[nodes[same]] *= share[above[same]]
        nearest = same & (earlier[nodes] < 0)
        earlier[nodes[nearest]] = above[nearest]
        climbing = parent[above] >= 0
        nodes, above = nodes[climbing], parent[above[climbing]]
        depth += 1
    root_of = rule.roots[rule.roots.searchsorted(np.arange(count), "right") - 1]
    earlier = np.where(earlier < 0, root_of, earlier)
    return _Edges(parent, tested, earlier, share, 1 / passing), reach, depth


@compiled
def _add_trees(
    columns: Floats,
    splits: Splits,
    edges: _Edges,
    trees: tuple[Ints, Ints, Ints],
    leaf_values: Floats,
    points: Floats,
    weights: Floats,
    contributions: Floats,
) -> None:
    """Within a tree, nodes are numbered from its root, which also stands for "no earlier test"."""
    roots, ends, outputs = trees
    parents, tested, earlier, shares, odds = edges
    rows, largest = columns.shape[1], 0
    for tree in range(len(roots)):
        largest = max(largest, ends[tree] - roots[tree])
    passes = np.ones((largest, rows))  # 1 if the row passes all tests so far of the edge's input
    products = np.empty((largest, rows))
    sums = np.empty((largest, rows))

    for tree in range(len(roots)):
        root, size = roots[tree], ends[tree] - roots[tree]
        _mark_passes(columns, splits, earlier, root, size, passes)
        for point in range(len(points)):
            t = points[point]
            for row in range(rows):
                products[0, row] = weights[point]
            for at in range(1, size):
                node = root + at
                before, up = earlier[node] - root, parents[node] - root
                so_far = 1 + (odds[earlier[node]] - 1) * t  # the input's factor, which this edge replaces
                if_out = shares[node]
                if_failing = if_out * (1 - t) / so_far
                if_passing = if_out * (1 + (odds[node] - 1) * t) / so_far
                for row in range(rows):
                    factor = if_out + passes[before, row] * (if_failing - if_out)
                    factor += passes[at, row] * (if_passing - if_failing)
                    products[at, row] = products[up, row] * factor

            for output in range(leaf_values.shape[1]):
                for at in range(size):
                    value = leaf_values[root + at, output]
                    for row in range(rows):
                        sums[at, row] = products[at, row] * value
                for at in range(size - 1, 0, -1):
                    node = root + at
                    before, up = earlier[node] - root, parents[node] - root
                    gain, earlier_gain = odds[node] - 1, odds[earlier[node]] - 1
                    credited = earlier_gain / (1 + earlier_gain * t)  # at the earlier test, and now replaced
                    if_failing = -1 / (1 - t) - credited
                    if_passing = gain / (1 + gain * t) - credited
                    k, column = outputs[tree] + output, tested[node]
                    for row in range(rows):
                        credit = passes[before, row] * if_failing + passes[at, row] * (
                            if_passing - if_failing
                        )
                        contributions[k, column, row] += sums[at, row] * credit
                    for row in range(rows):
                        sums[up, row] += sums[at, row]


@inner
def _mark_passes(
    columns: Floats, splits: Splits, earlier: Ints, root: int, size: int, passes: Floats
) -> None:
    links, thresholds, gaps, level_sets, levels = splits
    for node in range(root, root + size):
        column, left, right = links[node, 0], links[node, 1] - root, links[node, 2] - root
        if column < 0:
            continue
        threshold, gaps_left, level_set = thresholds[node], gaps[node] != 0, level_sets[node]
        if level_set < 0:
            for row in range(columns.shape[1]):
                passes[left, row] = number_goes_left(columns[column, row], threshold, gaps_left)
        else:
            for row in range(columns.shape[1]):
                passes[left, row] = level_goes_left(columns[column, row], levels, level_set, gaps_left)
        before = earlier[root + left] - root
        for row in range(columns.shape[1]):
            passes[left, row] *= passes[before, row]
        for row in range(columns.shape[1]):
            passes[right, row] = passes[before, row] - passes[left, row]
