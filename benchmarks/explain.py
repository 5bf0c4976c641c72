"""Explaining 10,000 rows of boosting, against `shap`'s tree explainer on the very same trees.

It needs `pip install shap`, which nothing else here uses.
"""

from time import process_time

import numpy as np
import pandas as pd

from clflab.core import compare, refit
from clflab.core.explain.contributions import explain_rows
from clflab.core.models.rules import WeightedSum

ROWS, COLUMNS = 10_000, 20


def table():
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, COLUMNS)).astype(np.float32).astype(float)  # shap rounds to this
    log_odds = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] ** 2 + np.sin(2 * X[:, 4:8]).sum(axis=1) - 1
    return pd.DataFrame(X).add_prefix("x").assign(label=random.logistic(log_odds) > 0)


def shap_trees(rule, weight=1.0):
    if isinstance(rule, WeightedSum):
        parts = zip(rule.parts, rule.weights, strict=True)
        return [tree for part, share in parts for tree in shap_trees(part, weight * share)]
    trees = []
    for root, end in zip(rule.roots, [*rule.roots[1:], len(rule.links)], strict=True):
        tested, left, right = rule.links[root:end].T
        left, right = (np.where(tested < 0, -1, child - root) for child in (left, right))
        tree = {
            "children_left": left,
            "children_right": right,
            "children_default": left,
            "features": np.where(tested < 0, -1, rule.inputs.columns[tested]),
            "thresholds": rule.thresholds[root:end],
            "values": weight * rule.values[root:end],
            "node_sample_weight": rule.cover[root:end],
        }
        trees.append(tree)
    return trees


def main():
    import shap

    result = compare(table(), "label", models=["boosting"], holdout=0.2)
    model, features = refit(result, "boosting"), result.dataset.features
    explain_rows(model.rule, model.encoder, features.take(np.arange(2)), 1)  # compiles
    began = process_time()
    ours = explain_rows(model.rule, model.encoder, features, 1)
    our_seconds = process_time() - began

    trees = shap_trees(model.rule)
    explainer = shap.TreeExplainer({"trees": trees, "input_dtype": np.float64})
    X = model.encoder.encode(features).dense
    began = process_time()
    theirs = explainer.shap_values(X, check_additivity=False)
    their_seconds = process_time() - began

    print(f"{len(trees)} trees, {ROWS:,} rows: {our_seconds:.2f} s of CPU, and shap {their_seconds:.2f} s")
    print(f"largest difference: {np.abs(ours[model.encoder.sources].to_numpy() - theirs).max():.1e}")


if __name__ == "__main__":
    main()
