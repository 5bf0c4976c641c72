"""What a model file calls each rule and its fields, in the fields' order.

Users' files hold these names, so they stay when a class or a field is renamed.
"""

from .discriminant import Quadratic
from .kernels import KernelSum
from .multiclass import OneVsAll, OneVsOne
from .neighbours import Neighbours
from .rules import Balanced, Chain, Linear, Polynomial, Rule, SomeClasses, WeightedSum
from .training import RowProducts
from .yardsticks import IndependentGaussians, Trees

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
    "Trees": (Trees, ("start", "roots", "links", "values")),
    "WeightedSum": (WeightedSum, ("parts", "weights")),
}
# Parts of rules that are no rules themselves.
PARTS: dict[type, tuple[str, ...]] = {}
