"""Training one model on training rows: sampling, tuning and calibration all happen in here."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.encoding import Encoder
from ..experiment import EvaluationProtocol, ModelConfig
from ..matrix import Matrix
from ..models.base import Model
from ..models.logistic import Logistic
from ..models.rules import Chain, Linear, Rule
from ..models.sampling import stratified_sample as stratified_sample
from ..models.training import TrainingSet
from .metrics import METRICS, POSITION, default_metric, defined_mean, measure
from .splits import Plan, assign_folds, periods

INNER_FOLDS = 3
MAX_INNER_ROWS = 30_000


@dataclass(frozen=True)
class Trained:
    rule: Rule
    note: str = ""
    sampled_rows: int | None = None
    validation: Floats | None = None  # the inner score at each value of the model's grid
    chosen: float | None = None


class Trainer:
    """One set of training rows, encoded once for all the models that learn from it."""

    def __init__(
        self, dataset: Dataset, rows: Ints, protocol: EvaluationProtocol, plan: Plan | None = None
    ) -> None:
        self._protocol, self._positive = protocol, dataset.class_number(protocol.positive)
        self.encoder = Encoder.learn(dataset.features, rows, protocol.scale)
        X = self.encoder.encode(dataset.features, rows)
        self.train = TrainingSet(X, dataset.y[rows], len(dataset.classes), protocol.balanced)
        self._units = None if plan is None or plan.units is None else plan.units[rows]
        self._times: Floats | None = None
        if plan and plan.in_time_order:
            self._times = rows.astype(float) if dataset.times is None else dataset.times[rows]

    def fit(self, config: ModelConfig, scored_rows: int, final: bool = False) -> Trained:
        kind, protocol = config.info, self._protocol
        model = kind.build(config.params, protocol.seed)
        validation, chosen = None, None
        if protocol.tune and kind.tuned and kind.tuned not in config.params:
            candidates = [
                kind.build(config.params | {kind.tuned: value}, protocol.seed) for value in kind.grid
            ]
            validation = np.array([self._validate(candidate) for candidate in candidates])
            if not np.isnan(validation).all():
                best = int(np.nanargmax(validation * METRICS[self._metric].sign))
                model, chosen = candidates[best], kind.grid[best]

        train = self._affordable(model, self.train, scored_rows)
        fit = model.learn(train)
        rule = fit.rule
        if protocol.calibrate and not rule.probabilistic:
            rule = Chain(rule, self._calibration(model))
        return Trained(
            rule, fit.note, len(train) if len(train) < len(self.train) else None, validation, chosen
        )

    @property
    def _metric(self) -> str:
        return self._protocol.metric or default_metric(self.train.classes)

    def _affordable(self, model: Model, train: TrainingSet, scored_rows: int) -> TrainingSet:
        return train.sample(model.max_rows(train, scored_rows), self._protocol.seed)

    @cached_property
    def _inner_folds(self) -> list[tuple[TrainingSet, TrainingSet]]:
        """Splits of the training rows, made the way that the outer ones are."""
        rows = stratified_sample(self.train.y, MAX_INNER_ROWS, self._protocol.seed)
        units = None if self._units is None else self._units[rows]
        if self._times is None:
            assigned = assign_folds(
                self.train.y[rows], units, INNER_FOLDS, np.random.default_rng(self._protocol.seed)
            )
        else:
            assigned = periods(self._times[rows], INNER_FOLDS)
        plan = Plan(assigned[None], INNER_FOLDS, "", units, in_time_order=self._times is not None)
        sides = [(plan.training_rows(fold), plan.test_rows(fold)) for fold in range(INNER_FOLDS)]
        return [(self.train.take(rows[a]), self.train.take(rows[b])) for a, b in sides if len(a) and len(b)]

    def _inner_predictions(self, model: Model) -> list[tuple[Ints, Floats, bool]]:
        predictions = []
        for train, test in self._inner_folds:
            rule = model.learn(self._affordable(model, train, len(test))).rule
            predictions.append((test.y, rule.scores(test.X), rule.probabilistic))
        return predictions

    def _validate(self, model: Model) -> float:
        scores = [measure(*prediction, self._positive) for prediction in self._inner_predictions(model)]
        return float(defined_mean(np.array(scores))[POSITION[self._metric]]) if scores else np.nan

    def _calibration(self, model: Model) -> Rule:
        """Platt's method: logistic regression on scores from rows that the model had not seen."""
        labels, scores, _ = zip(*self._inner_predictions(model), strict=True)
        values = np.hstack(scores).T
        values = np.where(np.abs(values) < 1e29, values, 0)  # a class that an inner fold never saw
        spread = float(values.std()) or 1
        rule = (
            Logistic()
            .learn(TrainingSet(Matrix.of(values / spread), np.concatenate(labels), self.train.classes))
            .rule
        )
        outputs = values.shape[1]
        return Chain(Linear(np.eye(outputs, outputs + 1) / spread), rule)
