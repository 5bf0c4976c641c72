"""Five ways to handle many classes, side by side."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from time import perf_counter

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..boundaries.plane import Plane
from ..boundaries.study import Study
from ..execution import run_all
from ..experiment import ModelConfig, fingerprint
from ..matrix import Matrix
from ..models.parts.multiclass import OneVsAll, OneVsOne
from ..models.rules import Rule, decide, probabilities

UNCLAIMED = "(unclaimed)"
CONTESTED = "(contested)"
STRATEGIES = {
    "hard": "One-vs-all, hard votes",
    "ova": "One-vs-all, most sure",
    "ovo": "One-vs-one",
    "softmax": "Softmax",
    "perceptron": "Multiclass perceptron",
}


@dataclass(frozen=True)
class Strategies:
    key: str
    rules: dict[str, Rule]  # hard votes use the models of `ova`
    seconds: dict[str, float]

    @property
    def one_vs_all(self) -> OneVsAll:
        rule = self.rules["ova"]
        assert isinstance(rule, OneVsAll)
        return rule

    @property
    def one_vs_one(self) -> OneVsOne:
        rule = self.rules["ovo"]
        assert isinstance(rule, OneVsOne)
        return rule

    def choices(self, X: Matrix) -> dict[str, Ints]:
        """Each strategy's class. Hard votes give K if no class claims a row, and K + 1 if several do."""
        claims = self.one_vs_all.opinions(X) > 0
        count = claims.sum(axis=0)
        hard = np.where(count == 1, claims.argmax(axis=0), len(claims) + (count > 1))
        return {"hard": hard} | {strategy: decide(rule.scores(X)) for strategy, rule in self.rules.items()}


def fit_strategies(study: Study, base: ModelConfig) -> Strategies:
    configs = {
        "ova": ModelConfig(base.id, base.params | {"multiclass": "ova"}),
        "ovo": ModelConfig(base.id, base.params | {"multiclass": "ovo"}),
        "softmax": ModelConfig("logistic"),
        "perceptron": ModelConfig("perceptron"),
    }
    rules, seconds = zip(*run_all(_timed, study, list(configs.values()), 0), strict=True)
    return Strategies(
        fingerprint(study.key, base),
        dict(zip(configs, rules, strict=True)),
        dict(zip(configs, seconds, strict=True)),
    )


def _timed(study: Study, config: ModelConfig) -> tuple[Rule, float]:
    began = perf_counter()
    rule = study.fit(config)
    return rule, perf_counter() - began


def sub_problems(study: Study) -> pd.DataFrame:
    """Every two-class problem: strategy, problem, rows, and the share of its smaller side."""
    counts = dict(zip(study.classes, study.train.counts.tolist(), strict=True))
    problems = [("ova", f"{a} against the rest", counts[a], len(study.train) - counts[a]) for a in counts]
    problems += [("ovo", f"{a} against {b}", counts[a], counts[b]) for a, b in combinations(counts, 2)]
    rows = [(strategy, name, a + b, min(a, b) / (a + b)) for strategy, name, a, b in problems]
    return pd.DataFrame(rows, columns=["strategy", "problem", "rows", "smaller_side"])


def scoreboard(study: Study, strategies: Strategies) -> pd.DataFrame:
    """Indexed by strategy: accuracy, unclaimed, contested, models and seconds."""
    classes = len(study.classes)
    models = {"ova": classes, "ovo": comb(classes, 2)}
    rows = {}
    for strategy, chosen in strategies.choices(study.test.X).items():
        fitted_as = "ova" if strategy == "hard" else strategy
        rows[strategy] = {
            "accuracy": (chosen == study.test.y).mean(),
            "unclaimed": (chosen == classes).mean(),
            "contested": (chosen == classes + 1).mean(),
            "models": models.get(fitted_as, 1),
            "seconds": strategies.seconds[fitted_as],
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _labels(plane: Plane) -> list[str]:
    return [*plane.study.classes, UNCLAIMED, CONTESTED]


def maps(plane: Plane, strategies: Strategies) -> dict[str, pd.DataFrame]:
    choices = strategies.choices(plane.grid)
    return {strategy: plane.regions(chosen, _labels(plane)) for strategy, chosen in choices.items()}


@dataclass(frozen=True)
class Votes:
    point: Floats  # in the axes' units
    table: pd.DataFrame  # indexed by class: ova, ovo, ovo_sum, softmax and perceptron
    answers: dict[str, str]  # by strategy


def votes(plane: Plane, strategies: Strategies, shown: Floats) -> Votes:
    """What every sub-model says about one point of the plane, and each strategy's answer."""
    point = Matrix.of(((shown - plane.centre) / plane.unit)[None])
    won, summed = strategies.one_vs_one.tally(point)
    by_class = {
        "ova": strategies.one_vs_all.opinions(point)[:, 0],
        "ovo": won[:, 0].astype(int),
        "ovo_sum": summed[:, 0],
        "softmax": probabilities(strategies.rules["softmax"].scores(point))[:, 0],
        "perceptron": strategies.rules["perceptron"].scores(point)[:, 0],
    }
    answers = {strategy: _labels(plane)[chosen[0]] for strategy, chosen in strategies.choices(point).items()}
    return Votes(shown, pd.DataFrame(by_class, index=plane.study.classes), answers)


def recalls(study: Study, configs: list[ModelConfig]) -> pd.DataFrame:
    """The share of each class's training rows that each model finds. A masked class is near 0."""
    train = study.train
    shares = {}
    for config in configs:
        right = decide(study.fit(config).scores(train.X)) == train.y
        shares[config.id] = np.bincount(train.y, right) / train.counts
    return pd.DataFrame(shares, index=study.classes)
