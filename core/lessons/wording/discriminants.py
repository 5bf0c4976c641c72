"""The words for the lessons on LDA, QDA and logistic regression."""

from collections.abc import Mapping
from itertools import batched

import numpy as np
import pandas as pd
from scipy.special import logit

from ...evaluation.metrics import in_a_sentence
from ...text import counted, listed, quoted
from ..assumptions import ENOUGH_ROWS, HEAVY_TAILS, MANY_CATEGORIES, UNEQUAL, Assumptions, Outcome
from ..flexibility import overtaking_rows
from ..gaussians import Belief, OneColumn
from ..scenarios import Simulation
from .pieces import Explanation, Formula, added, formula, in_sentence, name_of, percent, term, tex, vector

TERMS = ("x_1^2", "x_1 x_2", "x_2^2", "x_1", "x_2", "")
DISCRIMINANTS = {
    "lda": r"x^\top \Sigma^{-1} \mu_k - \tfrac12 \mu_k^\top \Sigma^{-1} \mu_k + \ln \pi_k",
    "qda": r"-\tfrac12 \|x - \mu_k\|^2_{\Sigma_k} - \tfrac12 \ln|\Sigma_k| + \ln \pi_k",
}
CLEARLY_APART = 2  # standard errors


def _expectation(checks: Assumptions) -> str:
    if checks.expected is None:
        if checks.tiny_class:
            return (
                "The checks cannot tell which will do best, as one class has only "
                f"{counted(checks.smallest_class, 'row')}."
            )
        against = "QDA has too few rows to learn that" if checks.bell_shaped else "they are not bell-shaped"
        return f"The checks cannot tell which will do best: the classes spread differently, but {against}."
    if checks.many_categories:
        reason = "many columns are categories, and it does not assume bell-shaped classes"
    elif not checks.bell_shaped:
        reason = "the columns are skewed or long-tailed, and it does not assume a bell shape"
    elif checks.spreads_differ:
        reason = "the classes spread differently, and there are enough rows to learn each spread"
    else:
        reason = "the classes have short tails and no clear difference in spread"
    return f"Expect {in_sentence(checks.expected)} to do best of the three: {reason}."


def _measurement(expected: str | None, outcome: Outcome) -> str:
    metric = in_a_sentence(outcome.metric)
    shown = {key: f"{score:.3f}" for key, score in outcome.scores.items()}
    top = shown[outcome.best]
    level = [key for key in shown if shown[key] == top]
    if len(level) == len(shown):
        return f"When measured, all three are level, with {metric} {top}."
    if len(level) > 1:
        leaders = f"{listed(map(in_sentence, level))} are level on top, with {metric} {top}"
    else:
        leaders = f"{in_sentence(outcome.best)} is on top, with {metric} {top}"
    if expected is None:
        return f"When measured, {leaders}."
    if expected in level:
        doubt = "" if outcome.surely_behind else ", though the gaps could be chance"
        return f"The measured result agrees: {leaders}{doubt}."
    if expected in outcome.surely_behind:
        return f"The measured result disagrees: {leaders} against {shown[expected]}."
    return f"When measured, {leaders} against {shown[expected]}, a gap that could be chance."


def prediction(checks: Assumptions, outcome: Outcome | None) -> str:
    """What to expect and, given the three models' scores, whether that is what happened."""
    if outcome is None:
        return _expectation(checks)
    return f"{_expectation(checks)} {_measurement(checks.expected, outcome)}"


def discriminants(beliefs: Mapping[str, Belief]) -> list[Formula]:
    """Each model's rule for class k, and the log-odds s that it fitted to the picture."""
    formulas = []
    for model_id, belief in beliefs.items():
        if belief.log_odds is None:
            continue
        pairs = zip(belief.log_odds, TERMS, strict=True)
        terms = [added([multiple], [symbol]) for multiple, symbol in pairs if multiple]
        per_line = 2 if any("10^" in written for written in terms) else 3  # powers of ten take more room
        parts = map(" ".join, batched(terms, per_line, strict=False))
        fitted = r" \\ &\quad ".join(parts).removeprefix("+") or "0"
        lines = [rf"\delta_k &= {DISCRIMINANTS[model_id]}"] if model_id in DISCRIMINANTS else []
        formulas.append(formula(name_of(model_id), *lines, f"s &= {fitted}"))
    return formulas


def roc_areas(areas: Mapping[str, float]) -> list[Formula]:
    lines = [rf"\text{{{name_of(model_id)}}} &: {area:.3f}" for model_id, area in areas.items()]
    return [
        formula(
            "The area is the chance that a positive row outscores a negative one:",
            r"\text{AUC} &= P\big(s(x_+) > s(x_-)\big)",
        ),
        formula("Here it is:", *lines),
    ]


def parameters(checks: Assumptions) -> list[Formula]:
    d = tex(checks.columns, 6)
    return [
        formula(
            "LDA shares one covariance among all classes:",
            r"\Sigma &= \tfrac{1}{n - K} \textstyle\sum_k \sum_{i \in k} (x_i - \mu_k)(x_i - \mu_k)^\top",
        ),
        formula(
            "QDA keeps one for each class:",
            r"\Sigma_k &= \tfrac{1}{n_k - 1} \textstyle\sum_{i \in k} (x_i - \mu_k)(x_i - \mu_k)^\top",
        ),
        formula(
            f"So from the {checks.smallest_class:,} rows of the smallest class, QDA estimates:",
            rf"&\tfrac12 d(d + 3) = \tfrac12 \cdot {d} \cdot {tex(checks.columns + 3, 6)}"
            rf" = {tex(checks.class_parameters, 6)} \text{{ numbers}}",
        ),
    ]


