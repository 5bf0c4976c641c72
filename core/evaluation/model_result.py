"""One model's results, fold by fold and put together."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from .fitting import Trained
from .metrics import POSITION, defined_mean, measure
from .splits import Plan

LARGEST_SINGLE = 1e38  # scores for many classes are kept in single precision


@dataclass(frozen=True)
class FoldResult:
    metrics: Floats
    scores: Floats
    predicted: Ints
    probabilistic: bool
    offset: Floats
    seconds: float
    note: str
    sampled_rows: int | None
    validation: Floats | None
    chosen: float | None
    fit: Trained | None  # kept only for the first repeat, and only if it is small


@dataclass(frozen=True)
class ModelResult:
    """One model over all folds. Each repeat's scores are for the rows that it tests, in row order."""

    failure: str = ""
    folds: Floats = field(default_factory=lambda: np.empty(0))  # (folds, metrics), or one row for each repeat
    repeat_scores: tuple[Floats, ...] = (np.empty(0),)  # each (outputs, tested rows)
    repeat_predicted: tuple[Ints, ...] = (np.empty(0, np.int16),)
    probabilistic: bool = False
    offset: Floats = field(default_factory=lambda: np.zeros((1, 1)))  # the folds' mean `Rule.offset`
    seconds: float = 0
    note: str = ""
    sampled_rows: int | None = None
    validation: Floats | None = None  # (folds, grid)
    chosen: tuple[float, ...] = ()
    fits: tuple[Trained, ...] = ()  # the first repeat's, unless they are too large to keep

    @property
    def scores(self) -> Floats:
        return self.repeat_scores[0]

    @property
    def predicted(self) -> Ints:
        return self.repeat_predicted[0]

    @cached_property
    def means(self) -> Floats:
        return defined_mean(self.folds)


def combined(folds: list[FoldResult], plan: Plan, y: Ints, positive: int) -> ModelResult:
    by_repeat = [folds[first : first + plan.folds] for first in range(0, len(folds), plan.folds)]
    repeat_scores, repeat_predicted = zip(
        *map(_in_row_order, by_repeat, plan.assignments, strict=True), strict=True
    )
    probabilistic = all(fold.probabilistic for fold in folds)
    metrics = np.array([fold.metrics for fold in folds])
    # Most folds hold one class, as when rows are left out one by one, so only pooled rows can be ranked.
    # Periods are never pooled: a model would then get credit for the classes' shares changing over time.
    unranked = np.isnan(metrics[:, POSITION["roc_auc"]]).mean() > 0.5
    if unranked and plan.folds > 1 and not plan.in_time_order:
        repeats = zip(plan.assignments, repeat_scores, repeat_predicted, strict=True)
        metrics = np.array(
            [
                measure(y[assigned >= 0], scores, probabilistic, positive, predicted)
                for assigned, scores, predicted in repeats
            ]
        )
    validations = [fold.validation for fold in folds if fold.validation is not None]
    fits = tuple(fold.fit for fold in by_repeat[0] if fold.fit)
    return ModelResult(
        folds=metrics,
        repeat_scores=repeat_scores,
        repeat_predicted=repeat_predicted,
        probabilistic=probabilistic,
        offset=np.mean(np.broadcast_arrays(*(fold.offset for fold in folds)), axis=0),
        seconds=sum(fold.seconds for fold in folds),
        note=next((fold.note for fold in folds if fold.note), ""),
        sampled_rows=next((fold.sampled_rows for fold in folds if fold.sampled_rows), None),
        validation=np.array(validations) if validations else None,
        chosen=tuple(fold.chosen for fold in folds if fold.chosen is not None),
        fits=fits if len(fits) == plan.folds else (),
    )


def _in_row_order(folds: list[FoldResult], assigned: Ints) -> tuple[Floats, Ints]:
    tested = assigned[assigned >= 0]
    outputs = len(folds[0].scores)
    scores = np.empty((outputs, len(tested)), np.float64 if outputs == 1 else np.float32)
    predicted = np.empty(len(tested), np.int16)
    for number, fold in enumerate(folds):
        places = np.flatnonzero(tested == number)
        scores[:, places] = fold.scores.clip(-LARGEST_SINGLE, LARGEST_SINGLE)
        predicted[places] = fold.predicted
    return scores, predicted
