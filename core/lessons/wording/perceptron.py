"""The words for the perceptron's lessons."""

import numpy as np
import pandas as pd

from ...boundaries.study import Study
from ...text import counted, listed, quoted
from ..perceptron import ORDERS_TRIED, SOFT_MARGIN_C, Kernels, ManyLines, Separability
from ..traces import MIN_EPOCHS
from ..walk import Update, Walk, same_updates
from .pieces import Explanation, formula, percent, term, tex, units, vector

SHOWN_TERMS = 2  # of the sum that gives w
ROWS_PER_COLUMN_SEPARATED = 2  # with fewer, most labellings are separable (Cover, 1965)
SOLVED_DIGITS = 6  # of the SVM's weights
KERNEL_NAMES = {"linear": "linear", "polynomial": "polynomial", "rbf": "RBF"}


def separability(finding: Separability, classes: list[str]) -> str:
    where = (
        f"{quoted(classes[1])} from {quoted(classes[0])} in all {counted(finding.rows, 'row')} and "
        f"{counted(finding.columns, 'encoded column')}"
    )
    if not finding.separable:
        return (
            f"No flat boundary separates {where}, so the perceptron never stops by itself. It can still be "
            "used by keeping its best weights (the pocket) or their average."
        )
    sentence = (
        f"A flat boundary separates {where}, so with all columns the perceptron is sure to stop, and "
        "the weights of logistic regression with no penalty grow without limit."
    )
    if finding.rows < ROWS_PER_COLUMN_SEPARATED * finding.columns:
        sentence += " With so few rows for each column, almost any labels could be separated."
    return sentence


def _ending(walk: Walk) -> str:
    updates = counted(walk.updates, "update")
    if walk.converged:
        return f"stops after {updates}, with no row wrong"
    return f"is still making mistakes when it is stopped, after {updates} in {walk.epochs:,} passes"


def _mistake(walk: Walk, update: Update) -> str:
    label = walk.plane.study.classes[update.y > 0]
    return f"Update {update.step:,}: row {update.line}, of class {quoted(label)}, was wrong"


def _sign(update: Update) -> str:
    return f"({update.y:+d})"


def steps(walk: Walk, update: Update) -> Explanation:
    left = counted(update.errors, "row is", "rows are") if update.errors else "no row is"
    w = update.before[:2]
    b = update.before[2]
    move = rf"{tex(walk.rate)} \cdot {_sign(update)}"
    return Explanation(
        f"{_mistake(walk, update)}. After the correction, {left} wrong. On this picture the perceptron "
        f"{_ending(walk)}.",
        [
            formula(
                f"Row {update.line} is wrong, because ys is not above 0:",
                rf"s &= w \cdot x + b = {tex(update.score)}",
                rf"ys &= {_sign(update)} \cdot {term(update.score)} \le 0",
            ),
            formula(
                "So the weights move towards it:",
                r"w &\leftarrow w + \eta\,y\,x",
                f"&= {vector(w)}",
                rf"&\quad + {move}{vector(update.x)}",
                f"&= {vector(update.after[:2])}",
                rf"b &\leftarrow b + \eta\,y = {tex(b)} + {move} = {tex(update.after[2])}",
            ),
        ],
    )


def dual_steps(primal: Walk, dual: Walk, update: Update) -> Explanation:
    assert update.alpha is not None
    if same_updates(primal, dual):
        both = f"The dual form makes the very same updates as the primal, and {_ending(dual)}."
    else:
        both = (
            f"The primal form {_ending(primal)}. The dual makes {dual.updates:,}, because rounding moves a "
            "score of 0 to the other side."
        )
    train = dual.plane.study.train
    used = np.flatnonzero(update.alpha)
    terms = [
        f"{'+' if train.y[row] else '-'} {tex(update.alpha[row])}{vector(train.X.dense[row], 2)}"
        for row in used[:SHOWN_TERMS]
    ]
    if len(used) > SHOWN_TERMS:
        terms[1:] = [r"+ \ldots"]
    alpha = update.alpha[update.row]
    i = f"{{{update.line}}}"
    return Explanation(
        f"{_mistake(dual, update)}, so its α grows to {alpha:.4g}. {both}",
        [
            formula(
                "The score needs only products of rows, and ys is not above 0:",
                rf"s &= \textstyle\sum_j \alpha_j y_j (x_j \cdot x_{i}) + b = {tex(update.score)}",
            ),
            formula(
                "So that row's α grows:",
                rf"\alpha_{i} &\leftarrow {tex(alpha - dual.rate)} + {tex(dual.rate)} = "
                f"{tex(alpha)}",
                rf"b &\leftarrow {tex(update.before[2])} + {tex(dual.rate)} \cdot {_sign(update)}"
                f" = {tex(update.after[2])}",
            ),
            formula(
                "The primal weights follow:",
                rf"w &= \textstyle\sum_j \alpha_j y_j x_j = {vector(update.after[:2])}",
                f"&= {' '.join(terms).removeprefix('+')}",
            ),
        ],
    )


