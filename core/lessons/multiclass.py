"""Five ways to handle many classes, side by side."""

from dataclasses import dataclass
from itertools import combinations
from time import perf_counter

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..boundaries.plane import Plane
from ..boundaries.study import Study
from ..execution import run_all
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.multiclass import OneVsAll, OneVsOne
from ..models.rules import Rule, decide, probabilities

UNCLAIMED, CONTESTED = "(unclaimed)", "(contested)"
HARD, SOFT, PAIRS = "One-vs-all, hard votes", "One-vs-all, most confident", "One-vs-one"
SOFTMAX, PERCEPTRON = "Softmax", "Multiclass perceptron"


@dataclass(frozen=True)
class Strategies:
    key: str
    rules: dict[str, Rule]
    seconds: dict[str, float]

    def choices(self, X: Matrix) -> dict[str, Ints]:
        """Each strategy's class. Hard votes give K if no class claims a row, and K + 1 if several do."""
        wrapped = self.rules[SOFT]
        assert isinstance(wrapped, OneVsAll)
        claims = wrapped.opinions(X) > 0
        count = claims.sum(axis=0)
        hard = np.where(count == 1, claims.argmax(axis=0), len(claims) + (count > 1))
        return {HARD: hard} | {name: decide(rule.scores(X)) for name, rule in self.rules.items()}


def fit_strategies(study: Study, base: ModelConfig) -> Strategies:
    configs = {
        SOFT: ModelConfig(base.id, base.params | {"multiclass": "ova"}),
        PAIRS: ModelConfig(base.id, base.params | {"multiclass": "ovo"}),
        SOFTMAX: ModelConfig("logistic"),
        PERCEPTRON: ModelConfig("perceptron"),
    }
    rules, seconds = zip(*run_all(_timed, study, list(configs.values()), 0), strict=True)
    return Strategies(
        f"{study.key} {base}",
        dict(zip(configs, rules, strict=True)),
        dict(zip(configs, seconds, strict=True)),
    )


def _timed(study: Study, config: ModelConfig) -> tuple[Rule, float]:
    began = perf_counter()
    rule = config.build(study.seed).learn(study.train).rule
    return rule, perf_counter() - began


def sub_problems(study: Study) -> pd.DataFrame:
    """Every two-class problem, with its rows and the share of its smaller side."""
    counts, names = study.train.counts, study.classes
    problems = [
        ("One-vs-all", f"{name} against the rest", own, counts.sum() - own)
        for name, own in zip(names, counts, strict=True)
    ]
    problems += [
        (PAIRS, f"{names[a]} against {names[b]}", counts[a], counts[b])
        for a, b in combinations(range(len(names)), 2)
    ]
    rows = [(strategy, name, a + b, min(a, b) / (a + b)) for strategy, name, a, b in problems]
    return pd.DataFrame(rows, columns=["Strategy", "Problem", "Rows", "Smaller side"])


def scoreboard(study: Study, strategies: Strategies) -> pd.DataFrame:
    classes, balance = len(study.classes), sub_problems(study).groupby("Strategy")["Smaller side"].mean()
    rows = []
    for name, chosen in strategies.choices(study.test.X).items():
        family = "One-vs-all" if name in (HARD, SOFT) else name
        models = {"One-vs-all": classes, PAIRS: classes * (classes - 1) // 2}.get(family, 1)
        rows.append({
            "Strategy": name,
            "Accuracy": (chosen == study.test.y).mean(),
            "Unclaimed": (chosen == classes).mean(),
            "Contested": (chosen == classes + 1).mean(),
            "Models": models,
            "Smaller side": balance.get(family, np.nan),
            "Seconds": strategies.seconds[SOFT if name == HARD else name],
        })  # fmt: skip
    return pd.DataFrame(rows)


def sentence(study: Study, board: pd.DataFrame) -> str:
    hard, best = board.iloc[0], board.sort_values("Accuracy", ascending=False, kind="stable").iloc[0]
    return (
        f"With {len(study.classes)} classes, hard one-vs-all votes leave {hard['Unclaimed']:.1%} of "
        f"{study.tested_on} rows unclaimed and {hard['Contested']:.1%} contested. Top on this split: "
        f"{best['Strategy']}, with accuracy {best['Accuracy']:.1%}."
    )


def maps(plane: Plane, strategies: Strategies) -> dict[str, pd.DataFrame]:
    labels = [*plane.study.classes, UNCLAIMED, CONTESTED]
    return {name: plane.regions(chosen, labels) for name, chosen in strategies.choices(plane.grid).items()}


def votes(plane: Plane, strategies: Strategies, shown: Floats) -> tuple[pd.DataFrame, dict[str, str]]:
    """What every sub-model says about one point of the plane, and each strategy's answer."""
    point = Matrix.of(((shown - plane.centre) / plane.unit)[None])
    wrapped, pairs = strategies.rules[SOFT], strategies.rules[PAIRS]
    assert isinstance(wrapped, OneVsAll)
    assert isinstance(pairs, OneVsOne)
    opinions, (won, summed) = wrapped.opinions(point)[:, 0], pairs.tally(point)
    table = pd.DataFrame({
        "Class": plane.study.classes,
        "Claims it": opinions > 0,
        "One-vs-all score": opinions,
        "One-vs-one votes": won[:, 0].astype(int),
        "Summed score": summed[:, 0],
        "Softmax probability": probabilities(strategies.rules[SOFTMAX].scores(point))[:, 0],
        "Perceptron score": strategies.rules[PERCEPTRON].scores(point)[:, 0],
    })  # fmt: skip
    labels = [*plane.study.classes, UNCLAIMED, CONTESTED]
    return table, {name: labels[chosen[0]] for name, chosen in strategies.choices(point).items()}


def recalls(study: Study, configs: dict[str, ModelConfig]) -> pd.DataFrame:
    """The share of each class's training rows that each model finds. A masked class is near 0."""
    train, found = study.train, {}
    for name, config in configs.items():
        right = decide(_timed(study, config)[0].scores(train.X)) == train.y
        found[name] = np.bincount(train.y, right) / train.counts
    return pd.DataFrame(found, index=pd.Index(study.classes, name="Class"))
