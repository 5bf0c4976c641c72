"""The pages' pictures.

The modules here build plain Vega-Lite dictionaries. The names in `__all__` give those as Altair charts for a
notebook, and load on first use so that the pages never wait for Altair.
"""

lazy from .notebook import (
    balance,
    boundary,
    calibration,
    confusion,
    contributions,
    decision_tree,
    distribution,
    effects,
    fold_scores,
    gains,
    importance,
    lift,
    pairwise,
    precision_recall,
    roc,
    subgroups,
    tuning,
)

__all__ = [
    "balance",
    "boundary",
    "calibration",
    "confusion",
    "contributions",
    "decision_tree",
    "distribution",
    "effects",
    "fold_scores",
    "gains",
    "importance",
    "lift",
    "pairwise",
    "precision_recall",
    "roc",
    "subgroups",
    "tuning",
]
