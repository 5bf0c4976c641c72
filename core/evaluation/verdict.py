"""What the scores really support, in two or three sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..experiment import ModelConfig
from ..models.registry import MODELS
from ..text import counted, listed, quoted
from .engine import ModelResult
from .metrics import METRICS, POSITION, default_metric, in_a_sentence
from .summary import FEW_ROWS as FEW_ROWS
from .summary import Leak, Verdict
from .uncertainty import ErrorModel, Estimate

FLEXIBLE = ("boosting", "rbf_svm")


@dataclass(frozen=True)
class Contest:
    """The models that have a result, against one another and against the baseline."""

    results: Mapping[str, ModelResult]
    configs: Mapping[str, ModelConfig]
    names: Mapping[str, str]
    baseline: ModelResult
    errors: ErrorModel
    metric: str
    classes: int
    held_out: bool

    def score(self, key: str) -> float:
        return float(self.results[key].means[POSITION[self.metric]])

    @property
    def ranked(self) -> list[str]:
        """Best first; of equals, the simplest."""
        keys = [
            key
            for key, result in self.results.items()
            if not result.failure and not np.isnan(self.score(key))
        ]
        return sorted(
            keys, key=lambda key: (-METRICS[self.metric].sign * self.score(key), self.complexity(key))
        )

    @property
    def contenders(self) -> list[str]:
        return [key for key in self.ranked if self.configs[key].id != "baseline"]

    def complexity(self, key: str) -> tuple[int, int]:
        config = self.configs[key]
        rank = list(MODELS).index("qda" if config.params.get("degree", 1) > 1 else config.id)
        return rank, len(config.params)

    def lead(self, first: str, second: str, comparisons: float) -> Estimate:
        samples = (self.results[key].samples[:, POSITION[self.metric]] for key in (first, second))
        return self.errors.lead(next(samples), next(samples), self.metric, max(comparisons, 1))

    def tied_with(self, best: str, others: list[str]) -> list[str]:
        """One-sided tests by Holm's method: each beaten model leaves fewer comparisons to allow for."""
        leads = {key: self.lead(best, key, len(others) / 2) for key in others}
        behind = [lead.high for lead in leads.values() if lead.low > 0]
        if not behind:
            return others
        # Being erratic does not rescue a model that is further back than a beaten one could be.
        return self.tied_with(
            best, [k for k, lead in leads.items() if not (lead.low > 0 or lead.mean > min(behind))]
        )

    def beats_baseline(self, key: str) -> bool:
        metric = default_metric(self.classes) if METRICS[self.metric].gameable else self.metric
        own, chance = (result.samples[:, POSITION[metric]] for result in (self.results[key], self.baseline))
        return self.held_out and self.errors.beats_chance(own, chance, metric, len(self.contenders))

    def verdict(self, leak: Leak | None, tuned: bool) -> Verdict:
        contenders, metric = self.contenders, in_a_sentence(self.metric)
        if not contenders:
            return Verdict(False, None, [], None, f"No model besides the baseline has a {metric} to compare.")
        best, *others = contenders
        tied = self.tied_with(best, others)
        winners = [key for key in (best, *tied) if self.beats_baseline(key)] or [
            key for key in others if self.beats_baseline(key)
        ][:1]
        sentences = [_leak_sentence(leak, self.names[leak.model], metric)] if leak else []
        chance = self.baseline.means[POSITION[self.metric]]
        against = "" if np.isnan(chance) else f" against the baseline's {chance:.3f}"
        top = f"{self.names[best]}, with {metric} {self.score(best):.3f}{against}"
        if not self.held_out:
            sentences.append(
                f"These are training scores, led by {top}. Test on other rows to learn which model is best."
            )
            return Verdict(False, best, tied, None, " ".join(sentences))
        if not winners:
            sentences += [
                f"No model can be told from the baseline, which ignores the columns: the top row is {top}, "
                f"and on {counted(self.errors.rows, 'tested row')} that may be luck.",
                "None is recommended; more rows or more telling columns could change that.",
            ]
            return Verdict(False, best, tied, "baseline", " ".join(sentences))

        simplest = min(winners, key=self.complexity)
        predict = "seem to predict" if self.errors.rows < FEW_ROWS else "do predict"
        sentences.append(f"The columns {predict} the class, and the top model is {top}.")
        use = self.names[simplest]
        if tied:
            rivals = listed((self.names[key] for key in sorted(tied, key=self.complexity)), 4)
            why = (
                "of them all"
                if simplest == min([best, *tied], key=self.complexity)
                else "that beats the baseline"
            )
            sentences.append(f"{rivals} cannot be told from it; use {use}, the simplest {why}.")
        else:
            sentences.append(f"It is ahead of every other model, so use {use}." if others else f"Use {use}.")
        if not leak:
            sentences.append(self._what_would_change(best, simplest, tied, tuned))
        return Verdict(True, best, tied, simplest, " ".join(sentences))

    def _what_would_change(self, best: str, simplest: str, tied: list[str], tuned: bool) -> str:
        if self.errors.rows < FEW_ROWS:
            return f"With only {counted(self.errors.rows, 'tested row')}, a handful more could overturn this."
        if simplest != best:
            lead = self.lead(best, simplest, 1)
            return (
                f"More rows could still show {self.names[best]} to be better, by up to about {lead.high:.3f}."
            )
        untried = [] if tuned else ["tuning"]
        if not any(config.id in FLEXIBLE for config in self.configs.values()):
            untried.append("a more flexible model such as gradient boosting")
        causes = [*["more rows"] * bool(tied), *untried] or ["other columns"]
        return f"{listed(causes).replace(' and ', ' or ').capitalize()} could change the answer."


def _leak_sentence(leak: Leak, model: str, metric: str) -> str:
    scores = [
        "not available" if score is None else f"{score:.3f}"
        for score in (leak.score_with, leak.score_without)
    ]
    return (
        f"Check {listed(map(quoted, leak.columns))} first, which all but gives the label away: "
        f"{model} has {metric} {scores[0]} with it and {scores[1]} without."
    )
