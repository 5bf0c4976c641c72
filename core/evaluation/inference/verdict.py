"""What the scores support: which model to use, and how sure that is. `wording.verdict` puts it in words."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Literal

from ..metrics import METRICS
from .contest import ONE_SIDED, Contest
from .uncertainty import Estimate

# Differences are judged as shares of the error that remains: the top score's distance from a perfect one.
NEGLIGIBLE_SHARE = 0.05  # within this, two models are as good for practical purposes
MIN_NEGLIGIBLE = 0.001
GIVEN_UP_SHARE = 0.01  # a simpler model is recommended if it is no further behind than this ...
MIN_GIVEN_UP = 0.0005
NOISE_ERRORS = 0.4  # ... or, if it is linear, than this many standard errors ...
MAX_GIVEN_UP_SHARE = 0.25  # ... but never this much
MAX_ROWS_FACTOR = 100  # a larger multiple of the present rows is not worth stating

Outcome = Literal["better", "worse", "as good", "cannot tell"]


@dataclass(frozen=True)
class Rival:
    """The best model that could be ahead of the recommended one by what matters; else the nearest to that."""

    key: str
    lead: Estimate
    needed: int | None  # how many units would settle it, if it is open


@dataclass(frozen=True)
class Gain:
    """What a flexible model wins over the best plainer one."""

    plainer: str
    over_textbook: bool  # the plainer model is the best textbook one; else it is the best linear one
    lead: Estimate


@dataclass(frozen=True)
class Findings:
    best: str
    tied: list[str]
    as_good: list[str]  # surely within `negligible` of the best
    negligible: float
    recommended: str | None = None  # None if no model beats the baseline
    rival: Rival | None = None
    gain: Gain | None = None
    simpler: str | None = None  # than the recommended one, and nearly as good
    better_without_probabilities: str | None = None
    needed: int | None = None  # with no winner: how many units would confirm the top model's lead

    @property
    def choice(self) -> str:
        return self.recommended or self.best


def judge(contest: Contest, held_out: bool) -> Findings | None:
    """None if only the baseline has a score."""
    if not contest.contenders:
        return None
    best, *others = contest.contenders
    negligible = negligible_difference(contest.metric, contest.score(best))
    as_good = [key for key in others if contest.lead(best, key, ONE_SIDED).high <= negligible]
    if not held_out or not contest.winners:
        return Findings(best, contest.tied, as_good, negligible, needed=_needed_for_a_winner(contest))

    candidates = _candidates(contest)
    recommended = min(
        (key for key in candidates if _gives_up_nothing(contest, key, candidates[0])), key=contest.complexity
    )
    simplest = min(
        [recommended, *(key for key in as_good if contest.results[key].probabilistic)], key=contest.complexity
    )
    passed_over = best not in candidates and contest.lead(best, recommended).low > negligible
    return Findings(
        best,
        contest.tied,
        as_good,
        negligible,
        recommended,
        rival=_rival(contest, recommended, negligible),
        gain=_gain(contest, recommended),
        simpler=None if simplest == recommended else simplest,
        better_without_probabilities=best if passed_over else None,
    )


def negligible_difference(metric: str, score: float) -> float:
    return max(NEGLIGIBLE_SHARE * _remaining_error(metric, score), MIN_NEGLIGIBLE)


def outcome(lead: Estimate, negligible: float) -> Outcome:
    """A difference that is sure but surely negligible counts as none."""
    if -negligible <= lead.low and lead.high <= negligible:
        return "as good"
    if lead.low > 0:
        return "better"
    return "worse" if lead.high < 0 else "cannot tell"


def _remaining_error(metric: str, score: float) -> float:
    return abs(METRICS[metric].perfect - score)


def _candidates(contest: Contest) -> list[str]:
    """Best first. Models with no probabilities are considered only if no other will do."""
    sound = {*contest.winners, *contest.tied, contest.contenders[0]}
    with_probabilities = [
        key for key in contest.contenders if key in sound and contest.results[key].probabilistic
    ]
    return with_probabilities or contest.winners


def _gives_up_nothing(contest: Contest, key: str, top: str) -> bool:
    if key == top:
        return True
    behind = contest.difference(top, key)
    remaining = _remaining_error(contest.metric, contest.score(top))
    allowed = max(GIVEN_UP_SHARE * remaining, MIN_GIVEN_UP)
    if contest.is_linear(key):
        allowed = max(allowed, min(NOISE_ERRORS * behind.error, MAX_GIVEN_UP_SHARE * remaining))
    return behind.mean <= allowed


def _rival(contest: Contest, recommended: str, negligible: float) -> Rival | None:
    """Of those that scored higher or, failing any, the runner-up."""
    place = contest.contenders.index(recommended)
    rivals = contest.contenders[:place] or contest.contenders[1:2]
    if not rivals:
        return None
    leads = {key: contest.lead(key, recommended) for key in rivals}
    for key, lead in leads.items():
        if lead.high > negligible:
            return Rival(key, lead, _needed_to_settle(contest, lead, negligible))
    key = max(leads, key=lambda key: leads[key].high)
    return Rival(key, leads[key], None)


def _needed_to_settle(contest: Contest, lead: Estimate, negligible: float) -> int | None:
    """Enough units that, if the lead stayed as it is, its interval would leave out zero or what matters."""
    half_width = lead.high - lead.mean
    return _more_units(contest, (half_width / max(lead.mean, negligible - lead.mean)) ** 2)


def _needed_for_a_winner(contest: Contest) -> int | None:
    strongest = max(contest.signal.values())
    return _more_units(contest, strongest**-2) if 0 < strongest <= 1 else None


def _more_units(contest: Contest, factor: float) -> int | None:
    """Twice what would just do, since that succeeds only half the time."""
    if not 1 < 2 * factor <= MAX_ROWS_FACTOR:
        return None
    size = contest.design.tested.size
    count = 2 * factor * size.limiting
    step: int = 10 ** max(floor(log10(count)) - 1, 0)
    return round(ceil(count / step) * step * size.total / size.limiting)


def _gain(contest: Contest, recommended: str) -> Gain | None:
    if contest.is_linear(recommended):
        return None
    textbook = [key for key in contest.contenders if contest.configs[key].info.family == "textbook"]
    over_textbook = recommended not in textbook
    plainer = textbook if over_textbook else [key for key in textbook if contest.is_linear(key)]
    if not plainer:
        return None
    lead = contest.lead(recommended, plainer[0])
    return Gain(plainer[0], over_textbook, lead) if lead.mean > 0 else None
