"""The words for the lessons on training."""

from collections.abc import Mapping

from ...models.logistic import Logistic
from ...models.rules import polynomial_terms
from ...text import counted, listed
from ...theory.losses import LOSSES
from ..flexibility import ErrorCurve, PenaltyPath
from ..landscape import Landscape
from ..races import RATE_STEPS, STEP_LENGTH, Lap, Race
from ..training import Progress
from .pieces import Explanation, Formula, formula, percent, tex, vector

MAX_LISTED = 3
BEHAVIOURS = {
    "converges": "reaches the optimum",
    "descends": "descends steadily",
    "crawls": "crawls",
    "bounces": "bounces up and down",
    "diverges": "diverges",
}
# With more than two classes: the loss of one row, and its gradient in the weights of class k.
MULTICLASS = {
    "cross_entropy": (r"-\ln p_y", r"(p_k - [k = y])\,x"),
    "perceptron": (r"\max_k s_k - s_y", r"([k = \hat y] - [k = y])\,x"),
}


def _loss(name: str, progress: Progress) -> Formula:
    loss = LOSSES[progress.loss]
    value = progress.last["loss"]["training"] - progress.penalty
    of_row, slope = MULTICLASS[progress.loss] if progress.classes > 2 else (loss.formula, loss.gradient)
    lines = [rf"L &= \overline{{{of_row}}} = {tex(value)}", rf"\nabla L &= \overline{{{slope}}}"]
    if progress.gradient is not None:
        lines[1] += f" = {vector(progress.gradient.round(3), 2)}"
    penalty = f", before a penalty of {progress.penalty:.2g}" if progress.penalty else ""
    return formula(f"{name}: {loss.name.lower()}{penalty}", *lines)


def one_model(name: str, progress: Progress) -> Explanation:
    last = progress.last
    errors = listed(f"{error:.1%} of {side} rows" for side, error in last["error"].items())
    sentence = f"{name} gets {errors} wrong after {counted(int(last['step'].max()), 'update')}."
    if progress.still_correcting:
        sentence += " It has no optimum to settle on, and was still correcting mistakes."
    return Explanation(f"{sentence} {progress.note}".strip(), [_loss(name, progress)])


def all_models(by_name: Mapping[str, Progress], side: str) -> Explanation:
    """Each loss has one formula, with the numbers of the first model that minimises it."""
    errors = {name: progress.last["error"][side] for name, progress in by_name.items()}
    updates = [int(progress.last["step"].max()) for progress in by_name.values()]
    lowest = min(errors.values())
    best = [name for name, error in errors.items() if error == lowest]
    if len(best) == len(errors):
        ending = f"all end with {lowest:.1%} of {side} rows wrong"
    else:
        ending = f"end with {side} errors from {lowest:.1%} ({listed(best)}) to {max(errors.values()):.1%}"
    formulas: dict[str, Formula] = {}
    for name, progress in by_name.items():
        formulas.setdefault(progress.loss, _loss(name, progress))
    return Explanation(
        f"These {len(by_name)} models learn step by step. They take {min(updates):,} to {max(updates):,} "
        f"updates, and {ending}.",
        list(formulas.values()),
    )


def label(lap: Lap) -> str:
    """A curve is named by what it does."""
    return f"{lap.runner.name} {BEHAVIOURS[lap.behaviour]}"


def _outcome(lap: Lap, optimum: float) -> str:
    if lap.behaviour in ("converges", "diverges"):
        return f"{label(lap)}."
    return f"{label(lap)}, and its loss ends {lap.loss - optimum:.2g} above the optimum."


def _outcomes(race: Race) -> str:
    return " ".join(_outcome(lap, race.optimum) for lap in race.laps)


def optimisers(race: Race, rate: float) -> Explanation:
    return Explanation(
        _outcomes(race),
        [
            formula(
                "Gradient descent uses every row:", rf"w &\leftarrow w - {tex(race.safe_rate)}\,\nabla L"
            ),
            formula(
                "Stochastic gradient descent (SGD) uses one row, or a few:",
                rf"w &\leftarrow w - {tex(rate)}\,\nabla L_i",
                rf"\nabla L_i &= {LOSSES['cross_entropy'].gradient}",
            ),
            formula("Newton's method uses the curvature too:", r"w &\leftarrow w - H^{-1}\nabla L"),
        ],
    )


