"""The words for the lessons on error bounds."""

from math import log

from ...text import counted
from ...theory.bounds import VC_FORMS, log_growth, rows_needed, vc_bound
from ...theory.dimension import Capacity
from ...theory.losses import LOSSES, surrogate
from ..bounds import Chain, Dimensions, Guarantee, held_out_rows_needed
from ..mistakes import Mistakes
from .pieces import Explanation, Formula, formula, tex
from .training import lowest_error

TYPESET_LOSSES = ("scaled_cross_entropy", "hinge", "squared", "perceptron")
COIN_TOSS = 0.5
DEPENDENT = "These rows are not independent. Every bound assumes that they are, so none is assured here."


def losses(name: str, measured: Guarantee) -> Explanation:
    sentence = f"{name} gets {measured.training_error:.1%} of its training rows wrong."
    if own := surrogate(measured.loss):
        sentence += (
            f" It minimises the {LOSSES[own].name.lower()}, which is never below the 0/1 error, so the "
            f"mean loss of {measured.mean_loss(own):.3f} is an upper bound on that share."
        )
    else:
        bounding = [key for key in TYPESET_LOSSES if LOSSES[key].bounds_error]
        lowest = min(bounding, key=measured.mean_loss)
        sentence += (
            " It minimises none of the losses that stay above the 0/1 error. The lowest of them is the "
            f"{LOSSES[lowest].name.lower()}, whose mean of {measured.mean_loss(lowest):.3f} is an upper "
            "bound on that share."
        )
    formulas = [
        formula(
            f"{LOSSES[key].name}, with a mean of {measured.mean_loss(key):.3f}:",
            rf"\ell &= {LOSSES[key].formula}",
            rf"\nabla \ell &= {LOSSES[key].gradient}",
        )
        for key in TYPESET_LOSSES
    ]
    return Explanation(sentence, formulas)


def no_dimension(capacity: Capacity) -> str:
    if capacity.boundary is None:
        return "The VC bound cannot be worked out, because this model's VC dimension is not known."
    return (
        "The VC bound does not apply, because this model grows with the data and has no useful VC dimension."
    )


def _dimension(capacity: Capacity) -> Formula:
    d = tex(capacity.columns, 6)
    if capacity.boundary == "flat":
        return formula("The VC dimension of a flat boundary is:", rf"d_{{vc}} &= d + 1 = {d} + 1")
    return formula(
        "The VC dimension of a quadratic boundary is at most:", rf"d_{{vc}} &= \tfrac12 ({d} + 1)({d} + 2)"
    )


def _vc_terms(n: int, dvc: int, delta: float) -> list[str]:
    return [
        r"\varepsilon &= \sqrt{\tfrac8n \big(\ln\tfrac4\delta + \ln m(2n)\big)}",
        rf"&= \sqrt{{\tfrac{{8}}{{{tex(n)}}} ({tex(log(4 / delta))} + {tex(log_growth(2 * n, dvc))})}}"
        f" = {tex(vc_bound(n, dvc, delta))}",
    ]


def _worth(bound: float) -> str:
    if bound >= 1:
        return "which says nothing, as no error can exceed 100%"
    return "which is no better than tossing a coin" if bound >= COIN_TOSS else "which is true but loose"


def chain(name: str, measured: Guarantee, links: Chain) -> Explanation:
    sentence = f"{name} gets {links.training_error:.1%} of its training rows wrong"
    formulas = []
    if links.held_out_error is not None and links.exact_bound is not None:
        sentence += f" and {links.held_out_error:.1%} of held-out rows"
        if measured.independent:
            sentence += (
                f", so with {100 - 100 * links.delta:g}% confidence its error on new rows is at most "
                f"{links.exact_bound:.1%}"
            )
        formulas.append(
            formula(
                f"Hoeffding's gap above the held-out error, for {counted(links.models, 'model')}:",
                r"\varepsilon &= \sqrt{\tfrac{\ln(M/\delta)}{2n}} = "
                rf"\sqrt{{\tfrac{{{tex(log(links.models / links.delta))}}}{{2 \cdot "
                f"{tex(measured.held_out_rows)}}}}} = {tex(links.hoeffding_gap)}",
            )
        )
    dvc = measured.capacity.dvc
    if dvc is None or links.vc_gap is None:
        ending = no_dimension(measured.capacity)
    else:
        bound = links.training_error + links.vc_gap
        ending = f"From training rows alone, the VC bound promises at most {bound:.0%}, {_worth(bound)}."
        caption = "The VC gap above the training error, where m counts possible labellings:"
        formulas = [
            _dimension(measured.capacity),
            formula(caption, *_vc_terms(measured.rows, dvc, links.delta)),
            *formulas,
        ]
    return Explanation(f"{sentence}. {ending if measured.independent else DEPENDENT}", formulas)


