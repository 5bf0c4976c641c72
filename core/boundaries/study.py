"""One training set and one held-out set, small enough to fit many times over."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.encoding import MAX_LEVELS, Encoder
from ..errors import InputError
from ..evaluation.fitting import stratified_sample
from ..evaluation.splits import make_plan
from ..experiment import EvaluationProtocol, ModelConfig, Split, fingerprint
from ..models.rules import Rule, decide
from ..models.training import TrainingSet
from ..text import counted, quoted

MAX_ROWS = 20_000
MAX_CELLS = 1_500_000
MIN_SAMPLE_ROWS = 300  # however wide the table is
MIN_ROWS_TO_SPLIT = 8
HOLDOUT = Split("holdout", holdout=0.3)
LATEST_QUARTER = Split("time", folds=3)
REST = "(the rest)"


@dataclass(frozen=True)
class NumericColumn:
    """A column of numbers: one of its values is `centre + unit` × its encoded value."""

    position: int  # among the encoded columns
    centre: float
    unit: float
    values: Floats  # of the training rows, in its own units; NaN is missing


@dataclass(frozen=True)
class Study:
    dataset_key: str
    train: TrainingSet
    test: TrainingSet  # the training rows again, if nothing is held out
    classes: list[str]
    origins: tuple[int, ...]  # where each class stood among all the classes; -1 for merged ones
    columns: list[str]  # the encoded ones
    numbers: dict[str, NumericColumn]
    categories: list[Ints]  # the encoded columns of each
    lines: Ints  # of the training rows, in the file
    seed: int
    held_out: bool
    description: str

    @cached_property
    def key(self) -> str:
        """It follows from the contents, so a changed copy never finds the original's cached results."""
        digest = hashlib.sha256(self.lines.tobytes())
        for rows in (self.train, self.test):
            for values in (rows.X.dense, rows.X.hot, rows.y):
                digest.update(values.tobytes())
        words = (self.classes, self.origins, self.columns, self.description)
        return fingerprint(self.dataset_key, digest.hexdigest(), words, self.seed, self.held_out)

    @property
    def tested_on(self) -> str:
        return "held-out" if self.held_out else "training"

    @property
    def sides(self) -> dict[str, TrainingSet]:
        """The training rows and, if there are any, the held-out rows."""
        return {"training": self.train, self.tested_on: self.test}

    def fit(self, config: ModelConfig) -> Rule:
        return fit_rule(config, self.train, self.seed)

    def sampled(self, max_rows: int) -> "Study":
        """With at most this many rows on each side."""
        rows = stratified_sample(self.train.y, max_rows, self.seed)
        return replace(
            self,
            train=self.train.take(rows),
            test=subsample(self.test, max_rows, self.seed),
            numbers={
                name: replace(column, values=column.values[rows]) for name, column in self.numbers.items()
            },
            lines=self.lines[rows],
        )


def fit_rule(config: ModelConfig, train: TrainingSet, seed: int = 0) -> Rule:
    return config.build(seed).learn(train).rule


def error_rate(rule: Rule, rows: TrainingSet) -> float:
    return float((decide(rule.scores(rows.X)) != rows.y).mean())


def subsample(train: TrainingSet, rows: int, seed: int) -> TrainingSet:
    return train.take(stratified_sample(train.y, rows, seed))


def two_classes(dataset: Dataset, positive: int, negative: int | None) -> Dataset:
    """One class (as class 1) against another or, with None, against the rest."""
    if positive == negative:
        raise InputError("Choose two different classes.")
    if len(dataset.classes) == 2:
        if positive == 1:
            return dataset
        negative = 1
    chosen = dataset
    if negative is not None:
        chosen = dataset.take(np.flatnonzero(np.isin(dataset.y, [positive, negative])))
    return replace(
        chosen,
        key=f"{dataset.key} {positive} {negative}",
        y=(chosen.y == positive).astype(np.int64),
        classes=[REST if negative is None else dataset.classes[negative], dataset.classes[positive]],
        origins=(-1 if negative is None else negative, positive),
    )


@dataclass(frozen=True)
class _Sides:
    training: Ints
    tested: Ints
    held_out: bool = False
    how: str = ""  # what is particular about the held-out rows


def _split(dataset: Dataset, protocol: EvaluationProtocol, hold_out: bool) -> _Sides:
    """It keeps copies, groups and time order as the comparison does, or uses its test file."""
    if not hold_out or len(dataset) < MIN_ROWS_TO_SPLIT or dataset.counts.min() < 2:
        rows = np.arange(dataset.training_rows)
        return _Sides(rows, rows)
    plan = make_plan(dataset, LATEST_QUARTER if protocol.split.kind == "time" else HOLDOUT, protocol.seed)
    how = ""
    if dataset.test_rows:
        how = " from the test file"
    elif plan.in_time_order:
        how = " that come later"
    last = len(plan) - 1
    return _Sides(plan.training_rows(last), plan.test_rows(last), plan.held_out, how)


def _affordable_rows(dataset: Dataset) -> int:
    schema = dataset.features.schema
    width = len(schema.numbers) + sum(min(len(levels), MAX_LEVELS) for levels in schema.categories.values())
    return max(min(MAX_ROWS, MAX_CELLS // width), MIN_SAMPLE_ROWS)


def make_study(dataset: Dataset, protocol: EvaluationProtocol, hold_out: bool = True) -> Study:
    sides = _split(dataset, protocol, hold_out)
    max_rows = _affordable_rows(dataset)
    training, tested = (
        rows[stratified_sample(dataset.y[rows], max_rows, protocol.seed)]
        for rows in (sides.training, sides.tested)
    )
    if absent := np.setdiff1d(np.arange(len(dataset.classes)), dataset.y[training]).tolist():
        raise InputError(
            f"This split leaves no training row of {quoted(dataset.classes[absent[0]])}; choose another."
        )

    features = dataset.features
    encoder = Encoder.learn(features, training, protocol.scale)
    train, test = (
        TrainingSet(encoder.encode(features, rows), dataset.y[rows], len(dataset.classes))
        for rows in (training, tested)
    )
    if not (np.ptp(train.X.dense, axis=0).any() or np.ptp(train.X.hot, axis=0).any()):
        raise InputError(
            "No column varies in the training rows, so there is nothing to learn from; choose other columns."
        )

    description = counted(len(training), "training row")
    if len(training) < len(sides.training):
        description = f"a sample of {description}"
    if sides.held_out:
        description += f" and {counted(len(tested), 'held-out row')}{sides.how}"
    else:
        description += ", with none held out"
    return Study(
        dataset_key=dataset.key,
        train=train,
        test=test,
        classes=dataset.classes,
        origins=dataset.origins or tuple(range(len(dataset.classes))),
        columns=encoder.names(features.schema),
        numbers=_numeric_columns(dataset, encoder, training),
        categories=[np.unique(slots[slots >= 0]) for slots in encoder.slots],
        lines=dataset.lines[training],
        seed=protocol.seed,
        held_out=sides.held_out,
        description=description,
    )


def _numeric_columns(dataset: Dataset, encoder: Encoder, rows: Ints) -> dict[str, NumericColumn]:
    values = dataset.features.numbers[rows]
    return {
        name: NumericColumn(j, float(encoder.centre[j]), 1 / float(encoder.factor[j] or 1), values[:, j])
        for j, name in enumerate(dataset.features.schema.numbers)
    }
