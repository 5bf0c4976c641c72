"""One training set and one held-out set, small enough to fit many times over."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.encoding import Encoder, encode_training
from ..errors import InputError
from ..evaluation.splits import make_plan
from ..experiment import EvaluationProtocol, ModelConfig, Split, fingerprint
from ..folds import Dependence
from ..models.parts.sampling import stratified_sample
from ..models.rules import Rule
from ..models.training import TrainingSet
from ..text import counted, quoted

MAX_ROWS = 20_000
MAX_CELLS = 1_500_000
MIN_SAMPLE_ROWS = 300  # however wide the table is
MAX_SAMPLED_TEST_ROWS = 3_000
MIN_ROWS_TO_SPLIT = 8
MAX_NAMED_COLUMNS = 200  # numeric ones that can be picked out by name
HOLDOUT = Split("holdout", holdout=0.3)
LATEST_QUARTER = Split("time", folds=3)
REST = "(the rest)"


@dataclass(frozen=True)
class NumericColumn:
    """A column of numbers: a value, or its logarithm, is `centre` + `unit` × the encoded one."""

    position: int  # among the encoded columns
    centre: float
    unit: float
    values: Floats  # of the training rows, in its own units; NaN is missing

    @cached_property
    def has_many_values(self) -> bool:
        """More than two, which a picture would show as two thin lines of dots."""
        return len(np.unique(self.values[~np.isnan(self.values)])) > 2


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
    independent: bool  # false for repeated subjects, near copies and rows in time order
    scaled: bool
    description: str

    @cached_property
    def key(self) -> str:
        """It follows from the contents, so a changed copy never finds the original's cached results."""
        digest = hashlib.sha256(self.lines.tobytes())
        for rows in (self.train, self.test):
            for values in (rows.X.dense, rows.X.hot, rows.y):
                digest.update(values.tobytes())
        words = (self.classes, self.origins, self.columns, self.description)
        return fingerprint(
            self.dataset_key,
            digest.hexdigest(),
            words,
            self.seed,
            self.held_out,
            self.independent,
            self.scaled,
        )

    @property
    def tested_on(self) -> str:
        return "held-out" if self.held_out else "training"

    @property
    def sides(self) -> dict[str, TrainingSet]:
        """The training rows and, if there are any, the held-out rows."""
        return {"training": self.train, self.tested_on: self.test}

    def fit(self, config: ModelConfig) -> Rule:
        return fit_rule(config, self.train, self.seed)

    def sampled(self, max_rows: int) -> Study:
        """With at most this many training rows, and few enough others to score quickly."""
        rows = stratified_sample(self.train.y, max_rows, self.seed)
        train = self.train.take(rows)
        return replace(
            self,
            train=train,
            test=subsample(self.test, MAX_SAMPLED_TEST_ROWS, self.seed) if self.held_out else train,
            numbers={
                name: replace(column, values=column.values[rows]) for name, column in self.numbers.items()
            },
            lines=self.lines[rows],
        )


def fit_rule(config: ModelConfig, train: TrainingSet, seed: int = 0) -> Rule:
    return config.build(seed).learn(train).rule


def error_rate(rule: Rule, rows: TrainingSet) -> float:
    return float((rule.decide(rule.scores(rows.X)) != rows.y).mean())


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
    in_time_order: bool = False
    dependence: Dependence = field(default_factory=Dependence)


def _split(dataset: Dataset, protocol: EvaluationProtocol, hold_out: bool) -> _Sides:
    """It keeps copies, groups and time order as the comparison does, or uses its test file."""
    if not hold_out or len(dataset) < MIN_ROWS_TO_SPLIT or dataset.counts.min() < 2:
        rows = np.arange(dataset.training_rows)
        return _Sides(rows, rows)
    plan = make_plan(dataset, LATEST_QUARTER if protocol.split.kind == "time" else HOLDOUT, protocol.seed)
    last = len(plan) - 1
    return _Sides(
        plan.training_rows(last), plan.test_rows(last), plan.held_out, plan.in_time_order, plan.dependence
    )


def _is_independent(dataset: Dataset) -> bool:
    structure = dataset.structure
    return structure.groups is None and structure.near_copies is None and structure.times is None


def _description(dataset: Dataset, sides: _Sides, training: int, tested: int) -> str:
    description = counted(training, "training row")
    if training < len(sides.training):
        description = f"a sample of {description}"
    if not sides.held_out:
        return f"{description}, with none held out"
    description += f" and {counted(tested, 'held-out row')}"
    if dataset.test_rows:
        return f"{description} from the test file"
    return f"{description} that come later" if sides.in_time_order else description


def all_rows(dataset: Dataset) -> TrainingSet:
    """Every training row, encoded and scaled, with no sampling."""
    rows = np.arange(dataset.training_rows)
    _, X = encode_training(dataset, rows, scale=True)
    return TrainingSet(X, dataset.y[rows], len(dataset.classes))


def _affordable_rows(dataset: Dataset) -> int:
    return max(min(MAX_ROWS, MAX_CELLS // dataset.features.encoded_width), MIN_SAMPLE_ROWS)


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

    encoder, X = encode_training(dataset, training, protocol.scale, sides.dependence.take(training))
    train = TrainingSet(X, dataset.y[training], len(dataset.classes))
    test = train
    if sides.tested is not sides.training:
        test = TrainingSet(encoder.encode(dataset.features, tested), dataset.y[tested], len(dataset.classes))
    if not encoder.varies:
        raise InputError(
            "No column varies in the training rows, so there is nothing to learn from; choose other columns."
        )

    return Study(
        dataset_key=dataset.key,
        train=train,
        test=test,
        classes=dataset.classes,
        origins=dataset.origins or tuple(range(len(dataset.classes))),
        columns=list(encoder.names),
        numbers=_numeric_columns(dataset, encoder, training),
        categories=encoder.level_groups,
        lines=dataset.lines[training],
        seed=protocol.seed,
        held_out=sides.held_out,
        independent=_is_independent(dataset) and not sides.in_time_order,
        scaled=protocol.scale,
        description=_description(dataset, sides, len(training), len(tested)),
    )


def _numeric_columns(dataset: Dataset, encoder: Encoder, rows: Ints) -> dict[str, NumericColumn]:
    features = dataset.features.take(rows)
    centres = encoder.centres
    units = 1 / np.where(encoder.factors == 0, 1, encoder.factors)
    positions = {name: encoder.position(name) for name in features.numeric_names[:MAX_NAMED_COLUMNS]}
    return {
        name: NumericColumn(j, float(centres[j]), float(units[j]), features.values(name).to_numpy())
        for name, j in positions.items()
    }
