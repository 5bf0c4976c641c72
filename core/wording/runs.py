"""The difference between two runs in words."""

from dataclasses import dataclass

from ..evaluation.inference.uncertainty import Estimate
from ..evaluation.inference.verdict import Outcome
from ..evaluation.metrics import in_a_sentence
from .numbers import signed

OTHER_QUESTION = "The two runs predict different things, so their scores cannot be compared."
OPENINGS: dict[Outcome, str] = {
    "better": "The change helps.",
    "worse": "The change hurts.",
    "as good": "The change makes no difference that matters.",
    "cannot tell": "There are too few {unit}s to say whether the change helps.",
}


@dataclass(frozen=True)
class Move:
    """A score in one run and in a later one."""

    old_name: str
    name: str
    before: float
    after: float
    change: Estimate
    finding: Outcome


def no_score(metric: str) -> str:
    return f"One of the runs has no score for {in_a_sentence(metric)} to compare."


def headline(move: Move, metric: str, unit: str, paired: bool) -> str:
    if move.old_name == move.name:
        scores = f"for {move.name} goes from {move.before:.3f} to {move.after:.3f}"
    else:
        scores = f"goes from {move.before:.3f} with {move.old_name} to {move.after:.3f} with {move.name}"
    change = move.change
    if change.low == change.high:
        return f"The {in_a_sentence(metric)} for {move.name} did not move: it is still {move.after:.3f}."
    text = (
        f"{OPENINGS[move.finding].format(unit=unit)} The {in_a_sentence(metric)} {scores}. That is a "
        f"difference of {signed(change.mean)}, and the true one is probably between {signed(change.low)} and "
        f"{signed(change.high)}."
    )
    if not paired:
        text += " The runs were tested on different data, which may itself be easier or harder."
    return text
