"""Dataclasses of arrays and rules, to and from the values that JSON can hold."""

from dataclasses import fields, is_dataclass
from typing import Any, get_origin, get_type_hints

import msgspec
import numpy as np

from ..arrays import Floats, Ints
from ..models.discriminant import Quadratic
from ..models.kernels import KernelSum
from ..models.multiclass import OneVsAll, OneVsOne
from ..models.neighbours import Neighbours
from ..models.rules import Chain, Linear, Polynomial, Rule, SomeClasses
from ..models.training import RowProducts
from ..models.yardsticks import IndependentGaussians, Trees

# What a model file calls each rule. Users' files hold these names, so they stay when a class is renamed.
RULES: dict[str, type[Rule]] = {
    "Chain": Chain,
    "IndependentGaussians": IndependentGaussians,
    "KernelSum": KernelSum,
    "Linear": Linear,
    "Neighbours": Neighbours,
    "OneVsAll": OneVsAll,
    "OneVsOne": OneVsOne,
    "Polynomial": Polynomial,
    "Quadratic": Quadratic,
    "RowProducts": RowProducts,
    "SomeClasses": SomeClasses,
    "Trees": Trees,
}
RULE_NAMES = {rule: name for name, rule in RULES.items()}


def to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": value.ravel().tolist()}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    if is_dataclass(value):
        kind: dict[str, Any] = {"rule": RULE_NAMES[type(value)]} if isinstance(value, Rule) else {}
        return kind | {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    return value.item() if isinstance(value, np.generic) else msgspec.to_builtins(value)


def from_plain(plain: Any, kind: Any) -> Any:
    if kind in (Floats, Ints):
        return np.array(plain["values"], np.float64 if kind == Floats else np.int64).reshape(plain["shape"])
    if get_origin(kind) is list:
        return [from_plain(item, kind.__args__[0]) for item in plain]
    kind = RULES[plain["rule"]] if kind is Rule else kind
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(
            **{field.name: from_plain(plain[field.name], hints[field.name]) for field in fields(kind)}
        )
    return msgspec.convert(plain, kind)