def checks_table(checks: Assumptions) -> pd.DataFrame:
    """In Markdown, and in only two columns, so that it fits a phone."""
    rows = [
        (
            "Equal covariances",
            f"{checks.spread_gap:.2f}",
            "they differ" if checks.spreads_differ else "no clear difference",
            "How far each class's spread is from the shared one, minus what shuffled labels would give. "
            f"A value above {UNEQUAL} matters.",
        ),
        (
            "Normality",
            f"{checks.tails:.2f}; {checks.category_share:.0%} categories",
            "near enough" if checks.bell_shaped else "not bell-shaped",
            "How skewed or long-tailed the worst quarter of the columns are within a class (skewness or half "
            f"the excess kurtosis, minus chance). A value above {HEAVY_TAILS} matters, and so does having "
            f"categories in over {MANY_CATEGORIES:.0%} of the columns.",
        ),
        (
            "Rows per parameter",
            f"{checks.rows_per_parameter:,.2f}",
            "enough for QDA" if checks.enough_rows else "too few for QDA",
            "How many rows the smallest class has for each number that QDA estimates for it. More than "
            f"{ENOUGH_ROWS:g} is enough.",
        ),
        (
            "Separation",
            f"{checks.training_error:.1%}",
            "the classes overlap" if checks.training_error else "fully separated",
            "Logistic regression's training error. If it is 0, only the penalty keeps the weights finite.",
        ),
    ]
    findings = [(f"**{check}:** {finding} ({size})", meaning) for check, size, finding, meaning in rows]
    return pd.DataFrame(findings, columns=["Finding", "What the number measures"])


def one_column(finding: OneColumn, column: str, classes: list[str]) -> Explanation:
    first, second = finding.means
    if np.isnan(finding.cut):
        return Explanation(
            f"Both classes have the same mean of {quoted(column)}, so LDA has no boundary on it."
        )
    middle = (first + second) / 2
    odds = float(logit(finding.threshold) - logit(finding.prior))
    return Explanation(
        f"LDA answers {quoted(classes[1])} where {quoted(column)} is "
        f"{'above' if second > first else 'below'} {finding.cut:.4g}. With equal priors and a threshold of "
        f"0.5 the boundary would be {middle:.4g}, midway between the two means.",
        [
            formula(
                "With threshold t and prior π, the boundary is:",
                r"x &= \tfrac{\mu_0 + \mu_1}{2} + \tfrac{\sigma^2}{\mu_1 - \mu_0} \ln\tfrac{t(1 - \pi)}{(1 "
                r"- t)\pi}",
                rf"&= {tex(middle, 4)} + \tfrac{{{tex(finding.variance)}}}{{{tex(second - first)}}}"
                rf" \cdot {term(odds)}",
                f"&= {tex(finding.cut, 4)}",
            )
        ],
    )


def paired_weights(table: pd.DataFrame) -> Explanation:
    agreeing = int((np.sign(table["x"]) == np.sign(table["y"])).sum())
    largest = table.iloc[0]
    return Explanation(
        "LDA and logistic regression both make the log-odds a weighted sum, but estimate the weights "
        f"differently. Here {agreeing} of {len(table)} weights have the same sign. Logistic regression's "
        f"largest is {largest['y']:.3g}, for {quoted(largest['name'])}, where LDA has {largest['x']:.3g}.",
        [
            formula("Both have:", r"\ln\tfrac{P(+ \mid x)}{P(- \mid x)} &= w \cdot x + b"),
            formula(
                "LDA takes w from the means and the covariance:",
                rf"w &= \Sigma^{{-1}}(\mu_1 - \mu_0) = {vector(table['x'].to_numpy())}",
            ),
            formula(
                "Logistic regression minimises its loss L:",
                rf"w &= \arg\min L = {vector(table['y'].to_numpy())}",
            ),
        ],
    )


def overtaking(curves: pd.DataFrame, side: str) -> str:
    rows = overtaking_rows(curves, "qda", "lda")
    largest = curves["rows"].max()
    last = curves[curves["rows"] == largest].set_index("model")["held-out"]
    errors = f"QDA gets {last['qda']:.1%} of {side} rows wrong and LDA {last['lda']:.1%}"
    if rows is None:
        return f"QDA is still not ahead of LDA with {largest:,} training rows, where {errors}."
    if rows == largest:
        return f"QDA overtakes LDA only with all {largest:,} training rows, where {errors}."
    if rows == curves["rows"].min():
        return f"QDA is ahead of LDA at every size that was tried. With {largest:,} training rows, {errors}."
    return f"QDA stays ahead of LDA from about {rows:,} training rows. With {largest:,}, {errors}."


def scenario(claim: str, simulation: Simulation) -> Explanation:
    errors = simulation.errors
    means = errors.mean().sort_values()
    best, *_, worst = map(str, means.index)
    behind = errors.sub(errors[best], axis=0)
    close = [key for key in means.index[1:] if behind[key].mean() <= CLEARLY_APART * behind[key].sem()]
    level = f", level with {listed(map(in_sentence, close))}" if close else ""
    sentence = (
        f"{claim} Over {len(errors)} simulated tables, {in_sentence(best)} has the lowest mean error, "
        f"{means[best]:.1%}{level}."
    )
    if worst not in close:
        sentence += f" {name_of(worst)} has the highest, {means[worst]:.1%}."
    return Explanation(
        sentence.strip(),
        [
            formula(
                "No model can beat the Bayes error:",
                r"E^* &= \mathbb{E}\big[1 - \max_k P(k \mid x)\big]",
                f"&= {percent(simulation.bayes)}",
            ),
            formula(
                "It follows from each class's true density p:", r"P(k \mid x) &\propto \pi_k\,p(x \mid k)"
            ),
        ],
    )
