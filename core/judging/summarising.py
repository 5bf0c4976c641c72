"""From a contest and its findings to the plain data of a `Summary`."""

from dataclasses import dataclass
from math import ceil, isfinite, nan

import numpy as np

from ..arrays import Ints
from ..caching import cached_property
from ..data.dataset import Dataset
from ..data.sources import source_fingerprint, source_name
from ..evaluation.inference.chance import GUESSING
from ..evaluation.inference.contest import Contest
from ..evaluation.inference.flexibility import Drivers, columns_behind_gain
from ..evaluation.inference.uncertainty import intervals
from ..evaluation.inference.verdict import Findings
from ..evaluation.metrics import METRICS, POSITION, class_scores, confusion
from ..evaluation.splits import Plan
from ..evaluation.summary import DataSummary, Leak, ModelSummary, OtherReading, Summary, Tested, Verdict
from ..experiment import Experiment
from ..models.registry import BASELINE_ID
from ..notices import by_urgency
from ..wording import verdict as wording
from ..wording.settings import model_names


def defined(value: float) -> float | None:
    return float(value) if isfinite(value) else None


@dataclass(frozen=True)
class Summariser:
    experiment: Experiment
    dataset: Dataset
    plan: Plan
    contest: Contest
    findings: Findings | None
    tested: Ints
    positive: int
    leak: Leak | None
    other_reading: OtherReading | None

    def summary(self) -> Summary:
        size = self.contest.design.tested.size
        return Summary(
            data=self._data,
            notices=by_urgency([*self.dataset.notices, *self.plan.notices]),
            metric=self.contest.metric,
            split=self.plan.description,
            models=self._models,
            baseline=self._baseline,
            verdict=self._verdict(),
            leak=self.leak,
            other_reading=self.other_reading,
            tested=Tested(size.unit, size.total),
        )

    @cached_property
    def _data(self) -> DataSummary:
        dataset, source = self.dataset, self.experiment.data.source
        types = dataset.features.types
        return DataSummary(
            name=source_name(source),
            fingerprint=source_fingerprint(source),
            rows_used=dataset.training_rows,
            target=dataset.target,
            classes=dict(zip(dataset.classes, dataset.counts.tolist(), strict=True)),
            positive=dataset.classes[self.positive],
            features=dataset.columns,
            excluded=dataset.excluded,
            types={name: types[name] for name in dataset.columns},
        )

    @cached_property
    def _baseline(self) -> dict[str, float | None]:
        return dict(zip(METRICS, map(defined, self.contest.baseline.means), strict=True))

    @cached_property
    def _models(self) -> dict[str, ModelSummary]:
        """Best first, and those with no score last."""
        names = model_names(self.experiment)
        return {key: self._model(key, names[key]) for key in dict.fromkeys([*self.contest.ranked, *names])}

    def _model(self, key: str, name: str) -> ModelSummary:
        config, result = self.contest.configs[key], self.contest.results.get(key)
        if result is None:
            return ModelSummary(config.id, name, config.params, "running", scores=dict.fromkeys(METRICS))
        if result.failure:
            return ModelSummary(
                config.id, name, config.params, "failed", result.failure, scores=dict.fromkeys(METRICS)
            )
        sample = f"Trained on a sample of {result.sampled_rows:,} rows." if result.sampled_rows else ""
        return ModelSummary(
            config.id,
            name,
            config.params,
            "ok",
            note=f"{sample} {result.note}".strip(),
            scores=dict(zip(METRICS, map(defined, result.means), strict=True)),
            intervals=self._intervals(key),
            fold_scores=list(map(defined, result.folds[:, POSITION[self.contest.metric]])),
            confusion=confusion(self._y, result.predicted, len(self.dataset.classes)).tolist(),
            seconds=result.seconds,
            sampled_rows=result.sampled_rows,
            tuned={config.info.tuned: list(result.chosen)} if result.chosen else {},
        )

    def _intervals(self, key: str) -> dict[str, tuple[float | None, float | None]]:
        if self.contest.configs[key].id == BASELINE_ID:
            return dict.fromkeys(METRICS, (None, None))
        estimates = intervals(self.contest.design, self.contest.evidence[key])
        return {metric: (defined(e.low), defined(e.high)) for metric, e in estimates.items()}

    @cached_property
    def _y(self) -> Ints:
        return self.dataset.y[self.tested]

    def _verdict(self) -> Verdict:
        findings = self.findings
        if running := len(self.contest.configs) - len(self.contest.results):
            advice = wording.provisional(running)
            return Verdict(
                False, findings.best if findings else None, [], None, advice, advice, provisional=True
            )
        if findings is None:
            two_classes = self._baseline["roc_auc"] is not None
            advice = wording.no_contender(self.contest.metric, self.contest.design.tested.size, two_classes)
            return Verdict(False, None, [], None, advice, advice)
        facts = self._facts(findings)
        advice, *details = wording.verdict_sentences(findings, facts)
        fallback = BASELINE_ID if self.plan.held_out else None
        return Verdict(
            beats_baseline=findings.recommended is not None,
            best=findings.best,
            tied=findings.tied,
            recommended=findings.recommended or fallback,
            text=" ".join([advice, *details]),
            advice=advice,
            details=details,
            few_rows=facts.size.scarce,
            as_good=findings.as_good,
            gain_through=facts.drivers.columns,
            needed=findings.rival.needed if findings.rival else findings.needed,
        )

    def _facts(self, findings: Findings) -> wording.Facts:
        contest = self.contest
        families = {key: contest.configs[key].info.family for key in contest.contenders}
        return wording.Facts(
            data=self._data,
            metric=contest.metric,
            models=self._models,
            chance=GUESSING if contest.metric == "roc_auc" else self._baseline[contest.metric],
            size=contest.design.tested.size,
            held_out=self.plan.held_out,
            has_signal=max(contest.signal.values()) > 1,
            flexible_passed_over=families[findings.choice] == "textbook"
            and "challenger" in families.values(),
            probabilistic=contest.results[findings.choice].probabilistic,
            top_tenth=self._top_tenth(findings.choice) if len(self.dataset.classes) == 2 else nan,
            drivers=self._drivers(findings),
            leak=self.leak,
            leak_claim=self.dataset.leak_claim,
            other_reading=self.other_reading,
        )

    def _top_tenth(self, key: str) -> float:
        """The share of the positives in the tenth of rows ranked highest. Ties share the last places."""
        result = self.contest.results[key]
        scores = class_scores(result.scores, result.probabilistic)[self.positive]
        positive = self._y == self.positive
        count = ceil(len(scores) / 10)
        cut = np.partition(scores, -count)[-count]
        above = scores > cut
        found = positive[above].sum() + positive[scores == cut].mean() * (count - above.sum())
        return float(found / max(positive.sum(), 1))

    def _drivers(self, findings: Findings) -> Drivers:
        contest, gain = self.contest, findings.gain
        if gain is None or gain.lead.low <= 0:
            return Drivers()
        # The columns are found from probabilities, which the plainer model may not give.
        stand_ins = [gain.plainer, *filter(contest.is_linear, contest.contenders)]
        plain = next((contest.results[key] for key in stand_ins if contest.results[key].probabilistic), None)
        flexible = contest.results[findings.choice]
        if plain is None or not flexible.probabilistic:
            return Drivers()
        return columns_behind_gain(self.dataset.features, self.tested, self._y, flexible.scores, plain.scores)
