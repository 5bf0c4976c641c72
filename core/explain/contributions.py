"""Each column's share in a row's log-odds. For every model, the shares and a base add up exactly to them."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import exprel, log_softmax

from ..arrays import Floats, Ints, blocks
from ..data.encoding import Encoder
from ..data.features import Features
from ..data.table import unique_names
from ..execution import checkpoint
from ..models.rules import Rule
from .groups import written_values
from .terms import additive_terms, has_additive_terms
from .variants import Edit, variant_scores

BASE = "base"
REASONS = 3
ROUNDING = 1e-13  # as a share of a score


def explain_rows(rule: Rule, encoder: Encoder, features: Features, classes: Ints | int) -> pd.DataFrame:
    """A column for each of the table's, and `base`, for one class or for one in each row.

    A row sums to that class's log-odds against the rest or, if the model has no probabilities, to its score.
    """
    rule = rule.plain()
    classes = np.broadcast_to(classes, len(features))
    outputs = len(rule.scores(encoder.encode(features.take(np.arange(min(len(features), 1))))))
    explained = []
    for block in blocks(len(features), outputs * len(features.names) // 8):
        checkpoint()
        rows = np.arange(len(features))[block]
        terms = _terms(rule, encoder, features.take(rows))
        explained.append(_for_classes(terms, classes[rows], rule.probabilistic))
    base, *names = unique_names([BASE, *features.names])
    return pd.DataFrame(np.hstack(explained).T, columns=[*names, base])


def top_reasons(contributions: pd.DataFrame, features: Features) -> pd.DataFrame:
    """Each row's largest contributions, for or against, as in `Contract = Two year (-1.20)`."""
    amounts = contributions.to_numpy()[:, :-1]
    top = np.argsort(-np.abs(amounts), axis=1, kind="stable")[:, :REASONS]
    reasons = np.full(top.shape, "", object)
    for position in np.unique(top):
        rows, ranks = np.nonzero((top == position) & (amounts[:, [position]] != 0))
        name = features.names[position]
        cells = zip(written_values(features.values(name).iloc[rows]), amounts[rows, position], strict=True)
        reasons[rows, ranks] = [f"{name} = {value} ({amount:+.2f})" for value, amount in cells]
    return pd.DataFrame(reasons, contributions.index, [f"reason_{rank + 1}" for rank in range(top.shape[1])])


def _terms(rule: Rule, encoder: Encoder, features: Features) -> Floats:
    """(outputs, columns and then the base, rows), which sum to the rule's scores."""
    if not has_additive_terms(rule):
        return _walked_terms(rule, encoder, features)
    position = {name: place for place, name in enumerate(features.names)}
    sources = np.array([position[name] for name in encoder.sources], np.intp)
    terms = partial(additive_terms, rule, sources=sources, average=encoder.average, columns=len(position))
    return encoder.applied(terms, features)


def _walked_terms(rule: Rule, encoder: Encoder, features: Features) -> Floats:
    """For any rule: walk from the row to a typical one, a column at a time, and credit each with its step.

    The mean of the walks in both orders is the Shapley value wherever columns interact only in pairs.
    """

    def scores(rows: Features) -> Floats:
        return encoder.applied(rule.scores, rows)

    start = scores(features)
    terms = np.zeros((len(start), len(features.names) + 1, len(features)))
    if not len(features):
        return terms
    features, edits = _edits_to_typical(encoder, features)
    for way in (1, -1):
        before = start
        steps = variant_scores(scores, features, edits[::way], cumulative=True)
        for position, after in zip(range(len(edits))[::way], steps, strict=True):
            step = before - after
            # A row's last digits depend on its place in the stack, and an idle column must get exactly 0.
            terms[:, position] += step / 2 * (np.abs(step) > ROUNDING * (1 + np.abs(after)))
            before = after
        terms[:, -1] = before
    return terms


def _edits_to_typical(encoder: Encoder, features: Features) -> tuple[Features, list[Edit]]:
    """The same rows in a form that can hold the typical values, and the edit that gives each column its."""
    rows = np.arange(len(features))
    extended = features.take(np.append(rows, 0))
    edits = []
    for name in features.names:
        feature, typical = features.feature(name), encoder.typical[name]
        cells = feature.store(pd.Series([typical]))
        if cells.feature is feature:
            edits.append((name, cells.stored))
        else:  # text is stored as a place in the column's own list of texts, which must gain the typical one
            extended = extended.with_values(name, [*features.values(name), typical])
            edits.append((name, extended.stored(name)[-1:]))
    return extended.take(rows), edits


def _for_classes(terms: Floats, classes: Ints, probabilistic: bool) -> Floats:
    """(columns and then the base, rows), for each row's class against the rest."""
    if len(terms) == 1:
        return np.asarray(np.where(classes == 1, terms[0], -terms[0]))
    rows = np.arange(len(classes))
    own = terms[classes, :, rows].T
    if not probabilistic:
        return np.asarray(own)

    # The log-odds are the class's score less the log-sum-exp of the others'. That sum's change is exactly a
    # mean of their changes, weighted by the logarithmic means of their shares before and after (Ang, 2005).
    is_other = np.arange(len(terms))[:, None] != classes
    base = np.where(is_other, terms[:, -1], -np.inf)
    logs_before = np.where(is_other, log_softmax(base, axis=0), 0)
    logs_after = np.where(is_other, log_softmax(np.where(is_other, terms.sum(axis=1), -np.inf), axis=0), 0)
    larger = np.maximum(logs_before, logs_after)
    weights = is_other * np.exp(larger) * exprel(-np.abs(logs_after - logs_before))
    rest = np.einsum("kn,kcn->cn", weights / weights.sum(axis=0), terms)
    rest[-1] = np.logaddexp.reduce(base, axis=0)
    return np.asarray(own - rest)
