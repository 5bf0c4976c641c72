"""What a report and a results-only link show. It holds no row of the table."""

import pandas as pd
from msgspec import Struct

from ..diagnostics.curves import roc_curves
from ..evaluation.summary import Summary
from ..experiment import EvaluationProtocol
from ..judging.comparison import Comparison


class Snapshot(Struct, frozen=True):
    summary: Summary
    protocol: EvaluationProtocol
    roc: list[tuple[float, float, str]]  # false positive rate, true positive rate, model

    @classmethod
    def of(cls, comparison: Comparison) -> Snapshot:
        curves = roc_curves(comparison, comparison.positive if len(comparison.dataset.classes) == 2 else None)
        points = [(round(x, 5), round(y, 5), name) for x, y, name in curves.itertuples(index=False)]
        return cls(comparison.summary, comparison.experiment.protocol, points)

    @property
    def roc_curves(self) -> pd.DataFrame:
        return pd.DataFrame(self.roc, columns=["x", "y", "series"])
