"""Training one model on training rows: sampling, tuning and calibration all happen in here."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.encoding import Encoder, encode_training
from ..data.features import Features
from ..errors import InputError
from ..experiment import EvaluationProtocol, ModelConfig
from ..folds import Dependence
from ..models.base import Model
from ..models.rules import Balanced, Chain, Rule, decide
from ..models.training import TrainingSet
from .calibration import platt_scaling
from .metrics import DEFAULT_METRIC, METRICS, POSITION, defined_mean, measure
from .splits import Plan

INNER_FOLDS = 3
MAX_INNER_ROWS = 30_000


@dataclass(frozen=True)
class Trained:
    encoder: Encoder
    rule: Rule
    note: str = ""
    sampled_rows: int | None = None
    validation: Floats | None = None  # the inner score at each value of the model's grid
    chosen: float | None = None

    @property
    def probabilistic(self) -> bool:
        return self.rule.probabilistic

    def scores(self, features: Features) -> Floats:
        return self.encoder.applied(self.rule.scores, features)


class Trainer:
    """One set of training rows, encoded once for all the models that learn from it."""

    def __init__(
        self, dataset: Dataset, rows: Ints, protocol: EvaluationProtocol, plan: Plan | None = None
    ) -> None:
        self._protocol = protocol
        self._positive = dataset.class_number(protocol.positive)
        dependence = Dependence() if plan is None else plan.dependence.take(rows)
        self.encoder, X = encode_training(dataset, rows, protocol.scale, dependence)
        self.train = TrainingSet(
            X, dataset.y[rows], len(dataset.classes), protocol.balanced, dependence, keeps_fits=True
        )

    def fit(self, config: ModelConfig, scored_rows: int, final: bool = False) -> Trained:
        """A `final` model is one to save: it may take longer, and its rule is plain."""
        info = config.info
        model = config.build(self._protocol.seed)
        validation = None
        chosen = None
        if self._protocol.tune and info.tuned and info.tuned not in config.params:
            validation = self._validate(model, info.tuned, info.grid)
            if not np.isnan(validation).all():
                chosen = info.grid[int(np.nanargmax(validation * METRICS[self._metric].sign))]
                model = model.with_setting(info.tuned, chosen)

        train = self._affordable(model, replace(self.train, final=True) if final else self.train, scored_rows)
        fit = model.learn(train)
        rule = fit.rule.plain() if final else fit.rule
        if self._protocol.calibrate and not rule.probabilistic:
            rule = self._calibrated(model, rule)
        sampled_rows = len(train) if len(train) < len(self.train) else None
        return Trained(self.encoder, rule, fit.note, sampled_rows, validation, chosen)

    @property
    def _metric(self) -> str:
        return self._protocol.metric or DEFAULT_METRIC

    def _affordable(self, model: Model, train: TrainingSet, scored_rows: int) -> TrainingSet:
        max_rows = model.max_rows(train, scored_rows)
        if max_rows is None or max_rows >= len(train):
            return train
        seed = self._protocol.seed
        if model.reused:  # the same sample, so that its fits are found again
            return train.shared(("sample", max_rows), lambda: train.sample(max_rows, seed))
        return train.sample(max_rows, seed)

    @cached_property
    def _inner_folds(self) -> list[tuple[TrainingSet, TrainingSet]]:
        """Splits of the training rows, made the way that the outer ones are."""
        rows = replace(self.train.sample(MAX_INNER_ROWS, self._protocol.seed), keeps_fits=False)
        splits = rows.dependence.folds(rows.y, INNER_FOLDS, self._protocol.seed)
        return [(rows.take(fitting), rows.take(checking)) for fitting, checking in splits]

    def _validate(self, model: Model, name: str, grid: tuple[float, ...]) -> Floats:
        """The ranking metric at each value of a setting, as a mean over the inner folds."""
        probabilistic = model.probabilistic(self.train.classes)
        values = np.full((len(self._inner_folds), len(grid)), np.nan)
        for fold, (train, test) in enumerate(self._inner_folds):
            train = self._affordable(model, train, len(test))
            offset = model.decision_offset(train)
            for place, scores in enumerate(model.scores_along(name, grid, train, test.X)):
                metrics = measure(test.y, scores, probabilistic, self._positive, decide(scores + offset))
                values[fold, place] = metrics[POSITION[self._metric]]
        return defined_mean(values)

    def _calibrated(self, model: Model, rule: Rule) -> Rule:
        """The probabilities are for the rows as they are; class weights then move only the decision."""
        if not self._inner_folds:
            raise InputError("There are too few rows or groups to calibrate on.", setting="calibrate")
        scores = [
            model.learn(self._affordable(model, train, len(test))).rule.scores(test.X)
            for train, test in self._inner_folds
        ]
        labels = np.concatenate([test.y for _, test in self._inner_folds])
        calibrated = Chain(rule, platt_scaling(np.hstack(scores), labels))
        return Balanced(calibrated, self.train.unweighted.shares) if self.train.balanced else calibrated
