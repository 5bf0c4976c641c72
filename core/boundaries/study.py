"""One training set and one held-out set, small enough to fit many times over."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..data.encoding import Encoder
from ..data.features import Features
from ..errors import InputError
from ..evaluation.fitting import stratified_sample
from ..evaluation.splits import make_plan
from ..experiment import EvaluationProtocol, Split, fingerprint
from ..models.rules import Rule, decide
from ..models.training import TrainingSet
from ..text import counted, quoted

MAX_ROWS, MAX_CELLS = 20_000, 1_500_000
MIN_ROWS_TO_SPLIT = 8
HELD_OUT = 0.3
REST = "(the rest)"


@dataclass(frozen=True)
class Study:
    key: str
    train: TrainingSet
    test: TrainingSet  # the training rows again, if nothing is held out
    classes: list[str]
    origins: tuple[int, ...]
    features: Features  # of the training rows, before encoding
    lines: Ints
    encoder: Encoder
    seed: int
    held_out: bool
    description: str

    @property
    def tested_on(self) -> str:
        return "held-out" if self.held_out else "training"

    @property
    def columns(self) -> list[str]:
        return self.encoder.names(self.features.schema)


def error_rate(rule: Rule, rows: TrainingSet) -> float:
    return float((decide(rule.scores(rows.X)) != rows.y).mean())


def two_classes(dataset: Dataset, positive: int, negative: int | None) -> Dataset:
    """One class (as class 1) against another or, with None, against the rest."""
    if positive == negative:
        raise InputError("Choose two different classes.")
    if len(dataset.classes) == 2 and positive == 1:
        return dataset
    negative = 1 - positive if len(dataset.classes) == 2 else negative
    chosen = (
        dataset
        if negative is None
        else dataset.take(np.flatnonzero(np.isin(dataset.y, [positive, negative])))
    )
    return replace(
        chosen,
        key=f"{dataset.key} {positive} {negative}",
        y=(chosen.y == positive).astype(np.int64),
        classes=[REST if negative is None else dataset.classes[negative], dataset.classes[positive]],
        origins=(-1 if negative is None else negative, positive),
    )


def make_study(dataset: Dataset, protocol: EvaluationProtocol, hold_out: bool = True) -> Study:
    """The split keeps copies, groups and time order as the comparison does, or uses its test file."""
    held_out = hold_out and len(dataset) >= MIN_ROWS_TO_SPLIT and int(dataset.counts.min()) >= 2
    training: Ints = np.arange(dataset.training_rows)
    tested = training
    how = ""
    if held_out:
        in_time = protocol.split.kind == "time"
        plan = make_plan(
            dataset, Split("time", folds=3) if in_time else Split("holdout", holdout=HELD_OUT), protocol.seed
        )
        training, tested, held_out = (
            plan.training_rows(len(plan) - 1),
            plan.test_rows(len(plan) - 1),
            plan.held_out,
        )
        how = " from the test file" if dataset.test_rows else " that come later" if in_time else ""

    width = dataset.features.numbers.shape[1] + sum(
        min(len(v), 200) for v in dataset.features.schema.categories.values()
    )
    most = max(min(MAX_ROWS, MAX_CELLS // width), 300)
    sampled = len(training) > most
    training, tested = (
        rows[stratified_sample(dataset.y[rows], most, protocol.seed)] for rows in (training, tested)
    )
    if absent := np.setdiff1d(np.arange(len(dataset.classes)), dataset.y[training]).tolist():
        raise InputError(
            f"This split leaves no training row of {quoted(dataset.classes[absent[0]])}; choose another."
        )

    encoder = Encoder.learn(dataset.features, training, protocol.scale)
    train, test = (
        TrainingSet(encoder.encode(dataset.features, r), dataset.y[r], len(dataset.classes))
        for r in (training, tested)
    )
    if not encoder.width or not (encoder.factor.any() or encoder.width > len(encoder.factor)):
        raise InputError(
            "No column varies in the training rows, so there is nothing to learn from; choose other columns."
        )
    description = f"{'a sample of ' * sampled}{counted(len(training), 'training row')}"
    description += f" and {counted(len(tested), 'held-out row')}{how}" if held_out else ", with none held out"
    key = fingerprint(dataset.key, protocol.seed, protocol.scale, protocol.split.kind == "time", hold_out)
    return Study(
        key, train, test, dataset.classes, dataset.origins or tuple(range(len(dataset.classes))),
        dataset.features.take(training), dataset.lines[training], encoder,
        protocol.seed, held_out, description,
    )  # fmt: skip


def subsample(train: TrainingSet, rows: int, seed: int) -> TrainingSet:
    return train.take(stratified_sample(train.y, rows, seed))


def error_rates(weights: Floats, rows: TrainingSet) -> Floats:
    """The 0/1 error of each of a trace's weights."""
    return np.array([(decide(rows.X.scores(w)) != rows.y).mean() for w in weights])
