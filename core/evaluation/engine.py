"""Runs every model on every fold."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..errors import InputError
from ..execution import checkpoint, executor
from ..experiment import EvaluationProtocol, ModelConfig
from ..limits import enforce
from ..matrix import Matrix
from ..models.rules import decide
from .fitting import Trained, Trainer
from .metrics import defined_mean, measure
from .splits import Plan, assign_folds

# If all encoded folds fit in this many cells they are kept, and results come model by model.
KEPT_CELLS = 32_000_000
SLOW_COST = 4
JACKKNIFE_GROUPS = 20


class Fold:
    def __init__(self, bench: "Workbench", number: int) -> None:
        self._dataset, self._plan, self._protocol = bench.dataset, bench.plan, bench.protocol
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
        self.dataset, self.plan, self.protocol = dataset, plan, protocol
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


@dataclass(frozen=True)
class _FoldResult:
    metrics: Floats
    scores: Floats | None
    probabilistic: bool
    seconds: float
    note: str
    sampled_rows: int | None
    validation: Floats | None
    chosen: float | None
    jackknife: Floats | None


@dataclass(frozen=True)
class ModelResult:
    """One model over all folds. Predictions come from the first repeat, where each row is tested once."""

    failure: str = ""
    folds: Floats = field(default_factory=lambda: np.empty(0))  # (folds, metrics)
    samples: Floats = field(default_factory=lambda: np.empty(0))  # what the error is estimated from
    scores: Floats = field(default_factory=lambda: np.empty(0))  # (outputs, tested rows)
    predicted: Ints = field(default_factory=lambda: np.empty(0, np.int16))
    probabilistic: bool = False
    seconds: float = 0
    note: str = ""
    sampled_rows: int | None = None
    validation: Floats | None = None  # (folds, grid)
    chosen: tuple[float, ...] = ()

    @cached_property
    def means(self) -> Floats:
        return defined_mean(self.folds)


def run_models(bench: Workbench, configs: Sequence[ModelConfig]) -> Iterator[tuple[int, ModelResult]]:
    """Yield each entry's position and result as its last fold finishes, cheap models first."""
    dataset, count = bench.dataset, len(bench.plan)
    enforce("cells", len(dataset) * len(dataset.classes), "A score for each row and class makes")
    tasks = [(position, number) for position in range(len(configs)) for number in range(count)]
    costs = [config.info.cost for config in configs]
    if bench.keeps_folds:
        tasks.sort(key=lambda task: costs[task[0]])
    else:  # one fold at a time, in a round for the quick models and a round for the slow ones
        tasks.sort(key=lambda task: (costs[task[0]] > SLOW_COST + 1, task[1], -costs[task[0]]))

    collected: list[dict[int, _FoldResult | str]] = [{} for _ in configs]
    items = [(configs[position], number) for position, number in tasks]
    work = dataset.cells * (5 if bench.protocol.tune else 1)
    for done, (index, result) in enumerate(executor(work).run(_run_fold, bench, items), 1):
        checkpoint(done / len(tasks))
        position, number = tasks[index]
        collected[position][number] = result
        if len(collected[position]) == count:
            yield position, _combined([collected[position].pop(n) for n in range(count)], bench.plan)


def _run_fold(bench: Workbench, item: tuple[ModelConfig, int]) -> _FoldResult | str:
    config, number = item
    fold = bench.fold(number)
    X, y = fold.test
    began = perf_counter()
    try:
        trained = fold.fit(config)
        scores = trained.rule.scores(X)
    except InputError as error:
        return str(error)
    except Exception as error:  # one model's failure must not cost the others their results
        logging.getLogger(__name__).debug("%s failed", config.id, exc_info=True)
        return f"It could not be fitted ({type(error).__name__}: {error})."
    seconds = perf_counter() - began
    if not np.isfinite(scores).all():
        return "Its scores overflowed; scale the columns or use milder settings."

    probabilistic = trained.rule.probabilistic
    metrics = measure(y, scores, probabilistic, bench.positive)
    jackknife = _pseudo_values(bench, y, scores, probabilistic, metrics) if len(bench.plan) == 1 else None
    return _FoldResult(
        metrics, scores if number < bench.plan.folds else None, probabilistic, seconds,
        trained.note, trained.sampled_rows, trained.validation, trained.chosen, jackknife,
    )  # fmt: skip


def _pseudo_values(bench: Workbench, y: Ints, scores: Floats, probabilistic: bool, metrics: Floats) -> Floats:
    """A single split has no folds to vary over, so groups of test rows are left out in turn."""
    units = None if bench.plan.units is None else bench.plan.units[bench.plan.test_rows(0)]
    n_folds = assign_folds(y, units, JACKKNIFE_GROUPS, np.random.default_rng(bench.protocol.seed))
    rests = [rest for fold in np.unique(n_folds) if (rest := n_folds != fold).any()]
    partial = np.array([measure(y[rest], scores[:, rest], probabilistic, bench.positive) for rest in rests])
    return metrics + (len(rests) - 1) * (defined_mean(partial) - partial) if rests else metrics[None]


def _combined(results: list[_FoldResult | str], plan: Plan) -> ModelResult:
    if failures := [result for result in results if isinstance(result, str)]:
        return ModelResult(failures[0])
    folds = [result for result in results if not isinstance(result, str)]
    parts = [fold.scores for fold in folds if fold.scores is not None]
    tested = plan.assignments[0][plan.assignments[0] >= 0]
    scores = np.empty((len(parts[0]), len(tested)), np.float64 if len(parts[0]) == 1 else np.float32)
    predicted = np.empty(len(tested), np.int16)
    for number, part in enumerate(parts):
        places = np.flatnonzero(tested == number)
        scores[:, places], predicted[places] = part.clip(-1e38, 1e38), decide(part)
    metrics = np.array([fold.metrics for fold in folds])
    validations = [fold.validation for fold in folds if fold.validation is not None]
    return ModelResult(
        folds=metrics,
        samples=metrics if folds[0].jackknife is None else folds[0].jackknife,
        scores=scores,
        predicted=predicted,
        probabilistic=all(fold.probabilistic for fold in folds),
        seconds=sum(fold.seconds for fold in folds),
        note=next((fold.note for fold in folds if fold.note), ""),
        sampled_rows=next((fold.sampled_rows for fold in folds if fold.sampled_rows), None),
        validation=np.array(validations) if validations else None,
        chosen=tuple(fold.chosen for fold in folds if fold.chosen is not None),
    )
