"""The words for the lessons on many classes."""

from math import comb

import pandas as pd

from ...boundaries.study import Study
from ...text import listed, quoted
from ..multiclass import CONTESTED, UNCLAIMED, Votes
from .pieces import Explanation, Formula, formula, percent, tex

MASKED = 0.8  # least squares finds under this share of the rows that LDA finds
NAMES = {  # inside a sentence
    "hard": "hard votes",
    "ova": "one-vs-all",
    "ovo": "one-vs-one",
    "softmax": "softmax",
    "perceptron": "the perceptron",
}


def _models(classes: int) -> Formula:
    return formula(
        "In one-vs-one, a model for each pair of classes votes:",
        rf"&\tfrac12 K(K - 1) = {comb(classes, 2)} \text{{ models}}",
    )


def strategies(study: Study, board: pd.DataFrame) -> Explanation:
    accuracy = board["accuracy"]
    best = accuracy.index[accuracy == accuracy.max()].tolist()
    if len(best) == len(board):
        top = f"All five strategies tie, with accuracy {accuracy.max():.1%}"
    elif len(best) > 1:
        top = (
            f"On this split {listed(NAMES[strategy] for strategy in best)} tie, with accuracy "
            f"{accuracy.max():.1%}"
        )
    else:
        lead = round((accuracy.max() - accuracy.drop(best).max()) * len(study.test))
        top = (
            f"On this split the top accuracy is {accuracy.max():.1%}, for {NAMES[best[0]]}, which leads by "
            f"{lead:,} of {len(study.test):,} rows"
        )
    classes = len(study.classes)
    return Explanation(
        f"With hard (yes or no) one-vs-all votes, no class claims {board['unclaimed']['hard']:.1%} of "
        f"{study.tested_on} rows, and several claim {board['contested']['hard']:.1%}. {top}.",
        [
            formula(f"With hard votes, each of {classes} models claims x if:", r"s_k(x) &> 0"),
            formula(
                "Taking the highest score always gives one class:", r"\hat y &= \textstyle\arg\max_k s_k(x)"
            ),
            _models(classes),
            formula(
                "Softmax fits all the scores together:",
                r"P(k \mid x) &= e^{s_k} \big/ \textstyle\sum_j e^{s_j}",
            ),
        ],
    )


def _answer(label: str) -> str:
    return {UNCLAIMED: "no class", CONTESTED: "several classes"}.get(label, quoted(label))


def votes(finding: Votes) -> Explanation:
    by_answer: dict[str, list[str]] = {}
    for strategy, label in finding.answers.items():
        by_answer.setdefault(label, []).append(NAMES[strategy])
    answers = "; ".join(f"{_answer(label)} by {listed(names)}" for label, names in by_answer.items())
    x, y = finding.point
    table = finding.table
    return Explanation(
        f"The point ({x:.3g}, {y:.3g}) is given to {answers}.",
        [
            formula(
                "The number of one-vs-all models that claim it:",
                rf"\#\{{k : s_k > 0\}} &= {int((table['ova'] > 0).sum())}",
                rf"\textstyle\max_k s_k &= {tex(table['ova'].max())}",
            ),
            formula(
                "The most one-vs-one votes that a class wins:",
                rf"&{table['ovo'].max()} \text{{ of }} {len(table) - 1}",
            ),
            formula(
                "Softmax's largest probability:",
                rf"\textstyle\max_k P(k \mid x) &= {tex(table['softmax'].max())}",
            ),
        ],
    )


def sub_problems(problems: pd.DataFrame, classes: int) -> Explanation:
    means = problems.groupby("strategy")[["rows", "smaller_side"]].mean()
    rows = means["rows"]
    sides = means["smaller_side"]
    return Explanation(
        f"One-vs-all solves {classes} problems of {rows['ova']:,.0f} rows, in which the smaller side has "
        f"{sides['ova']:.0%} of the rows on average. One-vs-one solves {comb(classes, 2)} of about "
        f"{rows['ovo']:,.0f} rows, in which it has {sides['ovo']:.0%}.",
        [
            formula("One-vs-all has a model for each class:", rf"K &= {classes} \text{{ models}}"),
            _models(classes),
        ],
    )


def masking(recalls: pd.DataFrame) -> Explanation:
    """`recalls` are those of least squares and LDA."""
    worst = recalls.iloc[int((recalls["least_squares"] - recalls["lda"]).argmin())]
    finds = (
        f"least squares finds {worst['least_squares']:.0%} of {quoted(worst.name)}, and LDA finds "
        f"{worst['lda']:.0%}"
    )
    if worst["least_squares"] < MASKED * worst["lda"]:
        sentence = f"A class is masked, as its score is seldom the highest: {finds}."
    else:
        sentence = f"No class is masked in this data. Even where it compares worst, {finds}."
    return Explanation(
        sentence,
        [
            formula(
                "Least squares fits a 0/1 column for each class:",
                r"w_k &= \arg\min \textstyle\sum_i ([y_i = k] - w \cdot x_i - b)^2",
                r"\hat y &= \textstyle\arg\max_k\ w_k \cdot x + b_k",
            ),
            formula(
                "The share of that class's rows that each model finds:",
                rf"\text{{Least squares}} &: {percent(worst['least_squares'])}",
                rf"\text{{LDA}} &: {percent(worst['lda'])}",
            ),
        ],
    )
