"""What every column type provides. `registry.py` lists the types."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from ...arrays import Ints, Mask
from ...folds import Dependence
from .cells.raw import RawColumn


class Stored(NamedTuple):
    """What a model file calls a class, and its fields in their order. Users' files hold these names."""

    name: str
    keys: tuple[str, ...]


class Rows(Protocol):
    """Some rows of the features."""

    def __len__(self) -> int: ...

    def feature(self, name: str) -> Feature: ...

    def stored(self, name: str) -> np.ndarray: ...


@dataclass(frozen=True)
class Training:
    """All that a coding may learn from."""

    rows: Rows
    y: Ints
    classes: int
    dependence: Dependence
    undo: Collection[str]  # actions of the audit that the user reversed
    alone: bool  # no column is `direct`, so a weak coding can spoil nothing


class Coding(ABC):
    """Columns of the matrix that were learned from training rows."""

    stored_as: ClassVar[Stored]
    # `numbers` are standardised, and `flags` are not. `levels` give one of their columns a 1, or none if -1.
    gives: ClassVar[Literal["numbers", "flags", "levels"]]
    source: str  # the input column

    @property
    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def encode(self, rows: Rows) -> np.ndarray:
        """Shape (n, len(names)), or (n,) for levels."""

    @property
    def inputs(self) -> list[str]:
        return [self.source]

    @property
    def labels(self) -> list[str]:
        """The labels that it tells apart, if its source is coded."""
        return []

    def places(self, rows: Rows) -> Ints:
        """For each code of the source, where its value is among `labels`; -1 for any other value."""
        place = {label: position for position, label in enumerate(self.labels)}
        by_code = [place.get(label, -1) for label in rows.feature(self.source).labels]
        return np.array([*by_code, -1])

    @property
    def description(self) -> str:
        """A few words for the table of columns, if the feature's own do not cover it."""
        return ""


class Learned(NamedTuple):
    coding: Coding
    # The training rows' values, where encoding them would let each row see its own label.
    cross_fitted: np.ndarray | None = None


@dataclass(frozen=True)
class Doubt:
    """Rows whose cells could not be taken as they stood. The words quote no cell."""

    code: str
    rows: Mask
    reason: str  # what was found, as in "a blank where training had none"


@dataclass(frozen=True)
class Cells:
    """A column's values as the features store them: floats with NaN for missing, or codes."""

    feature: Feature
    stored: np.ndarray
    doubts: list[Doubt] = field(default_factory=list)
    drifted: bool = False  # whether another table's values, taken together, are unlike the training rows'


class Tally(NamedTuple):
    bins: np.ndarray  # numbers along an axis, or labels
    rows: Ints  # (classes, bins)


def tallied(places: Ints, bins: np.ndarray, y: Ints, classes: int) -> Tally:
    """From each row's place among the bins, which is negative for a row in none."""
    cells = (y * len(bins) + places)[places >= 0]
    return Tally(bins, np.bincount(cells, minlength=classes * len(bins)).reshape(classes, len(bins)))


class Description(NamedTuple):
    missing: int
    values: str


@dataclass(frozen=True)
class Feature(ABC):
    """One input column as models use it. Each subclass is a column type."""

    name: str

    type_name: ClassVar[str]
    stored_as: ClassVar[Stored]
    codings: ClassVar[tuple[type[Coding], ...]] = ()  # those that `learn` can return
    coded: ClassVar[bool] = False  # stored as codes rather than as numbers

    @classmethod
    @abstractmethod
    def recognises(cls, column: RawColumn) -> bool:
        """Whether the column looks like this type. Types are asked in the registry's order."""

    @classmethod
    @abstractmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        """A column of the training table. `chosen`: the user asked for the column or for its type."""

    @abstractmethod
    def match(self, column: RawColumn) -> Cells:
        """Another table's column, in this feature's terms."""

    @classmethod
    def learn(cls, features: Sequence[Self], training: Training) -> list[Learned]:
        """The codings of all the features of this type, beside the scaling of those that are `scaled`."""
        return []

    @property
    def scaled(self) -> bool:
        """Whether the stored numbers are a column of the matrix, once imputed and standardised."""
        return False

    @property
    def direct(self) -> bool:
        """Whether models see the values themselves, rather than something drawn from them."""
        return True

    @property
    def labels(self) -> list[str]:
        """What each code stands for, if it is `coded`."""
        return []

    @property
    def width(self) -> int:
        """Roughly how many columns of the matrix it gives."""
        return 1

    @property
    def details(self) -> list[str]:
        """What the table of columns should say of it, beside its type and its codings."""
        return []

    @abstractmethod
    def shown(self, stored: np.ndarray) -> pd.Series:
        """The values in the column's own units."""

    @abstractmethod
    def store(self, shown: pd.Series) -> Cells:
        """The inverse of `shown`."""

    def typical(self, stored: np.ndarray) -> str:
        """An ordinary value, as text that `store` takes. Plain numbers have their mean instead."""
        return ""

    @abstractmethod
    def describe(self, stored: np.ndarray) -> Description: ...

    @abstractmethod
    def tally(self, stored: np.ndarray, y: Ints, classes: int) -> Tally:
        """How each class's rows are spread, for a chart."""

    @abstractmethod
    def summarised(self, stored: np.ndarray) -> Self:
        """With what `match` needs to know of the training rows, to tell when new ones are unlike them."""

    def for_saving(self, codings: Sequence[Coding]) -> Self:
        """With nothing of the training rows that its codings do not need."""
        return self

    def caution(self, training_rows: int) -> str:
        """What someone who shares a model file should know that it holds of this column."""
        return ""
