"""What drives a model: permutation importance on held-out rows (Breiman, 2001), by the table's columns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..diagnostics.decision import positive_values
from ..diagnostics.held_out import tested_folds, tested_units
from ..errors import InputError
from ..evaluation.engine import Workbench, run_models
from ..evaluation.inference.uncertainty import Estimate
from ..judging.comparison import Comparison
from .direction import Moves, direction
from .folds import Fold, over_folds
from .losses import Loss, Scorer, mean_loss
from .stand_ins import stand_ins
from .variants import variant_scores

SAMPLED_ROWS = 10_000
# With a rare class, the sample grows until it holds this many of its rows.
RARE_CLASS_ROWS, MAX_SAMPLED_ROWS = 250, 100_000
# A small fold is shuffled several times over, until it makes up this many rows or cells.
SHUFFLED_ROWS, SHUFFLED_CELLS, MAX_SHUFFLES = 1_500, 60_000, 10
MAX_COLUMNS = 100


@dataclass(frozen=True)
class _Shuffle:
    loss: Loss
    moves: Moves


def importance(comparison: Comparison, key: str) -> pd.DataFrame:
    """How much the ranking metric worsens when each column is shuffled, the most important first.

    Beside `importance` stand its standard `error` and 95% interval (`low`, `high`), the column's `direction`
    and the group where the positive class is `highest`, and the `stand_ins` that tell much the same.
    """
    seed = comparison.experiment.protocol.seed
    task = partial(_shuffles, metric=comparison.metric, positive=comparison.positive, seed=seed)
    folds = over_folds(comparison, key, _sample_size(comparison), task)

    dataset = comparison.dataset
    lines = {}
    for name in {name for fold in folds for name in fold}:
        # A fold that passed a column over counts as 0, or the mean would be of the luckier folds alone.
        loss, error = mean_loss([fold[name].loss if name in fold else Loss() for fold in folds])
        moves = [fold[name].moves for fold in folds if name in fold]
        way = direction(dataset.features, name, moves) if loss.low > 0 else ("", "")
        lines[name] = (loss.mean, error, loss.low, loss.high, *way)
    titles = ["importance", "error", "low", "high", "direction", "highest"]
    table = pd.DataFrame.from_dict(lines, orient="index", columns=titles).reindex(dataset.columns)
    table = table.fillna({"direction": "", "highest": ""}).rename_axis("column")
    table = table.sort_values("importance", ascending=False, kind="stable")
    alike = stand_ins(dataset.features, list(table.index[:MAX_COLUMNS]))
    return table.assign(stand_ins=pd.Series({name: alike.get(name, ()) for name in table.index}))


def loss_without(comparison: Comparison, key: str, column: str) -> Estimate:
    """How much the ranking metric worsens when the model is trained again, on the same folds, without it."""
    comparison.dataset.require_used(column)
    if len(comparison.dataset.columns) == 1:
        raise InputError("That is the only column, so no model can be trained without it.")
    bench = Workbench(comparison.dataset.without([column]), comparison.plan, comparison.experiment.protocol)
    ((_, reduced),) = run_models(bench, [comparison.experiment.configs[key]])
    if reduced.failure:
        raise InputError(reduced.failure)

    folds, units = tested_folds(comparison), tested_units(comparison)
    losses = []
    for number in np.unique(folds):
        rows = folds == number
        scorer = Scorer(comparison.y[rows], comparison.positive, comparison.metric)
        whole, without = (
            scorer.score(result.scores[:, rows], result.predicted[rows], result.probabilistic)
            for result in (comparison.results[key], reduced)
        )
        losses.append(whole.loss_to(without, None if units is None else units[rows]))
    return mean_loss(losses)[0]


def _sample_size(comparison: Comparison) -> int:
    counts = np.bincount(comparison.y)
    wanted = RARE_CLASS_ROWS * len(comparison.y) // counts[counts > 0].min()
    return int(np.clip(wanted, SAMPLED_ROWS, MAX_SAMPLED_ROWS))


def _shuffles(fold: Fold, metric: str, positive: int, seed: int) -> dict[str, _Shuffle]:
    fit, n = fold.fit, len(fold.y)
    copies = int(np.clip(min(SHUFFLED_ROWS // n, SHUFFLED_CELLS // fold.features.size), 1, MAX_SHUFFLES))
    originals = np.tile(np.arange(n), copies)
    features = fold.features.take(originals)
    scorer = Scorer(fold.y[originals], positive, metric)

    own_scores = fit.scores(fold.features)
    scores = own_scores[:, originals]
    intact = scorer.score(scores, fit.rule.decide(scores), fit.probabilistic)
    before = positive_values(scores, fit.probabilistic, positive)
    random = np.random.default_rng([seed, int(fold.rows[0])])
    orders = {
        name: np.concatenate([random.permutation(n) for _ in range(copies)])
        for name in _candidates(fold, own_scores)
    }
    edits = ((name, features.stored(name)[order]) for name, order in orders.items())
    shuffles = {}
    for (name, order), scores in zip(
        orders.items(), variant_scores(fit.scores, features, edits), strict=True
    ):
        shuffled = scorer.score(scores, fit.rule.decide(scores), fit.probabilistic)
        changes = positive_values(scores, fit.probabilistic, positive) - before
        moves = Moves(fold.rows[originals], fold.rows[order], changes)
        loss = intact.loss_to(shuffled, fold.units[originals]) if n > 1 else Loss(np.nan)
        shuffles[name] = _Shuffle(loss, moves)
    return shuffles


def _candidates(fold: Fold, scores: Floats) -> list[str]:
    """All columns or, on a wide table, the categories and the numbers that go most with the model's scores.

    The labels have no say, or the columns that fit them by luck would be picked and then look important.
    """
    names, encoder = fold.features.names, fold.fit.encoder
    if len(names) <= MAX_COLUMNS:
        return names
    numbers = encoder.encode(fold.features).dense
    deviations = numbers - numbers.mean(axis=0)
    spreads = np.linalg.norm(deviations, axis=0)
    closeness = np.full(encoder.width, np.inf)
    covariances = np.abs((scores - scores[:, :1]) @ deviations).max(axis=0)
    closeness[: len(spreads)] = covariances / np.where(spreads > 0, spreads, np.inf)
    ranked = np.take(encoder.sources, np.argsort(-closeness, kind="stable"))
    return list(dict.fromkeys(ranked.tolist()))[:MAX_COLUMNS]
