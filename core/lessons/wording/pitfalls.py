"""The words for the lessons on scores that mislead."""

from math import sqrt

import pandas as pd

from ...diagnostics.thresholds import Counts
from ...text import counted
from ..flexibility import ErrorCurve
from ..pitfalls import PATIENTS, SEEDS_TRIED, FakedScore, Splits
from .pieces import Explanation, formula, in_sentence, percent, tex

ROUNDING = 1e-12  # means over folds that differ by less are equal


def overfitting(curve: ErrorCurve, k: int) -> Explanation:
    errors = curve.errors
    training = errors["training"][k]
    held_out = errors["held-out"][k]
    best = int(min(curve.best, key=lambda value: abs(value - k)))
    better = f"With k = {best} the held-out error is only {curve.lowest:.1%}"
    if held_out - curve.lowest <= curve.noise:
        diagnosis = "No other k does clearly better on held-out rows."
    elif k < best:
        diagnosis = f"It overfits, by learning the noise in its training rows. {better}."
    else:
        diagnosis = f"It underfits, being too smooth to follow the classes. {better}."
    return Explanation(
        f"With k = {k}, KNN gets {training:.1%} of its training rows wrong and {held_out:.1%} of held-out "
        f"rows. {diagnosis}",
        [
            formula(
                "The error on new rows is the training error plus a gap:",
                r"E_{out} &= E_{in} + (E_{out} - E_{in})",
                f"{percent(held_out)} &= {percent(training)} {'-' if held_out < training else '+'} "
                f"{percent(abs(held_out - training))}",
            )
        ],
    )


def rare_class(counts: Counts) -> Explanation:
    rows = tex(counts.rows)
    return Explanation(
        f"With {1 - counts.negative_share:.0%} positive rows, always answering “no” has accuracy "
        f"{counts.negative_share:.1%} and finds none of them. Logistic regression has accuracy "
        f"{counts.accuracy:.1%}, and finds {counts.found:,} of the {counts.positives:,} positive rows.",
        [
            formula(
                "Accuracy is mostly about the common class:",
                rf"\frac{{TP + TN}}{{n}} &= \frac{{{tex(counts.found, 6)} + "
                f"{tex(counts.cleared, 6)}}}{{{rows}}} = {percent(counts.accuracy)}",
            ),
            formula(
                "Recall is only about the rare one:",
                rf"\frac{{TP}}{{TP + FN}} &= \frac{{{tex(counts.found, 6)}}}{{{tex(counts.positives, 6)}}}"
                f" = {percent(counts.sensitivity)}",
            ),
        ],
    )


def repeated_subjects(finding: FakedScore, visits: int) -> Explanation:
    careless = finding.careless["knn"]
    careful = finding.careful["knn"]
    sentence = f"The labels of these {PATIENTS} patients are random, so the true ROC AUC is 0.5."
    if visits == 1:
        sentence += (
            f" With one visit each, no patient is on both sides of a split, and KNN scores {careless:.2f}."
        )
    else:
        sentence += (
            f" With {counted(visits, 'visit')} each and shuffled folds, KNN scores {careless:.2f} by "
            f"recognising patients. Tested on new patients only, it scores {careful:.2f}."
        )
    return Explanation(
        sentence,
        [
            formula(
                f"With {finding.folds} shuffled folds, the chance that a tested row's patient is in "
                "training too is about:",
                rf"1 - \big(\tfrac1{{{finding.folds}}}\big)^{{{visits} - 1}} &= "
                f"{percent(1 - finding.folds ** (1 - visits))}",
            )
        ],
    )


def leaked_column(finding: FakedScore, refunded: float) -> Explanation:
    careless = finding.careless["logistic"]
    careful = finding.careful["logistic"]
    return Explanation(
        f"A refund is paid to {refunded:.0%} of the customers who left, but only afterwards. With that "
        f"column, logistic regression has ROC AUC {careless:.2f}. Without it, as in real use, it has "
        f"{careful:.2f}.",
        [
            formula(
                "The share r of leavers with a refund is ranked perfectly, and the rest as before:",
                r"\text{AUC} &\approx r + (1 - r)\,\text{AUC}_0",
                rf"&= {tex(refunded)} + {tex(1 - refunded)} \cdot {careful:.2f}"
                f" = {refunded + (1 - refunded) * careful:.2f}",
            )
        ],
    )


def _span(accuracies: pd.Series) -> str:
    return f"{accuracies.min():.1%} to {accuracies.max():.1%}"


def splits(finding: Splits) -> Explanation:
    single = finding.accuracies["holdout"]
    folds = finding.accuracies["folds"]
    first, second = single.columns
    lead = single[first] - single[second]
    mean = float(single[first].mean())
    spread = sqrt(mean * (1 - mean) / finding.tested_rows)
    return Explanation(
        f"Over {SEEDS_TRIED} seeds, one split gives {in_sentence(first)} accuracies from "
        f"{_span(single[first])}. It beats {in_sentence(second)} on {(lead > ROUNDING).sum()} of them and "
        f"loses on {(lead < -ROUNDING).sum()}. Cross-validation tests every row, and gives "
        f"{_span(folds[first])}.",
        [
            formula(
                "The standard error of an accuracy p on n tested rows is:",
                rf"\sqrt{{\frac{{p(1 - p)}}{{n}}}} &= \sqrt{{\frac{{{tex(mean)} \cdot {tex(1 - mean)}}}"
                rf"{{{tex(finding.tested_rows, 6)}}}}} = {percent(spread)}",
            ),
            formula(
                f"With all {finding.rows:,} rows tested, it is about:",
                f"&{percent(sqrt(mean * (1 - mean) / finding.rows))}",
            ),
        ],
    )