def rates(race: Race, contest: str) -> Explanation:
    formulas = [
        formula(f"Each of the {RATE_STEPS} steps is:", r"w &\leftarrow w - \eta\,\nabla L(w)"),
        formula(
            "If c is the loss's largest curvature, no step goes uphill at this safe rate:",
            rf"\eta &= \frac1c = \frac{{1}}{{{tex(1 / race.safe_rate)}}} = {tex(race.safe_rate)}",
        ),
    ]
    if contest == "length":
        step = rf"w &\leftarrow w - {tex(STEP_LENGTH)}\,\nabla L / \|\nabla L\|"
        formulas.append(formula("A step of fixed length cannot slow down:", step))
    if contest == "start":
        formulas.append(
            formula(
                "Least squares gives starting weights in one step:", r"w_0 &= (X^\top X + I)^{-1} X^\top y"
            )
        )
    return Explanation(_outcomes(race), formulas)


def landscape(finding: Landscape) -> Explanation:
    w, b = finding.optimum
    return Explanation(
        f"Cross-entropy is a single bowl, so every optimiser heads for the same point, w = {w:.3g} and b = "
        f"{b:.3g}. The squared error of the probability goes flat far from that point, so descent can "
        "stall there.",
        [
            formula(
                "At that point, cross-entropy with its penalty is:",
                rf"&\overline{{\ln(1 + e^{{-ys}})}} + \tfrac{{{tex(Logistic.l2)}}}{{2n}} w^2"
                f" = {tex(finding.entropy.at_optimum)}",
            ),
            formula(
                "The squared loss there is:",
                rf"&\overline{{\sigma(-ys)^2}} = {tex(finding.squared.at_optimum)}",
            ),
            formula(
                "Its gradient vanishes for rows that are very wrong:",
                r"&-2\,\sigma(-ys)^2\,\sigma(ys)\,yx",
            ),
        ],
    )


def lowest_error(curve: ErrorCurve, setting: str) -> str:
    best = curve.best
    if len(best) == len(curve.errors):
        return f"The {curve.tested_on} error is {curve.lowest:.1%} with every {setting} that was tried."
    highest = curve.errors[curve.tested_on].max()
    if highest - curve.lowest <= curve.noise:
        return (
            f"The {curve.tested_on} error stays between {curve.lowest:.1%} and {highest:.1%} whatever the "
            f"{setting}, a difference that could be chance."
        )
    lowest = f"The {curve.tested_on} error is lowest, at {curve.lowest:.1%}"
    if len(best) > MAX_LISTED:
        return f"{lowest}, for {len(best)} values of the {setting} between {best[0]:.3g} and {best[-1]:.3g}."
    return f"{lowest}, when the {setting} is {listed((f'{value:.3g}' for value in best), joiner='or')}."


def penalty(path: PenaltyPath, kind: str) -> Explanation:
    strength = path.curve.best[-1]
    size = r"\lambda\,\|w\|_1" if kind == "l1" else r"\tfrac{\lambda}{2}\,\|w\|^2"
    return Explanation(
        "A larger penalty pulls the weights towards 0. "
        f"{lowest_error(path.curve, f'{kind.upper()} penalty')}",
        [
            formula("Logistic regression minimises:", rf"&\textstyle\sum_i -\ln P(y_i \mid x_i) + {size}"),
            formula(
                "The largest penalty with the lowest error is:",
                rf"\lambda &= {tex(strength)}",
                rf"E &= {percent(path.curve.lowest)}",
            ),
        ],
    )


def degree(curve: ErrorCurve, l2: float) -> Explanation:
    best = int(curve.best[0])
    training = curve.errors["training"]
    return Explanation(
        f"From degree 1 to {int(training.index[-1])}, the training error goes from {training.iloc[0]:.1%} to "
        f"{training.iloc[-1]:.1%}. {lowest_error(curve, 'degree')}",
        [
            formula(
                "The score is a polynomial of degree p:",
                r"s &= \textstyle\sum_{i + j \le p} w_{ij}\,x_1^i x_2^j",
            ),
            formula(
                f"With degree {best}, its number of weights is:",
                rf"\tbinom{{{best} + 2}}{{2}} &= {polynomial_terms(2, best) + 1}",
            ),
            formula("The penalty is:", rf"&\tfrac12 \cdot {tex(l2)}\,\|w\|^2"),
        ],
    )
