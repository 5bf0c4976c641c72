"""What a model file calls each rule and its fields, in the fields' order.

Users' files hold these names, so they stay when a class or a field is renamed.
"""

from .discriminant import Quadratic
from .neighbours import Neighbours
from .parts.kernels import KernelSum
from .parts.multiclass import OneVsAll, OneVsOne
from .parts.tree_inputs import TreeInputs
from .parts.trees import NumericTrees, TreeSum
from .rules import Balanced, Chain, Linear, Polynomial, Rule, SomeClasses, WeightedSum
from .splines import Basis, Spline
from .training import RowProducts
from .yardsticks import IndependentGaussians

RULES: dict[str, tuple[type[Rule], tuple[str, ...]]] = {
    "Balanced": (Balanced, ("inner", "shares")),
    "Chain": (Chain, ("first", "second")),
    "IndependentGaussians": (IndependentGaussians, ("means", "variances", "priors")),
    "KernelSum": (KernelSum, ("rows", "weights", "kind", "gamma", "power")),
    "Linear": (Linear, ("weights", "log_odds")),
    "Neighbours": (Neighbours, ("rows", "labels", "class_weights", "k")),
    "OneVsAll": (OneVsAll, ("parts",)),
    "OneVsOne": (OneVsOne, ("parts",)),
    "Polynomial": (Polynomial, ("inner", "degree", "centre", "spread")),
    "Quadratic": (Quadratic, ("whiteners", "constants")),
    "RowProducts": (RowProducts, ("weights", "log_odds")),
    "SomeClasses": (SomeClasses, ("inner", "present", "classes")),
    "Spline": (Spline, ("inner", "basis", "means")),
    "TreeSum": (
        TreeSum,
        (
            "inputs",
            "start",
            "roots",
            "outputs",
            "links",
            "thresholds",
            "gaps_left",
            "level_sets",
            "levels",
            "values",
            "cover",
        ),
    ),
    "Trees": (NumericTrees, ("start", "roots", "links", "values")),
    "WeightedSum": (WeightedSum, ("parts", "weights")),
}
# Parts of rules that are no rules themselves.
PARTS: dict[type, tuple[str, ...]] = {
    Basis: ("centres", "spreads", "bent", "starts", "ends"),
    TreeInputs: ("categories", "levels", "numbers"),
}
