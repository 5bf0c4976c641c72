"""The pages' pictures.

The modules here build plain Vega-Lite dictionaries. The names in `__all__` give those as Altair charts for a
notebook, and load on first use so that the pages never wait for Altair.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from .notebook import (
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
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".notebook", __name__), name)


def __dir__() -> list[str]:
    return __all__
