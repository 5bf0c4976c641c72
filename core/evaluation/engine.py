"""Runs every model on every fold."""

import logging
import threading
from collections.abc import Iterator, Sequence
from itertools import product
from time import perf_counter

import numpy as np

from ..arrays import Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..errors import InputError
from ..execution import Threads, checkpoint, claim_memory, executor, let_others_first
from ..experiment import EvaluationProtocol, ModelConfig
from ..limits import enforce
from ..matrix import Matrix
from ..models.rules import array_cells
from .fitting import Trained, Trainer
from .metrics import measure
from .model_result import FoldResult, ModelResult, combined
from .splits import Plan

# If all encoded folds fit in this many cells they are kept, and results come model by model.
KEPT_CELLS = 32_000_000
KEPT_RULE_CELLS = 500_000
QUICK_COST = 5
TUNING_WORK = 5  # times the work of one fit

Task = tuple[int, int]  # a model's position, and a fold's number


class Fold:
    def __init__(self, bench: Workbench, number: int) -> None:
        self._dataset = bench.dataset
        self._plan = bench.plan
        self._protocol = bench.protocol
        self._number = number

    @cached_property
    def trainer(self) -> Trainer:
        return Trainer(self._dataset, self._plan.training_rows(self._number), self._protocol, self._plan)

    @cached_property
    def test(self) -> tuple[Matrix, Ints]:
        rows = self._plan.test_rows(self._number)
        return self.trainer.encoder.encode(self._dataset.features, rows), self._dataset.y[rows]

    def fit(self, config: ModelConfig) -> Trained:
        return self.trainer.fit(config, len(self.test[1]))


class Workbench:
    """What all tasks share. It is sent to a worker once, and encodes a fold when first asked for it."""

    def __init__(self, dataset: Dataset, plan: Plan, protocol: EvaluationProtocol) -> None:
        self.dataset = dataset
        self.plan = plan
        self.protocol = protocol
        self.positive = dataset.class_number(protocol.positive)
        self.keeps_folds = dataset.cells * len(plan) <= KEPT_CELLS
        self._folds: dict[int, Fold] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Dataset, Plan, EvaluationProtocol]]:
        return Workbench, (self.dataset, self.plan, self.protocol)

    def fold(self, number: int) -> Fold:
        with self._lock:
            if number not in self._folds:
                if not self.keeps_folds:
                    self._folds.clear()
                self._folds[number] = Fold(self, number)
            return self._folds[number]


def fold_fit(bench: Workbench, config: ModelConfig, number: int) -> Trained:
    """The very model that a fold's rows were scored by."""
    return bench.fold(number).fit(config)


def run_models(bench: Workbench, configs: Sequence[ModelConfig]) -> Iterator[tuple[int, ModelResult]]:
    """Yield each config's position and result as its last fold finishes: textbook models first."""
    dataset = bench.dataset
    n_folds = len(bench.plan)
    enforce("cells", len(dataset) * len(dataset.classes), "A score for each row and class makes")
    if bench.keeps_folds:
        claim_memory(8 * dataset.cells * n_folds)
    work = dataset.cells * (TUNING_WORK if bench.protocol.tune else 1)
    total_cost = n_folds * sum(config.info.cost + 1 for config in configs)
    spent = 0
    collected: list[dict[int, FoldResult | str]] = [{} for _ in configs]
    workers = executor(work)
    for stage, tasks in enumerate(_stages(bench, configs, isinstance(workers, Threads))):
        if stage and not _is_textbook(configs[tasks[0][0]]):
            let_others_first()
        items = [(configs[position], number) for position, number in tasks]
        for index, result in workers.run(_run_fold, bench, items):
            position, number = tasks[index]
            spent += configs[position].info.cost + 1
            checkpoint(spent / total_cost)
            collected[position][number] = result
            if len(collected[position]) == n_folds:
                yield position, _model_result(bench, [collected[position].pop(n) for n in range(n_folds)])


def _is_textbook(config: ModelConfig) -> bool:
    return config.info.family == "textbook"


def _stages(bench: Workbench, configs: Sequence[ModelConfig], local: bool) -> list[list[Task]]:
    """The textbook models' tasks, then the others', which could only slow the first by starting sooner."""
    folds = range(len(bench.plan))
    by_cost = sorted(range(len(configs)), key=lambda position: configs[position].info.cost)
    textbook = [position for position in by_cost if _is_textbook(configs[position])]
    others = [position for position in by_cost if position not in textbook]
    if bench.keeps_folds:
        stages = [list(product(positions, folds)) for positions in (textbook, others)]
    else:
        quick = [position for position in textbook if configs[position].info.cost <= QUICK_COST]
        slow = textbook[len(quick) :]
        # KNN uses all of this machine's cores by itself, so a second fold would only take more memory.
        rounds = [[number] for number in folds] if local else [list(folds)]
        stages = [
            _fold_by_fold(quick[::-1], folds),
            *(_fold_by_fold(slow, numbers) for numbers in rounds),
            _fold_by_fold(others, folds),  # a blend comes after the fits that it reuses
        ]
    return list(filter(None, stages))


def _fold_by_fold(positions: Sequence[int], numbers: Sequence[int]) -> list[Task]:
    return [(position, number) for number in numbers for position in positions]


def _run_fold(bench: Workbench, item: tuple[ModelConfig, int]) -> FoldResult | str:
    """The result, or why there is none."""
    config, number = item
    fold = bench.fold(number)
    X, y = fold.test
    began = perf_counter()
    try:
        trained = fold.fit(config)
        rule = trained.rule
        scores = trained.encoder.averaged(rule.scores, X)
        seconds = perf_counter() - began
        if not np.isfinite(scores).all():
            return "Its scores overflowed; scale the columns or use milder settings."
        predicted = rule.decide(scores)
        metrics = measure(y, scores, rule.probabilistic, bench.positive, predicted)
    except InputError as error:
        return str(error)
    except Exception as error:  # one model's failure must not cost the others their results
        logging.getLogger(__name__).debug("%s failed", config.id, exc_info=True)
        return f"It could not be fitted ({type(error).__name__}: {error})."
    return FoldResult(
        metrics=metrics,
        scores=scores,
        predicted=predicted.astype(np.int16),
        probabilistic=rule.probabilistic,
        offset=rule.offset,
        seconds=seconds,
        note=trained.note,
        sampled_rows=trained.sampled_rows,
        validation=trained.validation,
        chosen=trained.chosen,
        fit=trained if number < bench.plan.folds and array_cells(rule) <= KEPT_RULE_CELLS else None,
    )


def _model_result(bench: Workbench, results: list[FoldResult | str]) -> ModelResult:
    if failures := [result for result in results if isinstance(result, str)]:
        return ModelResult(failures[0])
    folds = [result for result in results if not isinstance(result, str)]
    return combined(folds, bench.plan, bench.dataset.y, bench.positive)
