"""The columns that models may use, stored as one block of numbers and one of codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, blocks
from ..caching import cached_property
from .columns.base import Cells, Feature, Stored


@dataclass(frozen=True)
class Schema:
    """What the features are, which is all that is needed to find them in another table."""

    features: list[Feature]  # in the order of `storage_order`
    decimal: str | None = None
    positions: list[str] | None = None  # all the table's columns, if it had no header
    identifier: str | None = None  # the column that names the rows
    undo: tuple[str, ...] = ()  # actions of the audit that the user reversed, for the encoder to leave out

    stored_as: ClassVar[Stored] = Stored("schema", ("features", "decimal", "positions", "identifier"))

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def by_type(self) -> dict[str, list[Feature]]:
        groups: dict[str, list[Feature]] = {}
        for feature in self.features:
            groups.setdefault(feature.type_name, []).append(feature)
        return groups

    @cached_property
    def scaled(self) -> list[str]:
        """The names of the first columns in the block of numbers, which are encoded together."""
        return [feature.name for feature in self.features if feature.scaled]

    @cached_property
    def numbers(self) -> list[str]:
        return [feature.name for feature in self.features if not feature.coded]

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        """For each column in the block of codes, what the codes stand for."""
        return {feature.name: feature.labels for feature in self.features if feature.coded}


def storage_order(feature: Feature) -> tuple[bool, bool]:
    return feature.coded, not feature.scaled


@dataclass(frozen=True)
class Features:
    """Only `core/data` reads the two blocks. Other code asks for a column by its name."""

    schema: Schema
    numbers: Floats  # (n, len(schema.numbers)); NaN is missing
    codes: Ints  # (n, len(schema.categories))
    identifiers: pd.Series | None = None

    @classmethod
    def of(cls, schema: Schema, columns: Sequence[Cells], rows: Ints) -> Features:
        """The chosen rows of separate columns, whose features take the place of the schema's."""
        columns = sorted(columns, key=lambda cells: storage_order(cells.feature))
        numbers = [cells.stored for cells in columns if not cells.feature.coded]
        codes = [cells.stored for cells in columns if cells.feature.coded]
        schema = replace(schema, features=[cells.feature for cells in columns])
        return cls(schema, _stacked(numbers, rows, np.float64), _stacked(codes, rows, np.int32))

    @classmethod
    def one_row(cls, schema: Schema) -> Features:
        """A row with no numbers, on which to try a schema that came from a file."""
        order = [storage_order(feature) for feature in schema.features]
        if order != sorted(order) or len(schema.places) < len(order):
            raise ValueError("the columns are repeated or out of order")
        numbers = np.full((1, len(schema.numbers)), np.nan)
        return cls(schema, numbers, np.zeros((1, len(schema.categories)), np.int32))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def names(self) -> list[str]:
        return self.schema.names

    @property
    def types(self) -> dict[str, str]:
        return {feature.name: feature.type_name for feature in self.schema.features}

    @property
    def numeric_names(self) -> list[str]:
        """The plain numeric columns."""
        return [name for name, type_name in self.types.items() if type_name == "number"]

    @property
    def size(self) -> int:
        return int(self.numbers.size + self.codes.size)

    @property
    def encoded_width(self) -> int:
        """Roughly, and without learning anything."""
        return sum(feature.width for feature in self.schema.features)

    def feature(self, name: str) -> Feature:
        return self.schema.features[self.schema.places[name]]

    def type_of(self, name: str) -> str:
        return self.feature(name).type_name

    def stored(self, name: str) -> np.ndarray:
        """A view of one column of either block."""
        place = self.schema.places[name]
        count = self.numbers.shape[1]
        return self.numbers[:, place] if place < count else self.codes[:, place - count]

    def values(self, name: str) -> pd.Series:
        """One column in its own units: numbers, dates or labels."""
        return self.feature(name).shown(self.stored(name))

    def with_values(self, name: str, values: object) -> Features:
        """With one column set to a value, or to one for each row, in its own units."""
        shown = pd.Series(values if pd.api.types.is_list_like(values) else [values])
        cells = self.feature(name).store(shown)
        if cells.feature.coded:
            changed = replace(self, codes=self.codes.copy())
        else:
            changed = replace(self, numbers=self.numbers.copy())
        changed.stored(name)[:] = cells.stored
        if cells.feature is self.feature(name):
            return changed
        features = [cells.feature if feature.name == name else feature for feature in self.schema.features]
        return replace(changed, schema=replace(self.schema, features=features))

    def take(self, rows: Ints) -> Features:
        identifiers = self.identifiers
        if identifiers is not None:
            identifiers = identifiers.iloc[rows].reset_index(drop=True)
        return Features(self.schema, self.numbers[rows], self.codes[rows], identifiers)

    def only(self, names: Sequence[str]) -> Features:
        wanted = set(names)
        if wanted.issuperset(self.names):
            return self
        schema = replace(self.schema, features=[f for f in self.schema.features if f.name in wanted])
        numbers = [j for j, name in enumerate(self.schema.numbers) if name in wanted]
        codes = [j for j, name in enumerate(self.schema.categories) if name in wanted]
        return Features(schema, self.numbers.take(numbers, 1), self.codes.take(codes, 1), self.identifiers)

    def direct(self) -> Features:
        """Without the columns that models see only through something drawn from them."""
        return self.only([feature.name for feature in self.schema.features if feature.direct])

    def summarised(self, training_rows: int | None = None) -> Features:
        """With a record of each column's usual values, against which another table can be checked."""
        features = [f.summarised(self.stored(f.name)[:training_rows]) for f in self.schema.features]
        return replace(self, schema=replace(self.schema, features=features))

    def followed_by(self, matched: Features) -> Features:
        """These rows, then those of another table that was matched to this schema."""
        identifiers = None
        if self.identifiers is not None:
            others = matched.identifiers
            if others is None:
                others = pd.Series("", range(len(matched)), name=self.identifiers.name)
            identifiers = pd.concat([self.identifiers, others], ignore_index=True)
        numbers = np.vstack([self.numbers, matched.numbers])
        return Features(matched.schema, numbers, np.vstack([self.codes, matched.codes]), identifiers)

    def frame(self, rows: Ints, max_columns: int | None = None) -> pd.DataFrame:
        """Some rows in the columns' own units."""
        features = self.schema.features[:max_columns]
        return pd.DataFrame({f.name: f.shown(self.stored(f.name)[rows]) for f in features})


@dataclass(frozen=True)
class SomeRows:
    """Rows of the features, copied out only for the columns that are asked for."""

    features: Features
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def feature(self, name: str) -> Feature:
        return self.features.feature(name)

    def stored(self, name: str) -> np.ndarray:
        return np.asarray(self.features.stored(name)[self.rows])


def _stacked(columns: list[np.ndarray], rows: Ints, dtype: type) -> np.ndarray:
    """The chosen rows of separate columns as one row-major block, built without a second copy."""
    block: np.ndarray = np.empty((len(rows), len(columns)), dtype)
    if columns:
        whole = len(rows) == len(columns[0])
        for part in blocks(len(rows), min(len(columns), 100) * 4):
            block[part] = np.array([column[part if whole else rows[part]] for column in columns]).T
    return block
