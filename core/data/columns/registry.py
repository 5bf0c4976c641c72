"""The column types, in the order in which they are asked whether a column is theirs."""

from .base import Feature
from .category import CategoryFeature
from .cells.raw import RawColumn
from .date import DateFeature
from .number import NumberFeature
from .text import TextFeature

COLUMN_TYPES: dict[str, type[Feature]] = {
    column_type.type_name: column_type
    for column_type in (DateFeature, TextFeature, CategoryFeature, NumberFeature)
}
# What a user can set a column to. `use` keeps it as whatever it looks like.
TYPE_CHOICES = (*sorted(COLUMN_TYPES), "use", "ignore")


def recognised_type(column: RawColumn) -> type[Feature]:
    return next(column_type for column_type in COLUMN_TYPES.values() if column_type.recognises(column))
