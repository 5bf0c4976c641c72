"""The verdict in words: the advice, then how good that is, then how sure."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..evaluation.inference.flexibility import Drivers
from ..evaluation.inference.tested import SampleSize
from ..evaluation.inference.verdict import Findings, Gain, Rival
from ..evaluation.metrics import DEFAULT_METRIC, METRICS, in_a_sentence
from ..evaluation.summary import DataSummary, Leak, ModelSummary, OtherReading
from ..text import counted, listed, quoted
from .numbers import amount, share

# Below this recall the default threshold says little about a model, and its ranking is described instead.
LOW_RECALL = 0.2


@dataclass(frozen=True)
class Facts:
    """What the sentences mention besides the findings."""

    data: DataSummary
    metric: str
    models: dict[str, ModelSummary]
    chance: float | None  # the baseline's score
    size: SampleSize
    held_out: bool
    has_signal: bool  # some model ranks rows better than guessing, whatever the ranking metric shows
    flexible_passed_over: bool  # challengers ran, and a textbook model is to be used
    probabilistic: bool  # of the model to use
    top_tenth: float  # of two classes: the share of the positives in the tenth of rows that it ranks highest
    drivers: Drivers
    leak: Leak | None
    leak_claim: str
    other_reading: OtherReading | None


def no_contender(metric: str, size: SampleSize, folds_hold_two_classes: bool) -> str:
    if np.count_nonzero(size.by_class) < 2:
        return (
            f"The tested rows all have one class, so {in_a_sentence(metric)} is not defined. Add rows of the "
            "other classes."
        )
    if not folds_hold_two_classes:
        return f"No test fold holds two classes, so {in_a_sentence(metric)} is not defined. Use fewer folds."
    return f"No model besides the baseline has a score for {in_a_sentence(metric)}, so there is no verdict."


def provisional(running: int) -> str:
    return f"Provisional: {counted(running, 'model is', 'models are')} still running."


def verdict_sentences(findings: Findings, facts: Facts) -> list[str]:
    """The advice, and then one entry for each further point."""
    if not facts.held_out:
        parts = _training_scores(findings, facts)
    elif findings.recommended is None:
        parts = _no_winner(findings, facts)
    else:
        parts = _winner(findings, findings.recommended, facts)
    return [*_leak(facts), *parts, *_spells(facts), *_other_reading(facts)]


def _leak(facts: Facts) -> Iterator[str]:
    if leak := facts.leak:
        subject, pronoun, columns = (
            ("it", "it", "that column") if len(leak.columns) == 1 else ("they", "them", "those columns")
        )
        yield f"Check {listed(map(quoted, leak.columns))} first: {subject} {facts.leak_claim}."
        with_leak, without = (
            "not available" if score is None else f"{score:.3f}"
            for score in (leak.score_with, leak.score_without)
        )
        yield (
            f"{facts.models[leak.model].name} has {in_a_sentence(facts.metric)} {with_leak} with "
            f"{columns} and {without} without {pronoun}. What follows holds only if you will already know "
            f"{columns} when you make a prediction."
        )


def _spells(facts: Facts) -> Iterator[str]:
    if facts.size.unit == "spell":
        yield (
            "Rows that are close in time are alike, so the evidence is counted in spells, which are runs of "
            "consecutive rows."
        )


def _other_reading(facts: Facts) -> Iterator[str]:
    if reading := facts.other_reading:
        units = f"{facts.size.unit}s"
        yield (
            f"These scores are for new {units}. For new rows of {units} that it was trained on, "
            f"{facts.models[reading.model].name} has {in_a_sentence(facts.metric)} {reading.score:.3f}."
        )


def _training_scores(findings: Findings, facts: Facts) -> Iterator[str]:
    yield "Test on other rows before you choose a model."
    yield (
        "These are training scores, from the same rows that the models learned from. The top model is "
        f"{_top_score(findings.best, facts)}."
    )


def _no_winner(findings: Findings, facts: Facts) -> Iterator[str]:
    top = _top_score(findings.best, facts)
    if facts.has_signal:
        yield f"No model is recommended: none beats the baseline on {in_a_sentence(facts.metric)}."
        yield (
            f"The top one is {top}. The columns do say something about the class, which ranking by "
            f"{in_a_sentence(DEFAULT_METRIC)} would show."
        )
        return
    yield "No model is recommended: none clearly beats guessing."
    trails = _trails_the_baseline(findings.best, facts)
    if trails:
        yield f"Even the top one does no better: it is {top}."
    else:
        yield f"The top one is {top}, and with {_evidence(facts)} that may be luck."
    if findings.needed and not trails:
        yield f"If its lead is real, about {_needed(findings.needed, facts)} would show it."
    else:
        yield "Look for columns that say more about the class."


def _trails_the_baseline(key: str, facts: Facts) -> bool:
    score = facts.models[key].scores[facts.metric]
    if score is None or facts.chance is None:
        return False
    return METRICS[facts.metric].sign * (score - facts.chance) <= 0


def _top_score(key: str, facts: Facts) -> str:
    model = facts.models[key]
    text = f"{model.name}, with {in_a_sentence(facts.metric)} {model.scores[facts.metric]:.3f}"
    return text if facts.chance is None else f"{text} against the baseline's {facts.chance:.3f}"


def _winner(findings: Findings, key: str, facts: Facts) -> Iterator[str]:
    model = facts.models[key]
    yield f"Use {model.name}."
    yield f"{_performance(model, facts)} {_score(model, facts)}"
    if findings.gain:
        yield _gain(model.name, findings.gain, facts)
    if other := findings.better_without_probabilities:
        yield f"{_top_score(other, facts)}, does better but gives no probabilities unless it is calibrated."
    elif findings.rival:
        yield _certainty(findings, findings.rival, facts)
    if findings.simpler:
        simpler = facts.models[findings.simpler]
        yield f"{simpler.name} is simpler and nearly as good, at {simpler.scores[facts.metric]:.3f}."
    if not facts.probabilistic:
        yield f"{model.name} gives no probabilities unless it is calibrated."
    if facts.size.scarce:
        yield f"With {_evidence(facts)}, a handful more could overturn this."


def _performance(model: ModelSummary, facts: Facts) -> str:
    """From the leaderboard's own scores, so that the two agree."""
    actual = np.sum(model.confusion, axis=1)
    shares = actual / actual.sum()
    if len(shares) > 2:
        return (
            f"It gets {share(model.scores['accuracy'] or 0)} of rows right, while always guessing the "
            f"commonest class gets {share(shares.max())}."
        )
    positive = list(facts.data.classes).index(facts.data.positive)
    label = quoted(facts.data.positive)
    recall = model.scores["recall"] or 0
    precision = model.scores["precision"] or 0
    if recall <= LOW_RECALL:
        return f"The tenth of rows that it ranks highest holds {share(facts.top_tenth)} of the {label} rows."
    return (
        f"At its default threshold it finds {share(recall)} of the {label} rows, and {share(precision)} of "
        f"those it flags are right. Of rows flagged at random, {share(shares[positive])} would be right."
    )


