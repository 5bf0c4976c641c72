"""A single decision tree as it is saved, in the table's own columns and units."""

import numpy as np
import pandas as pd

from ..data.encoding import Encoder
from ..errors import InputError
from ..judging.comparison import Comparison
from ..matrix import Matrix
from ..models.forest import Tree
from ..models.parts.trees import BEYOND_ALL, TreeSum
from ..models.rules import probabilities
from .folds import final_fit, unbalanced
from .groups import written_number


def is_single_tree(comparison: Comparison, key: str) -> bool:
    return issubclass(comparison.experiment.configs[key].info.model, Tree)


def tree_nodes(comparison: Comparison, key: str) -> pd.DataFrame:
    """Each node after its `parent`: its `depth`, the `condition` that leads to it, and its training `rows`.

    `label` is the class that it would predict, and `probability` is that class's.
    """
    trained, train = final_fit(comparison, key)
    tree = unbalanced(trained.rule)
    if not isinstance(tree, TreeSum) or len(tree.roots) > 1:
        raise InputError(f"{comparison.names[key]} is not one tree, so it cannot be drawn.")
    scores = (tree.start + tree.values).T
    decided = trained.rule.decide(scores)
    chances = probabilities(scores)

    lines: list[tuple[object, ...]] = []
    waiting = [(0, -1, 0, "All rows")]
    while waiting:
        node, parent, depth, condition = waiting.pop()
        tested, left, right = tree.links[node].tolist()
        label = decided[node]
        answer = (comparison.dataset.classes[label], chances[label, node], round(tree.cover[node]))
        lines.append((parent, depth, condition, *answer, tested < 0))
        if tested >= 0:
            to_left, to_right = _conditions(tree, node, trained.encoder, train.X)
            waiting += [
                (right, len(lines) - 1, depth + 1, to_right),
                (left, len(lines) - 1, depth + 1, to_left),
            ]
    return pd.DataFrame(
        lines, columns=["parent", "depth", "condition", "label", "probability", "rows", "is_leaf"]
    )


def _conditions(tree: TreeSum, node: int, encoder: Encoder, X: Matrix) -> tuple[str, str]:
    """For going left, and for going right."""
    position = int(tree.inputs.columns[tree.links[node, 0]])
    values = X.columns(np.array([position]))[:, 0]
    is_scaled = position < len(encoder.scaled)
    name = encoder.sources[position] if is_scaled else encoder.names[position]
    if not is_scaled and np.isin(values, (0, 1)).all():
        return (name.replace(" = ", " ≠ ", 1) if " = " in name else f"not {name}"), name
    threshold = tree.thresholds[node]
    if threshold >= BEYOND_ALL:
        return f"{name} is not blank", f"{name} is blank"

    # Six digits are all that a tree grown in single precision has.
    cut = written_number(float(f"{encoder.own_units(position, np.array([threshold]))[0]:.6g}"))
    conditions = [f"{name} ≤ {cut}", f"{name} > {cut}"]
    if np.isnan(values).any():
        conditions[0 if tree.gaps_left[node] else 1] += " or blank"
    return conditions[0], conditions[1]
