"""What the flexible models of the default line-up share, so that the blend can reuse their fits."""

from dataclasses import dataclass
from typing import ClassVar

from ..base import Model
from ..training import TrainingSet
from .sampling import in_thousands

MAX_ROWS = 30_000
MAX_WORK = 2_000_000  # rows times columns times classes
MIN_ROWS = 5_000
FINAL_ALLOWANCE = 5  # a saved model trains on up to this many times more rows than a fold's


@dataclass(eq=False, repr=False, kw_only=True)
class Challenger(Model):
    gives_probabilities: ClassVar[bool] = True
    reused: ClassVar[bool] = True

    def max_rows(self, train: TrainingSet, scored_rows: int) -> int:
        rows = min(MAX_ROWS, in_thousands(MAX_WORK // (max(train.X.stored, 1) * train.classes)))
        return max(rows, MIN_ROWS) * (FINAL_ALLOWANCE if train.final else 1)
