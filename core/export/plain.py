"""A model's parts, to and from the values that JSON can hold.

Every name in a file comes from a table, so that renaming a class or a field leaves the format alone.
"""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType
from typing import Any, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.columns.base import Coding, Feature
from ..data.columns.registry import COLUMN_TYPES
from ..models.rules import Rule
from ..models.stored import PARTS, RULES

_DTYPES = {Floats: np.float64, Ints: np.int64, Mask: np.bool_}
_CODINGS = [coding for column_type in COLUMN_TYPES.values() for coding in column_type.codings]
# Where a field can hold one of several classes: the key that says which, and the class for each name.
_FAMILIES: dict[type, tuple[str, dict[str, Any]]] = {
    Rule: ("rule", {name: rule for name, (rule, _) in RULES.items()}),
    Feature: ("type", {feature.stored_as.name: feature for feature in COLUMN_TYPES.values()}),
    Coding: ("coding", {coding.stored_as.name: coding for coding in _CODINGS}),
}
_RULE_KEYS = dict(RULES.values()) | PARTS
_TAGS = {member: {key: name} for key, members in _FAMILIES.values() for name, member in members.items()}


@cache
def _layout(part: Any) -> list[tuple[str, str, Any]]:
    """The file's key, the field's name and its type, for each field that is stored."""
    names = tuple(field.name for field in fields(part))
    keys = part.stored_as.keys if hasattr(part, "stored_as") else _RULE_KEYS[part]
    hints = get_type_hints(part)
    return [(key, name, hints[name]) for key, name in zip(keys, names, strict=False)]


def _is_part(kind: Any) -> bool:
    return isinstance(kind, type) and is_dataclass(kind)


def to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": value.ravel().tolist()}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    kind: Any = type(value)
    if _is_part(kind):
        return _TAGS.get(kind, {}) | {key: to_plain(getattr(value, name)) for key, name, _ in _layout(kind)}
    return value.item() if isinstance(value, np.generic) else msgspec.to_builtins(value)


def from_plain(plain: Any, kind: Any) -> Any:
    """A key that the file lacks takes its field's default."""
    if kind in _DTYPES:
        values: np.ndarray = np.array(plain["values"], _DTYPES[kind]).reshape(plain["shape"])
        if not np.isfinite(values).all():
            raise ValueError("an array holds something other than numbers")
        return values
    if get_origin(kind) is Union and NoneType in get_args(kind):
        return None if plain is None else from_plain(plain, get_args(kind)[0])
    if get_origin(kind) is list and get_args(kind) != (str,):
        return [from_plain(item, get_args(kind)[0]) for item in plain]
    if kind in _FAMILIES:
        key, members = _FAMILIES[kind]
        kind = members[plain[key]]
    if _is_part(kind):
        return kind(
            **{name: from_plain(plain[key], hint) for key, name, hint in _layout(kind) if key in plain}
        )
    return msgspec.convert(plain, kind)
