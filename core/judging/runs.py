"""The difference between two runs, paired by the rows that both of them tested."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.sources import source_fingerprint
from ..evaluation.inference.evidence import Evidence, FitVariance
from ..evaluation.inference.tested import TestedRows
from ..evaluation.inference.uncertainty import Estimate, difference, summed_difference
from ..evaluation.inference.verdict import negligible_difference, outcome
from ..evaluation.metrics import METRICS, POSITION
from ..folds import joined
from ..text import quoted
from ..wording import runs as wording
from ..wording.changes import added_and_dropped, changes
from .comparison import Comparison

COLUMNS = ["model", "before", "after", "difference", "low", "high", "finding"]


@dataclass(frozen=True, repr=False)
class RunDifference:
    text: str
    changes: list[str]
    metric: str
    table: pd.DataFrame  # by key, for the models of both runs; a difference is after less before
    paired: bool = False  # whether the two were tested on rows of the same file

    def __repr__(self) -> str:
        return f"<RunDifference: {self.text}>"


def compare_runs(before: Comparison, after: Comparison) -> RunDifference:
    """How the scores moved, on the later run's ranking metric. The text is about the model to use."""
    metric, changed = after.metric, _changes(before, after)
    empty = pd.DataFrame(columns=COLUMNS).rename_axis("key")
    if not _same_question(before, after):
        return RunDifference(wording.OTHER_QUESTION, changed, metric, empty)
    if (
        before.findings is None
        or after.findings is None
        or not _has_score(before, before.findings.choice, metric)
    ):
        return RunDifference(wording.no_score(metric), changed, metric, empty)

    pair = _Pair(before, after)
    shared = [key for key in after.contest.contenders if _has_score(before, key, metric)]
    rows = {key: pair.move(key, key) for key in shared}
    table = pd.DataFrame(
        [
            (m.name, m.before, m.after, m.change.mean, m.change.low, m.change.high, m.finding)
            for m in rows.values()
        ],
        index=pd.Index(list(rows), name="key"),
        columns=COLUMNS,
    )
    headline = pair.move(before.findings.choice, after.findings.choice)
    text = wording.headline(headline, metric, after.contest.design.tested.size.unit, pair.same_file)
    return RunDifference(text, changed, metric, table, pair.same_file)


def _changes(before: Comparison, after: Comparison) -> list[str]:
    """The columns that were really used say more than the settings that chose them."""
    old, new = before.experiment, after.experiment
    if old.data.source != new.data.source:
        return changes(old, new)
    old_columns, new_columns = ([quoted(name) for name in run.dataset.columns] for run in (before, after))
    return [
        *added_and_dropped(old_columns, new_columns, "Now uses", "Leaves out"),
        *changes(old, new, moved=set(before.dataset.columns) ^ set(after.dataset.columns)),
    ]


def _same_question(before: Comparison, after: Comparison) -> bool:
    old, new = before.dataset, after.dataset
    same_classes = old.target == new.target and old.classes == new.classes
    of_one_class = METRICS[after.metric].of_positive_class and len(new.classes) == 2
    return same_classes and (before.positive == after.positive or not of_one_class)


def _has_score(run: Comparison, key: str, metric: str) -> bool:
    evidence = run.contest.evidence.get(key)
    return evidence is not None and not np.isnan(evidence.means[POSITION[metric]])


class _Pair:
    """Two runs, with the rows that either tested lined up by their lines in the file."""

    def __init__(self, before: Comparison, after: Comparison) -> None:
        self._before, self._after = before, after
        self._designs = (before.contest.design, after.contest.design)
        self.same_file = _tested_file(before) == _tested_file(after)
        old, new = (run.dataset.lines[run.contest.design.tested.rows] for run in (before, after))
        self._same_folds = self.same_file and before.plan.key == after.plan.key and np.array_equal(old, new)
        if not self.same_file:
            new = new + old.max() + 1
        self._lines, places = np.unique(np.concatenate([old, new]), return_inverse=True)
        self._places = np.split(places, [len(old)])

    def move(self, old_key: str, new_key: str) -> wording.Move:
        metric = self._after.metric
        old, new = self._before.contest.evidence[old_key], self._after.contest.evidence[new_key]
        if self._same_folds:
            gain = difference(self._designs[1], new, old, metric).interval()
        else:
            gain = self._across_folds(old.on(metric), new.on(metric))
        scores = [float(evidence.means[POSITION[metric]]) for evidence in (old, new)]
        return wording.Move(
            old_name=self._before.names[old_key],
            name=self._after.names[new_key],
            before=scores[0],
            after=scores[1],
            change=gain if METRICS[metric].sign > 0 else Estimate(-gain.mean, -gain.high, -gain.low),
            finding=outcome(gain, negligible_difference(metric, scores[0])),
        )

    def _across_folds(self, old: Evidence, new: Evidence) -> Estimate:
        """Rows pair up as they do on the same folds, but the fits vary on their own."""
        tested = self._tested_by_either()
        terms = np.zeros((1, len(self._lines)))
        for sign, evidence, design, places in zip(
            (-1, 1), (old, new), self._designs, self._places, strict=True
        ):
            terms[:, places] += (
                sign * evidence.terms * np.sqrt(design.tested.weights / tested.weights[places])
            )
        fits = [
            design.fit_variance(evidence) for design, evidence in zip(self._designs, (old, new), strict=True)
        ]
        paired = replace(
            new, means=new.means - old.means, terms=terms, counts=np.minimum(old.counts, new.counts)
        )
        inflation = max(d.paired_inflation if self.same_file else d.inflation for d in self._designs)
        return summed_difference(
            tested, inflation, paired, FitVariance.of_both(*fits), self._after.metric
        ).interval()

    def _tested_by_either(self) -> TestedRows:
        """Rows that either run counts as one unit stay one."""
        size = len(self._lines)
        weights: Floats = np.ones(size)
        units: Ints | None = None
        for design, places in zip(self._designs, self._places, strict=True):
            weights[places] = np.maximum(weights[places], design.tested.weights)
            if design.tested.units is not None:
                own = np.arange(size) + size
                own[places] = design.tested.units
                units = joined(units, np.unique(own, return_inverse=True)[1])
        smaller = min((design.tested for design in self._designs), key=lambda tested: tested.size.total)
        return replace(smaller, rows=self._lines, weights=weights, units=units)


def _tested_file(run: Comparison) -> tuple[str, str | None]:
    data = run.experiment.data
    return source_fingerprint(data.test or data.source), data.reading.sheet
