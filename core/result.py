"""What `compare` returns: a comparison that shows itself, with a method for each view of the pages."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from .evaluation.comparison import Comparison
from .evaluation.splits_given import table_splits
from .folds import Sides
from .wording.notebook import as_html


@dataclass(frozen=True, repr=False)
class Folds:
    """A comparison's splits, which scikit-learn takes as `cv`. Rows that were set aside are in none."""

    splits: list[Sides]

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Sides]:
        return iter(self.splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.splits)

    def __repr__(self) -> str:
        return f"<Folds: {len(self.splits)} splits>"


class Result(Comparison):
    @classmethod
    def of(cls, comparison: Comparison) -> "Result":
        return cls(**{field.name: getattr(comparison, field.name) for field in fields(comparison)})

    def _repr_html_(self) -> str:
        return as_html(self.summary)

    @property
    def splitter(self) -> Folds:
        """The folds, as positions in the table that was compared."""
        return Folds(table_splits(self.dataset, self.plan))