def variants(table: pd.DataFrame) -> Explanation:
    errors = {model_id: part["training"] for model_id, part in table.groupby("model")}
    plain = errors["perceptron"]
    late = plain.iloc[len(plain) // 2 :]
    pocket = errors["pocket"].iloc[-1]
    averaged = errors["averaged_perceptron"].iloc[-1]
    last = int(table["step"].max())
    if plain.iloc[-1] == 0:
        sentence = (
            f"After {counted(last, 'update')} the perceptron gets no training row wrong, so the pocket has "
            "nothing to add here."
        )
    else:
        sentence = (
            "Correcting one row can make others wrong, so in the second half of its run the perceptron's "
            f"training error still ranges from {late.min():.1%} to {late.max():.1%}. The pocket keeps the "
            f"best weights, with {pocket:.1%}, and averaging gives {averaged:.1%}."
        )
    return Explanation(
        sentence,
        [
            formula(
                "The perceptron uses its latest weights:",
                rf"E_{{in}}(w_{{{last}}}) &= {percent(plain.iloc[-1])}",
            ),
            formula(
                "The pocket keeps the best so far:",
                rf"\textstyle\min_{{t \le {last}}} E_{{in}}(w_t) &= {percent(pocket)}",
            ),
            formula(
                "Averaging uses the mean weights over all T visits to rows:",
                rf"E_{{in}}\big(\tfrac1T \textstyle\sum_t w_t\big) &= {percent(averaged)}",
            ),
        ],
    )


def many_lines(finding: ManyLines, study: Study) -> Explanation:
    w = finding.weights[:2].round(SOLVED_DIGITS)
    b = round(finding.weights[2], SOLVED_DIGITS)
    svm = (
        f"a margin of {finding.margin:.3g} {units(study)}, and "
        f"{counted(len(finding.support), 'support vector')}"
    )
    if finding.separable:
        sentence = (
            f"Over {ORDERS_TRIED} orders of the rows, the perceptron's line typically lies in an empty band "
            f"{finding.typical_band:.3g} wide. The SVM finds the widest band: {svm}."
        )
        problem = r"\min\ &\tfrac12\|w\|^2 \ \text{ with every } ys \ge 1"
    else:
        sentence = (
            f"No line separates this picture, so each perceptron is simply stopped after {MIN_EPOCHS} "
            f"passes. The SVM settles on one line, with {svm}."
        )
        problem = rf"\min\ &\tfrac12\|w\|^2 + {tex(SOFT_MARGIN_C)} \textstyle\sum \max(0, 1 - ys)"
    return Explanation(
        sentence,
        [
            formula("The SVM solves:", problem),
            formula(
                f"Its solution, to within a duality gap of {finding.duality_gap:.0e}, is:",
                f"w &= {vector(w)}",
                f"b &= {tex(b)}",
            ),
            formula(
                "The width of the band between its dashed lines is:",
                rf"\frac{{2}}{{\|w\|}} &= \frac{{2}}{{{tex(2 / finding.margin)}}} = {tex(finding.margin)}",
            ),
        ],
    )


def _accuracies(finding: Kernels) -> str:
    return listed(
        f"{boundary.accuracy:.0%} with the {KERNEL_NAMES[kernel]} kernel"
        for kernel, boundary in finding.boundaries.items()
    )


def kernels(xor: Kernels, yours: Kernels, study: Study) -> Explanation:
    return Explanation(
        f"No line fits XOR: the dual perceptron's training accuracy there is {_accuracies(xor)}. On your "
        f"data its {study.tested_on} accuracy is {_accuracies(yours)}.",
        [
            formula(
                "A kernel replaces the product of two rows:",
                r"s &= \textstyle\sum_j \alpha_j y_j K(x_j, x) + b",
            ),
            formula("The linear kernel is that product:", r"K &= x \cdot z"),
            formula("The polynomial one, on your data:", rf"K &= ({tex(yours.gamma)}\,x \cdot z + 1)^2"),
            formula("The RBF one, on your data:", rf"K &= \exp(-{tex(yours.gamma)}\,\|x - z\|^2)"),
        ],
    )
