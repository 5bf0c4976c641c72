"""Which of LDA, QDA and logistic regression the training rows favour, judged by effect sizes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..boundaries.study import Study, error_rate
from ..evaluation.comparison import Comparison
from ..evaluation.metrics import in_a_sentence
from ..experiment import ModelConfig
from ..models.discriminant import Gaussians
from ..models.logistic import Logistic

# Where each effect starts to matter.
UNEQUAL, NOT_NORMAL, ENOUGH_ROWS = 0.15, 1.0, 2.0


@dataclass(frozen=True)
class Assumptions:
    table: pd.DataFrame
    expected: str  # a model id
    reason: str


def check_assumptions(study: Study) -> Assumptions:
    train, classes = study.train, Gaussians(study.train)
    d = max(train.X.width if train.wide else len(classes.columns), 1)
    # The root mean square by which whitened class covariances differ from the pooled one, less chance's part.
    whiten = np.linalg.inv(np.linalg.cholesky(classes.pooled))
    excess = 0.0
    for k, count in enumerate(train.counts):
        own = whiten @ classes.covariance(k) @ whiten.T
        chance = (len(own) + 1) * (1 - count / len(train)) / max(count - 1, 1)
        excess += count / len(train) * (((own - np.eye(len(own))) ** 2).sum() / max(len(own), 1) - chance)
    unequal = 0.0 if train.wide else float(np.sqrt(max(excess, 0)))

    numbers = pd.DataFrame(train.X.dense[:, :500])
    standard = (numbers - numbers.groupby(train.y).transform("mean")) / numbers.groupby(train.y).transform(
        "std"
    )
    shape = pd.DataFrame([(standard**3).mean(), (standard**4).mean().sub(3) / 2]).abs().max().dropna()
    luck = 2 * np.sqrt(6 / len(train))
    not_normal = max(float(np.mean(shape)) - luck, 0) if len(shape) else 0.0
    categorical = 1 - train.X.dense.shape[1] / train.X.stored
    rows_per_parameter = float(train.counts.min() / (d * (d + 3) / 2))
    training_error = error_rate(Logistic().learn(train).rule, train)

    differ, bell, enough = (
        unequal > UNEQUAL,
        not_normal < NOT_NORMAL and categorical < 0.3,
        rows_per_parameter > ENOUGH_ROWS,
    )
    table = pd.DataFrame(
        [
            ("Equal covariances", f"{unequal:.2f}", "differ" if differ else "no clear difference",
             f"How far each class's spread is from the pooled one, beyond chance; above {UNEQUAL} matters."),
            ("Normality", f"{not_normal:.2f}; {categorical:.0%} categories",
             "near enough" if bell else "not bell-shaped",
             f"Skew or half the excess kurtosis in classes, beyond chance; above {NOT_NORMAL:g} matters."),
            ("Rows per parameter", f"{rows_per_parameter:,.2f}",
             "enough for QDA" if enough else "too few for QDA",
             f"Rows of the smallest class for each number that QDA estimates for it; {ENOUGH_ROWS:g} is "
             "enough."),
            ("Separation", f"{training_error:.1%}", "overlap" if training_error else "fully separated",
             "Logistic regression's training error. At 0, only its penalty keeps its weights finite."),
        ],
        columns=["Check", "Effect size", "Finding", "What it measures"],
    )  # fmt: skip
    if differ and enough and categorical < 0.3:
        return Assumptions(
            table, "qda", "the classes spread differently, and there are enough rows to learn how"
        )
    if not bell:
        return Assumptions(
            table, "logistic", "the columns are far from bell-shaped, which it does not assume"
        )
    spreads = "too few rows to learn a spread for each" if differ or not enough else "much the same spread"
    return Assumptions(table, "lda", f"the classes are roughly bell-shaped, with {spreads}")


def agreement(assumptions: Assumptions, comparison: Comparison | None) -> str:
    """What to expect and, given a comparison of the three, whether that is what happened."""
    expected = assumptions.expected
    text = f"Expect {ModelConfig(expected).info.name} to do best of the three: {assumptions.reason}."
    if comparison is None or expected not in comparison.contest.ranked:
        return text
    contest, names = comparison.contest, comparison.names
    best = contest.ranked[0]
    scores = f"{in_a_sentence(comparison.metric)} {contest.score(best):.3f}"
    if best == expected:
        return f"{text} The measured result agrees: it is on top, with {scores}."
    scores += f" against {contest.score(expected):.3f}"
    if contest.lead(best, expected, 2).low > 0:
        return f"{text} The measured result disagrees: {names[best]} is clearly ahead, with {scores}."
    return (
        f"{text} The measured result neither confirms nor refutes that: {names[best]} is on top ({scores}), "
        "but within the noise."
    )
