"""A result's pictures as Altair charts, from the specifications that the pages draw.

`model` and `threshold` mean what they do in the result's own methods.
"""

from collections.abc import Sequence

import altair as alt

from clflab.core.boundaries.plane import boundaries, make_plane
from clflab.core.boundaries.study import make_study
from clflab.core.data import profile
from clflab.core.diagnostics.thresholds import Goal, Sweep
from clflab.core.errors import InputError
from clflab.core.explain.cycles import Cycle
from clflab.core.explain.one_row import explain_row, find_row
from clflab.core.explain.sentences import GROUP_SCORES
from clflab.core.result import NEGLIGIBLE, Result
from clflab.core.text import listed, quoted

from . import curves, diagnostics, explain, grids, overview, planes, scores, tree
from .colours import class_palette, model_palette
from .spec import Spec

WIDTH = 560  # a page gives a chart its column's width, and a notebook gives it none
BOUNDARY_HEIGHT = 360


def _chart(spec: Spec) -> alt.LayerChart:
    return alt.LayerChart.from_dict({"width": WIDTH} | spec, validate=False)


def balance(result: Result) -> alt.LayerChart:
    """The rows in each class."""
    return _chart(overview.balance_chart(result.dataset))


def distribution(result: Result, column: str) -> alt.LayerChart:
    """How a column's values are spread in each class."""
    result.dataset.require_used(column)
    shares = profile.distribution(result.dataset, column)
    return _chart(overview.distribution_chart(result.dataset, column, shares))


def tuning(result: Result, model: str | None = None) -> alt.LayerChart:
    """The score inside the training folds at each value that was tried."""
    return _chart(overview.tuning_chart(result, result.tuned_key(model)))


def fold_scores(result: Result) -> alt.LayerChart:
    """Each model's score in each fold, with its mean and interval."""
    return _chart(scores.fold_scores(result.summary))


def pairwise(result: Result, negligible: float = NEGLIGIBLE) -> alt.LayerChart:
    """Each model's lead over each other."""
    return _chart(grids.pairwise(result.pairwise(negligible)))


def boundary(result: Result, model: str | None = None, axes: tuple[str, str] | None = None) -> alt.LayerChart:
    """The classes that a model predicts over two numeric columns, or over a projection of all columns."""
    key = result.model_key(model)
    protocol = result.experiment.protocol
    study = make_study(result.dataset, protocol)
    if axes is not None and not (len(axes) == 2 and set(axes) <= set(study.numbers)):
        raise InputError(f"The axes must be two of {listed(map(quoted, study.numbers), 15)}.", setting="axes")
    plane = make_plane(study, axes)
    (fitted,) = boundaries(plane, [result.tuned_config(key)], protocol.balanced)
    if fitted.failure:
        raise InputError(fitted.failure)
    regions = planes.regions(fitted.regions, class_palette(study))
    return _chart(
        planes.picture(plane, regions, title=result.names[key], height=BOUNDARY_HEIGHT, legend=True)
    )


def roc(result: Result, model: str | None = None) -> alt.LayerChart:
    """Every model's ROC curve, with one stressed."""
    table = result.roc().rename(columns={"fpr": "x", "tpr": "y", "model": "series"})
    stressed = result.names[result.model_key(model)]
    return _chart(curves.roc(table, model_palette(result.summary), stressed=stressed))


def precision_recall(
    result: Result, model: str | None = None, threshold: float | None = None
) -> alt.LayerChart:
    """Precision against sensitivity, with a dot at the threshold."""
    key, threshold = result.decision(model, threshold)
    sweep = Sweep(result, key)
    outcome = sweep.outcome(Goal() if threshold is None else Goal("manual", threshold))
    _, spec = diagnostics.threshold_curves(result, key, sweep.curve(), outcome.counts)
    return _chart(spec)


def confusion(result: Result, model: str | None = None, threshold: float | None = None) -> alt.LayerChart:
    """Actual against predicted classes."""
    return _chart(diagnostics.model_confusion(result, *result.decision(model, threshold)))


def calibration(result: Result, model: str | None = None) -> alt.LayerChart:
    """The stated probability against the observed share."""
    key = result.model_key(model)
    return _chart(diagnostics.calibration_chart(result, key, result.calibration(key)))


def gains(result: Result, model: str | None = None) -> alt.LayerChart:
    """The share of positives found by acting on the top rows."""
    key = result.model_key(model)
    return _chart(diagnostics.gains_chart(result, key, result.gains(key)))


def lift(result: Result, model: str | None = None) -> alt.LayerChart:
    """How many times better the top rows are than rows picked at random."""
    key = result.model_key(model)
    return _chart(diagnostics.lift_chart(result, key, result.gains(key)))


def importance(result: Result, model: str | None = None) -> alt.LayerChart:
    """The columns that drive a model."""
    return _chart(explain.importance_chart(result, result.importance(model)))


def effects(
    result: Result, column: str, model: str | Sequence[str] | None = None, cycle: Cycle | None = None
) -> alt.LayerChart:
    """The predicted chance against one column. Several models are overlaid."""
    models = [model] if model is None or isinstance(model, str) else model
    tables = {key: result.effects(column, key, cycle) for key in map(result.model_key, models)}
    return _chart(explain.effects_chart(result, column, tables))


def subgroups(
    result: Result,
    column: str,
    model: str | None = None,
    threshold: float | None = None,
    score: str = "roc_auc",
) -> alt.LayerChart:
    """One score, with its interval, in each group of a column."""
    if score not in GROUP_SCORES:
        raise InputError(f"The score must be one of {listed(GROUP_SCORES)}.", setting="score")
    key = result.model_key(model)
    return _chart(explain.subgroups_chart(result, key, result.subgroups(column, key, threshold), score))


def contributions(result: Result, row: object, model: str | None = None) -> alt.LayerChart:
    """Why the row with this identifier, or on this line, has its score."""
    key = result.model_key(model)
    explained = explain_row(result, key, find_row(result, str(row)))
    return _chart(explain.contributions_chart(explained, result.results[key].probabilistic))


def decision_tree(result: Result, model: str | None = None) -> alt.LayerChart:
    """The rules of a decision tree."""
    return _chart(tree.tree_chart(result.tree_nodes(model), result.dataset.classes))
