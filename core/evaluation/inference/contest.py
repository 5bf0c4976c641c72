"""The models that have a result, against one another and against the baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isnan

from ...caching import cached_property
from ...execution import local_threads
from ...experiment import ModelConfig
from ...models.registry import BASELINE_ID, MODELS
from ..metrics import METRICS, POSITION
from ..model_result import ModelResult
from . import chance
from .evidence import Design, Evidence
from .uncertainty import Difference, Estimate, difference

ONE_SIDED = 0.5  # as a number of comparisons


@dataclass(frozen=True)
class Contest:
    results: Mapping[str, ModelResult]
    configs: Mapping[str, ModelConfig]
    baseline: ModelResult
    design: Design
    metric: str
    linear_weights: int  # that a linear model fits, at most
    _differences: dict[tuple[str, str], Difference] = field(default_factory=dict)

    def score(self, key: str) -> float:
        return float(self.results[key].means[POSITION[self.metric]])

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        def of(design: Design, key: str) -> Evidence:
            return design.evidence(self.results[key], self.configs[key].info.erratic)

        keys = [key for key, result in self.results.items() if not result.failure]
        found = local_threads(self.baseline.scores.size).run(of, self.design, keys)
        return {keys[position]: evidence for position, evidence in sorted(found)}

    @cached_property
    def ranked(self) -> list[str]:
        """Best first; of equals, the simplest."""
        sign = METRICS[self.metric].sign
        fitted = [key for key, result in self.results.items() if not result.failure]
        scored = [key for key in fitted if not isnan(self.score(key))]
        return sorted(scored, key=lambda key: (-sign * self.score(key), self.complexity(key)))

    @cached_property
    def contenders(self) -> list[str]:
        return [key for key in self.ranked if self.configs[key].id != BASELINE_ID]

    def is_linear(self, key: str) -> bool:
        config = self.configs[key]
        curved = config.params.get("degree", 1) > 1 or config.params.get("kernel", "linear") != "linear"
        return config.info.boundary == "flat" and not curved

    def complexity(self, key: str) -> tuple[int, bool, int]:
        """The registry's order. Curving a linear model moves it past those that stay flat."""
        config = self.configs[key]
        place = list(MODELS).index(config.id) if config.id in MODELS else len(MODELS)
        curved = config.info.boundary == "flat" and not self.is_linear(key)
        if curved:
            place = max(place for place, info in enumerate(MODELS.values()) if info.boundary == "quadratic")
        return place, curved, len(config.params)

    def difference(self, first: str, second: str) -> Difference:
        """How much better the first model is, on the ranking metric."""
        if (first, second) not in self._differences:
            paired = difference(self.design, self.evidence[first], self.evidence[second], self.metric)
            self._differences[first, second] = paired
            self._differences[second, first] = Difference(-paired.mean, paired.error, paired.degrees)
        return self._differences[first, second]

    def lead(self, first: str, second: str, comparisons: float = 1) -> Estimate:
        """The difference, in an interval that holds for all `comparisons` at once."""
        return self.difference(first, second).interval(max(comparisons, ONE_SIDED))

    @cached_property
    def tied(self) -> list[str]:
        """The models that the top one is not shown to beat.

        Any model could have come out on top, so the test allows for every pair of those still standing. It
        steps down as Holm's method does: each beaten model leaves fewer pairs.
        """
        best, *standing = self.contenders
        while standing:
            pairs = len(standing) * (len(standing) + 1) / 2
            leads = {key: self.lead(best, key, pairs) for key in standing}
            beaten = [lead for lead in leads.values() if lead.low > 0]
            if not beaten:
                break
            # Being erratic does not rescue a model that is further back than a beaten one could be.
            furthest = min(lead.high for lead in beaten)
            standing = [key for key, lead in leads.items() if lead.low <= 0 and lead.mean <= furthest]
        return standing

    @cached_property
    def signal(self) -> dict[str, float]:
        """Each contender's lead over guessing, as a multiple of what noise could give it."""
        needed = dict.fromkeys(self.contenders, chance.threshold(self.design, max(len(self.contenders), 1)))
        if linear := [key for key in self.contenders if self.is_linear(key)]:
            needed[min(linear, key=self.complexity)] = chance.linear_threshold(
                self.design, self.linear_weights
            )
        return {
            key: chance.lead_over_guessing(self.design, self.evidence[key]) / needed[key] for key in needed
        }

    @cached_property
    def winners(self) -> list[str]:
        """The contenders that beat the baseline: they find a signal, and it shows in the ranking metric."""
        informed = [key for key in self.contenders if self.signal[key] > 1]
        if self.metric == "roc_auc" or METRICS[self.metric].gameable:
            return informed
        baseline = self.design.evidence(self.baseline, erratic=False)
        leads = {key: difference(self.design, self.evidence[key], baseline, self.metric) for key in informed}
        return [key for key, lead in leads.items() if lead.interval(ONE_SIDED).low > 0]
