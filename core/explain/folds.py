"""The fits that are explained: the folds' own, each with rows that it never saw, and the final one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..data.features import Features
from ..diagnostics.held_out import tested_folds
from ..evaluation.engine import Workbench, fold_fit
from ..evaluation.fitting import Trained, Trainer
from ..execution import run_all
from ..judging.comparison import Comparison
from ..models.parts.sampling import stratified_sample
from ..models.rules import Balanced, Rule
from ..models.training import TrainingSet


@dataclass(frozen=True)
class Fold:
    fit: Trained
    features: Features
    y: Ints
    rows: Ints  # in the dataset
    units: Ints  # numbered from 0; each row is its own unless rows depend on each other


def fit_of(comparison: Comparison, key: str, fold: int) -> Trained:
    """As it was fitted for the comparison. Only fits that were too large to keep are made again."""
    if fits := comparison.results[key].fits:
        return fits[fold]
    experiment = comparison.experiment
    bench = Workbench(comparison.dataset, comparison.plan, experiment.protocol)
    return fold_fit(bench, experiment.configs[key], fold)


def final_fit(comparison: Comparison, key: str) -> tuple[Trained, TrainingSet]:
    """The model as it is saved, and the rows that it learned from."""
    dataset, experiment = comparison.dataset, comparison.experiment
    trainer = Trainer(dataset, np.arange(dataset.training_rows), experiment.protocol, comparison.plan)
    return trainer.fit(experiment.configs[key], dataset.training_rows, final=True), trainer.train


def unbalanced(rule: Rule) -> Rule:
    """What gives the scores, which class weights leave alone."""
    return rule.inner if isinstance(rule, Balanced) else rule


def over_folds[T](comparison: Comparison, key: str, max_rows: int, task: Callable[[Fold], T]) -> list[T]:
    """`task`'s result for each fold, from a sample of at most `max_rows` rows over all of them."""
    numbers = np.unique(tested_folds(comparison)).tolist()
    items = [(key, number, max_rows // len(numbers), task) for number in numbers]
    return run_all(_run_fold, comparison, items, comparison.dataset.cells)


def _run_fold[T](comparison: Comparison, item: tuple[str, int, int, Callable[[Fold], T]]) -> T:
    key, number, max_rows, task = item
    dataset, plan = comparison.dataset, comparison.plan
    rows = plan.test_rows(number)
    rows = rows[stratified_sample(dataset.y[rows], max_rows, comparison.experiment.protocol.seed)]
    units = np.unique(rows if plan.units is None else plan.units[rows], return_inverse=True)[1]
    return task(
        Fold(fit_of(comparison, key, number), dataset.features.take(rows), dataset.y[rows], rows, units)
    )
