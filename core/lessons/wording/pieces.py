"""What a lesson says beside its picture. Formulas hold only symbols and numbers, never a user's text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import isfinite, isnan

from ...arrays import Floats
from ...boundaries.study import Study
from ...models.registry import MODELS

SHOWN_ENTRIES = 2  # of a longer vector
PLAIN_FROM = 1_000  # numbers in this range are written out, with no power of ten
PLAIN_BELOW = 1_000_000


@dataclass(frozen=True)
class Formula:
    caption: str
    tex: str


@dataclass(frozen=True)
class Explanation:
    sentence: str
    formulas: list[Formula] = field(default_factory=list)


def formula(caption: str, *lines: str) -> Formula:
    """Lines line up at their `&`."""
    return Formula(caption, r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}")


def tex(value: float, digits: int = 3) -> str:
    if not isfinite(value):
        return r"\text{undefined}" if isnan(value) else r"\infty"
    if PLAIN_FROM <= abs(value) < PLAIN_BELOW:
        return f"{value:,.0f}".replace(",", "{,}")
    mantissa, _, power = f"{value + 0.0:.{digits}g}".partition("e")  # adding 0 turns −0 into 0
    return rf"{mantissa}\!\cdot\!10^{{{int(power)}}}" if power else mantissa


def term(value: float) -> str:
    """A number that follows an operator."""
    return f"({tex(value)})" if value < 0 else tex(value)


def percent(share: float) -> str:
    return f"{share:.1%}".replace("%", r"\%")


def vector(values: Floats, digits: int = 3) -> str:
    entries = [tex(value, digits) for value in values[:SHOWN_ENTRIES]]
    if len(values) > SHOWN_ENTRIES:
        entries.append(r"\ldots")
    return f"({', '.join(entries)})"


def added(multiples: Iterable[float], symbols: Iterable[str]) -> str:
    """As in `+ 2x - 3y`, without the terms that are 0."""
    pairs = zip(multiples, symbols, strict=True)
    return " ".join(
        f"{'-' if value < 0 else '+'} {tex(abs(value))}{symbol}" for value, symbol in pairs if value
    )


def name_of(model_id: str) -> str:
    return MODELS[model_id].name


def in_sentence(model_id: str) -> str:
    """A model's name where no sentence begins. Initials keep their capitals."""
    name = name_of(model_id)
    return name[0].lower() + name[1:] if name[1].islower() else name


def units(study: Study) -> str:
    return "in standard deviations from the mean" if study.scaled else "in the columns' own units"