def vc_forms(n: int, dvc: int, delta: float) -> list[Formula]:
    """The three other forms, term by term."""
    rows = tex(n)
    growth = log_growth(n, dvc)
    worked = {
        "variant": (
            r"\sqrt{\tfrac{16}{n} \big(\ln\tfrac{2}{\sqrt\delta} + \ln m(n)\big)}",
            rf"\sqrt{{\tfrac{{16}}{{{rows}}} ({tex(log(2 / delta**0.5))} + {tex(growth)})}}",
        ),
        "rademacher": (
            r"\sqrt{\tfrac2n \ln(2n\,m(n))} + \sqrt{\tfrac2n \ln\tfrac1\delta} + \tfrac1n",
            f"{tex((2 * (log(2 * n) + growth) / n) ** 0.5)} + {tex((2 / n * log(1 / delta)) ** 0.5)} + "
            f"{tex(1 / n, 2)}",
        ),
        "parrondo": (
            r"\tfrac1n + \sqrt{\tfrac{1}{n^2} + \tfrac1n \big(\ln\tfrac6\delta + \ln m(2n)\big)}",
            rf"\tfrac{{1}}{{{rows}}} + \sqrt{{\tfrac{{1}}{{{rows}^2}} + "
            rf"\tfrac{{{tex(log(6 / delta))} + {tex(log_growth(2 * n, dvc))}}}{{{rows}}}}}",
        ),
    }
    return [
        formula(
            VC_FORMS[form],
            rf"\varepsilon &= {symbols}",
            f"&= {numbers} = {tex(vc_bound(n, dvc, delta, form))}",
        )
        for form, (symbols, numbers) in worked.items()
    ]


def sample_size(measured: Guarantee, epsilon: float, delta: float, models: int) -> Explanation:
    held_out = held_out_rows_needed(epsilon, delta, models)
    hoeffding = formula(
        "Hoeffding's bound needs this many held-out rows:",
        rf"n &= \tfrac{{\ln(M/\delta)}}{{2\varepsilon^2}}"
        rf" = \tfrac{{{tex(log(models / delta))}}}{{2 \cdot {tex(epsilon)}^2}} = {tex(held_out, 6)}",
    )
    dvc = measured.capacity.dvc
    goal = f"To guarantee an error on new rows at most {epsilon:g} above the measured one"
    if dvc is None:
        sentence = f"{goal} takes {held_out:,} held-out rows."
        return Explanation(f"{sentence} {no_dimension(measured.capacity)}", [hoeffding])
    return Explanation(
        f"{goal}, the VC bound needs {rows_needed(epsilon, dvc, delta):,} training rows, and there are "
        f"{measured.rows:,}. Testing on {held_out:,} held-out rows gives the same guarantee.",
        [formula("The VC gap with the rows at hand:", *_vc_terms(measured.rows, dvc, delta)), hoeffding],
    )


def dimensions(finding: Dimensions, delta: float) -> Explanation:
    first, *_, last = finding.dvc
    bounds = finding.bounds["original"]
    return Explanation(
        f"As the VC dimension grows from {first} to {last}, the VC bound on the error goes from "
        f"{bounds[0]:.0%} to {bounds[-1]:.0%}. {lowest_error(finding.curve, 'degree')}",
        [
            formula("For two columns and degree p, the VC dimension is:", r"d_{vc} &= \tbinom{p + 2}{2}"),
            formula(f"The gap at a VC dimension of {first}:", *_vc_terms(finding.rows, first, delta)),
            formula(f"And at {last}:", r"\varepsilon " + _vc_terms(finding.rows, last, delta)[1]),
        ],
    )


def mistakes(finding: Mistakes) -> Explanation:
    bound = finding.bound
    fewest = min(finding.made)
    most = max(finding.made)
    made = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    sizes = formula(
        "With rows written as (x, 1), R is the longest row's length and γ is a margin:",
        rf"R &= {tex(bound.radius)} \qquad \gamma = {tex(bound.margin)}",
    )
    if finding.separable:
        stopped = "" if finding.finished else " before some runs were stopped"
        ratio = rf"\frac{{{tex(bound.radius)}}}{{{tex(bound.margin)}}}"
        return Explanation(
            f"The training rows are separable, so Novikoff's bound allows at most {bound.mistakes:,.0f} "
            f"mistakes. The perceptron made {made}{stopped}.",
            [
                sizes,
                formula(
                    "Novikoff's bound:",
                    rf"\Big(\frac R\gamma\Big)^2 &= \Big({ratio}\Big)^2 = {tex(bound.mistakes)}",
                ),
            ],
        )
    ratio = rf"\frac{{{tex(bound.radius)} + {tex(bound.shortfall)}}}{{{tex(bound.margin)}}}"
    return Explanation(
        "The training rows are not separable, so Novikoff's bound does not apply. Freund and Schapire's "
        f"bound allows {bound.mistakes:,.0f} mistakes in one pass, and the perceptron made {made}.",
        [
            sizes,
            formula(
                "D measures how far the rows fall short of that margin:",
                rf"\Big(\frac{{R + D}}{{\gamma}}\Big)^2 &= \Big({ratio}\Big)^2",
                f"&= {tex(bound.mistakes)}",
            ),
        ],
    )