def _score(model: ModelSummary, facts: Facts) -> str:
    low, high = model.intervals[facts.metric]
    guessing = "" if facts.chance is None else f" Guessing gets {facts.chance:.3f}."
    return (
        f"Its {in_a_sentence(facts.metric)} is {model.scores[facts.metric]:.3f}, and on new rows it is "
        f"probably between {low:.3f} and {high:.3f}, judging from {_evidence(facts)}.{guessing}"
    )


def _gain(name: str, gain: Gain, facts: Facts) -> str:
    plainer = (
        f"the best {'textbook' if gain.over_textbook else 'linear'} model, {facts.models[gain.plainer].name},"
    )
    if gain.lead.low <= 0:
        return f"{name} leads {plainer} by {amount(gain.lead.mean)}, but a lead of that size could be luck."
    text = f"{name} beats {plainer} by {amount(gain.lead.mean)}"
    if not facts.drivers.columns:
        return f"{text}."
    through = "mostly through" if facts.drivers.share > 0.5 else "through many columns, led by"
    return f"{text}. The gain comes {through} {listed(map(quoted, facts.drivers.columns))}."


def _certainty(findings: Findings, rival: Rival, facts: Facts) -> str:
    name, lead = facts.models[rival.key].name, rival.lead
    chosen = facts.models[findings.choice].name
    stayed_plain = facts.flexible_passed_over and not findings.gain
    if lead.high < 0 and not findings.tied:
        return f"{chosen} is ahead of every other model by more than chance explains."
    if lead.high > findings.negligible:
        settle = f" About {_needed(rival.needed, facts)} would settle it." if rival.needed else ""
        if lead.low > 0:
            by = f"{amount(lead.low)} to {amount(lead.high)}"
            return f"{name} is better by {by}, which may be too little to matter.{settle}"
        text = (
            f"There are too few {_noun(facts)}s to say whether {name} is better. It could be ahead "
            f"by up to {amount(lead.high)}.{settle}"
        )
        return f"Flexible models show no clear gain over {chosen}. {text}" if stayed_plain else text
    if stayed_plain:
        opening = f"Flexible models gain nothing that matters over {chosen}"
    else:
        opening = "For practical purposes no other model is better"
    if lead.high <= 0:
        return f"{opening}."
    bound = f"could be ahead by {amount(lead.high)} at most."
    if stayed_plain:  # the rival need not be a flexible one
        return f"{opening}. Of all the other models the closest is {name}, which {bound}"
    return f"{opening}: {name} {bound}"


def _noun(facts: Facts, adjective: str = "") -> str:
    """What limits the result: the rows, subjects or spells, or those of a class that is much the rarest."""
    size = facts.size
    *kind, unit = size.unit.split()
    label = quoted(list(facts.data.classes)[size.rarest]) if size.limited_by_a_class else ""
    return " ".join(filter(None, [*kind, adjective, label, unit]))


def _evidence(facts: Facts) -> str:
    text = counted(facts.size.limiting, _noun(facts, "tested"))
    return f"only {text}" if facts.size.scarce else text


def _needed(total: int, facts: Facts) -> str:
    return counted(round(total * facts.size.limiting / facts.size.total), _noun(facts, "tested"))
