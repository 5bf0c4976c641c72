"""An experiment's result: the one object that feeds the pages, the report and the JSON."""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, replace
from statistics import mode
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..evaluation.engine import Workbench, run_models
from ..evaluation.inference.contest import Contest
from ..evaluation.inference.evidence import Design
from ..evaluation.inference.verdict import Findings, judge
from ..evaluation.metrics import DEFAULT_METRIC, METRICS, POSITION
from ..evaluation.model_result import ModelResult
from ..evaluation.splits import Plan, make_plan
from ..evaluation.summary import Leak, OtherReading, Summary, leaderboard
from ..execution import checkpoint
from ..experiment import Experiment, ModelConfig, fingerprint
from ..models.registry import BASELINE_ID
from ..wording.settings import model_names
from .summarising import Summariser, defined

Memo = MutableMapping[str, Any]
BASELINE = ModelConfig(BASELINE_ID)
BASELINE_KEY = ""  # no model in the line-up can have it


@dataclass(frozen=True, repr=False)
class Comparison:
    experiment: Experiment
    dataset: Dataset
    plan: Plan
    baseline: ModelResult
    results: dict[str, ModelResult]  # a model that is still running is absent
    leak: Leak | None = None
    other_reading: OtherReading | None = None

    @property
    def key(self) -> str:
        return fingerprint(self.dataset.key, self.experiment)

    @property
    def metric(self) -> str:
        return self.experiment.protocol.metric or DEFAULT_METRIC

    @property
    def positive(self) -> int:
        return self.dataset.class_number(self.experiment.protocol.positive)

    @cached_property
    def tested(self) -> Ints:
        """The rows that have a held-out prediction."""
        return np.flatnonzero(self.plan.assignments[0] >= 0)

    @cached_property
    def y(self) -> Ints:
        return self.dataset.y[self.tested]

    @cached_property
    def names(self) -> dict[str, str]:
        return model_names(self.experiment)

    @cached_property
    def contest(self) -> Contest:
        classes = len(self.dataset.classes)
        pooled = len(self.baseline.folds) < len(self.plan)
        design = Design(self.plan, self.dataset.y, classes, self.positive, pooled, self.dataset.test_rows > 0)
        weights = max(self.dataset.features.encoded_width, 1) * (classes - 1)
        return Contest(self.results, self.experiment.configs, self.baseline, design, self.metric, weights)

    @cached_property
    def findings(self) -> Findings | None:
        return judge(self.contest, self.plan.held_out)

    @cached_property
    def summary(self) -> Summary:
        return Summariser(
            self.experiment,
            self.dataset,
            self.plan,
            self.contest,
            self.findings,
            self.tested,
            self.positive,
            self.leak,
            self.other_reading,
        ).summary()

    @property
    def fitted_models(self) -> list[str]:
        """Keys of the models with results, best first, without the baseline."""
        models = self.summary.models
        return [key for key, model in models.items() if model.status == "ok" and model.id != BASELINE_ID]

    def contrasting_models(self, count: int) -> list[str]:
        """The model to look at first, and the most flexible of the others."""
        choice = self.summary.verdict.choice
        rising = sorted(self.fitted_models, key=lambda key: (key == choice, self.contest.complexity(key)))
        return rising[::-1][:count]

    def tuned_config(self, key: str) -> ModelConfig:
        """The model with the value that most folds chose for it, if it was tuned."""
        config = self.experiment.configs[key]
        if chosen := self.results[key].chosen:
            return msgspec.structs.replace(config, params=config.params | {config.info.tuned: mode(chosen)})
        return config

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, best first, indexed by its key."""
        return leaderboard(self.summary)

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self.summary))
        return plain

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary.verdict.text}>"


def run_experiment(
    experiment: Experiment, dataset: Dataset, memo: Memo | None = None, plan: Plan | None = None
) -> Comparison:
    """Compare the models, on `plan` if one is given. Results that are in `memo` are not computed again."""
    protocol, configs = experiment.protocol, experiment.configs
    memo = {} if memo is None else memo
    if plan is None:
        plan = make_plan(dataset, protocol.split, protocol.seed)
    results: dict[str, ModelResult] = {}

    def so_far() -> Comparison:
        finished = {key: results[key] for key in configs if key in results}
        return Comparison(experiment, dataset, plan, results[BASELINE_KEY], finished)

    for key, result in _results(Workbench(dataset, plan, protocol), {BASELINE_KEY: BASELINE} | configs, memo):
        results[key] = result
        if BASELINE_KEY in results:
            checkpoint(partial=so_far())
    comparison = so_far()
    if not (dataset.leaks or plan.other_reading) or comparison.findings is None:
        return comparison
    key = comparison.findings.choice
    return replace(
        comparison, leak=_leak(comparison, key, memo), other_reading=_other_reading(comparison, key, memo)
    )


def _leak(comparison: Comparison, key: str, memo: Memo) -> Leak | None:
    dataset = comparison.dataset
    if not dataset.leaks:
        return None
    if len(dataset.leaks) < len(dataset.columns):
        without = _score_again(comparison, key, dataset.without(dataset.leaks), comparison.plan, memo)
    else:
        without = defined(comparison.baseline.means[POSITION[comparison.metric]])
    return Leak(dataset.leaks, key, comparison.contest.score(key), without)


def _other_reading(comparison: Comparison, choice: str, memo: Memo) -> OtherReading | None:
    """Knowing a subject helps flexible models most, so the most flexible textbook one is tried too."""
    plan, contest = comparison.plan.other_reading, comparison.contest
    if plan is None:
        return None
    textbook = [key for key in contest.contenders if contest.configs[key].info.family == "textbook"]
    readings = [
        OtherReading(key, score)
        for key in (choice, max(textbook, key=contest.complexity, default=choice))
        if (score := _score_again(comparison, key, comparison.dataset, plan, memo)) is not None
    ]
    return max(readings, key=lambda reading: METRICS[comparison.metric].sign * reading.score, default=None)


def _score_again(comparison: Comparison, key: str, dataset: Dataset, plan: Plan, memo: Memo) -> float | None:
    experiment = comparison.experiment
    bench = Workbench(dataset, plan, experiment.protocol)
    result = dict(_results(bench, {key: experiment.configs[key]}, memo))[key]
    return None if result.failure else defined(result.means[POSITION[comparison.metric]])


def _results(
    bench: Workbench, configs: dict[str, ModelConfig], memo: Memo
) -> Iterator[tuple[str, ModelResult]]:
    """Each model's result as it comes. Keys with the same settings share one fit."""
    protocol = bench.protocol
    if not protocol.tune:  # the ranking metric changes a fit only through tuning
        protocol = msgspec.structs.replace(protocol, metric=None)
    sharing: dict[str, list[str]] = {}
    for key, config in configs.items():
        sharing.setdefault(fingerprint(bench.dataset.key, bench.plan.key, protocol, config), []).append(key)
    missing = []
    for memo_key, keys in sharing.items():
        if (known := memo.get(memo_key)) is None:
            missing.append(memo_key)
        else:
            yield from ((key, known) for key in keys)
    if missing:
        for position, result in run_models(bench, [configs[sharing[memo_key][0]] for memo_key in missing]):
            memo[missing[position]] = result
            yield from ((key, result) for key in sharing[missing[position]])
