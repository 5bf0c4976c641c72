"""An experiment's result: the one object that feeds the pages, the report and the JSON."""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, replace
from math import isfinite
from statistics import mode
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ..arrays import Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.sources import source_fingerprint, source_name
from ..execution import checkpoint
from ..experiment import EvaluationProtocol, Experiment, ModelConfig, fingerprint
from ..models.registry import BASELINE_ID
from ..notices import by_urgency
from ..wording.settings import model_names as model_names
from .engine import ModelResult, Workbench, run_models
from .metrics import METRICS, POSITION, confusion, default_metric
from .splits import Plan, make_plan
from .summary import DataSummary, Leak, ModelSummary, Summary, leaderboard
from .uncertainty import ErrorModel
from .verdict import Contest

Memo = MutableMapping[str, Any]
BASELINE = ModelConfig(BASELINE_ID)


@dataclass(frozen=True, repr=False)
class Comparison:
    experiment: Experiment
    dataset: Dataset
    plan: Plan
    baseline: ModelResult
    results: dict[str, ModelResult]  # a model that is still running is absent
    leak: Leak | None = None

    @property
    def key(self) -> str:
        return fingerprint(self.dataset.key, self.experiment)

    @property
    def metric(self) -> str:
        return self.experiment.protocol.metric or default_metric(len(self.dataset.classes))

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
        errors, classes = ErrorModel.of(self.plan, self.dataset.y), len(self.dataset.classes)
        return Contest(
            self.results,
            self.experiment.configs,
            self.names,
            self.baseline,
            errors,
            self.metric,
            classes,
            self.plan.held_out,
        )

    @cached_property
    def summary(self) -> Summary:
        dataset, source = self.dataset, self.experiment.data.source
        configs, ranked = self.experiment.configs, self.contest.ranked
        data = DataSummary(
            source_name(source), source_fingerprint(source), dataset.training_rows, dataset.target,
            dict(zip(dataset.classes, dataset.counts.tolist(), strict=True)),
            dataset.classes[self.positive], dataset.columns, dataset.excluded,
        )  # fmt: skip
        return Summary(
            data,
            by_urgency([*dataset.notices, *self.plan.notices]),
            self.metric,
            self.plan.description,
            {
                key: self._model_summary(key)
                for key in [*ranked, *(key for key in configs if key not in ranked)]
            },
            dict(zip(METRICS, map(_defined, self.baseline.means), strict=True)),
            self.contest.verdict(self.leak, self.experiment.protocol.tune),
            self.leak,
        )

    def _model_summary(self, key: str) -> ModelSummary:
        config, result = self.experiment.configs[key], self.results.get(key)
        known = (config.id, self.names[key], config.params)
        if result is None or result.failure:
            return ModelSummary(
                *known,
                "failed" if result else "running",
                result.failure if result else "",
                scores=dict.fromkeys(METRICS),
            )
        intervals = {
            name: self.contest.errors.score(result.samples[:, c], name) for name, c in POSITION.items()
        }
        sample = f"Trained on a sample of {result.sampled_rows:,} rows." if result.sampled_rows else ""
        return ModelSummary(
            *known,
            "ok",
            note=f"{sample} {result.note}".strip(),
            scores=dict(zip(METRICS, map(_defined, result.means), strict=True)),
            intervals={
                name: (_defined(found.low), _defined(found.high)) for name, found in intervals.items()
            },
            fold_scores=list(map(_defined, result.folds[:, POSITION[self.metric]])),
            confusion=confusion(self.y, result.predicted, len(self.dataset.classes)).tolist(),
            seconds=result.seconds,
            sampled_rows=result.sampled_rows,
            tuned={config.info.tuned: list(result.chosen)} if result.chosen else {},
        )

    @property
    def fitted_models(self) -> list[str]:
        """Keys of the models with results, best first, without the baseline."""
        configs, models = self.experiment.configs, self.summary.models
        return [key for key in models if models[key].status == "ok" and configs[key].id != BASELINE.id]

    def contrasting_models(self, count: int) -> list[str]:
        """The model to look at first, and the most flexible of the others."""
        choice = self.summary.verdict.choice
        rising = sorted(self.fitted_models, key=lambda key: (key == choice, self.contest.complexity(key)))
        return rising[::-1][:count]

    def tuned_config(self, key: str) -> ModelConfig:
        """The model with the value that most folds chose for it, if it was tuned."""
        config, chosen = self.experiment.configs[key], self.results[key].chosen
        return ModelConfig(config.id, config.params | {config.info.tuned: mode(chosen)}) if chosen else config

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, best first, indexed by its key."""
        return leaderboard(self.summary)

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self.summary))
        return plain

    def __repr__(self) -> str:
        return f"<Comparison: {self.summary.verdict.text}>"


def _defined(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def run_experiment(
    experiment: Experiment, dataset: Dataset, memo: Memo | None = None, plan: Plan | None = None
) -> Comparison:
    """Compare the models. Those whose results are in `memo` are not fitted again.

    `plan` replaces the experiment's split. A memo must not be shared between such plans.
    """
    protocol, configs = experiment.protocol, experiment.configs
    memo = {} if memo is None else memo
    if plan is None:
        plan = make_plan(dataset, protocol.split, protocol.seed)
    wanted = {"": BASELINE} | configs
    results: dict[str, ModelResult] = {}

    def so_far() -> Comparison:
        return Comparison(
            experiment, dataset, plan, results[""], {k: results[k] for k in configs if k in results}
        )

    for key, result in _results(Workbench(dataset, plan, protocol), wanted, memo):
        results[key] = result
        if "" in results:
            checkpoint(partial=so_far())
    comparison = so_far()
    if not dataset.leaks or not comparison.contest.contenders:
        return comparison

    best, without = comparison.contest.contenders[0], results[""]
    if len(dataset.leaks) < len(dataset.columns):
        bench = Workbench(dataset.without(dataset.leaks), plan, protocol)
        without = dict(_results(bench, {best: configs[best]}, memo))[best]
    score = None if without.failure else _defined(without.means[POSITION[comparison.metric]])
    return replace(comparison, leak=Leak(dataset.leaks, best, comparison.contest.score(best), score))


def _results(
    bench: Workbench, configs: dict[str, ModelConfig], memo: Memo
) -> Iterator[tuple[str, ModelResult]]:
    # The ranking metric changes a fit only through tuning.
    protocol: EvaluationProtocol = (
        bench.protocol if bench.protocol.tune else msgspec.structs.replace(bench.protocol, metric=None)
    )
    sharing: dict[str, list[str]] = {}
    for key, config in configs.items():
        sharing.setdefault(fingerprint(bench.dataset.key, protocol, config), []).append(key)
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
