"""A comparison as one HTML file that opens offline. It has no script, and fetches nothing."""

from collections.abc import Iterator

from clflab.core.diagnostics.rows import Thresholds
from clflab.core.diagnostics.thresholds import Goal, Sweep
from clflab.core.export.snapshot import Snapshot
from clflab.core.judging.comparison import Comparison
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import MEANINGS, readable_leaderboard

from ..charts import curves, grids, scores
from ..charts.colours import model_palette
from ..charts.diagnostics import model_confusion
from .blocks import Block, Figure, bullets, document, heading, note, paragraph, table
from .chosen_model import chosen_model, wrong_rows
from .methods import methods, settings

SMALL_MATRIX, LARGE_MATRIX = 300, 470  # widths in pixels


def report(
    comparison: Comparison,
    with_rows: bool = False,
    key: str | None = None,
    goal: Goal | None = None,
    thresholds: Thresholds | None = None,
) -> bytes:
    """It covers the model `key`, by default the recommended one, at the threshold that `goal` asks for.

    `thresholds` are those of the other models, for their confusion matrices.
    """
    summary = comparison.summary
    key = key or summary.verdict.choice
    if key not in comparison.fitted_models:
        key = next(iter(comparison.fitted_models), None)
    advice, details = wording.verdict_parts(summary)
    blocks: list[Block] = [
        heading("Which classifier should I use?", 1),
        paragraph(advice, "verdict"),
        paragraph(" ".join(details)),
        note(wording.task(summary)),
        heading("Audit"),
        bullets([notice.text for notice in summary.notices] or ["Nothing in the data needed attention."]),
        *_leaderboard(comparison),
    ]
    outcome = None
    if key:
        outcome = Sweep(comparison, key).outcome(goal or Goal())
        blocks += _every_model(comparison, key, {**(thresholds or {}), key: outcome.threshold})
        blocks += chosen_model(comparison, key, outcome)
        if with_rows:
            blocks += wrong_rows(comparison, key, outcome.threshold)
    blocks += [
        heading("Methods"),
        paragraph(methods(comparison, key, outcome)),
        heading("Settings"),
        bullets(settings(comparison)),
        heading("What the scores mean"),
        bullets(f"{term}: {meaning}" for term, meaning in MEANINGS.items()),
    ]
    return document(f"Classifier Lab: {summary.data.name}", blocks)


def _leaderboard(comparison: Comparison) -> Iterator[Block]:
    summary = comparison.summary
    main = readable_leaderboard(summary, short=True)
    yield heading("Leaderboard")
    yield table(main.reset_index())
    yield note(f"{wording.ranking(summary)} Here each model decides at its own threshold.")
    yield bullets(wording.remarks(summary))
    if any(model.scores[summary.metric] is not None for model in summary.models.values()):
        yield Figure([scores.fold_scores(summary)], wording.DOTS)
    yield heading("The other scores", 3)
    yield table(readable_leaderboard(summary).drop(columns=main.columns).reset_index())


def _every_model(comparison: Comparison, chosen: str, thresholds: Thresholds) -> Iterator[Block]:
    summary, classes = comparison.summary, comparison.dataset.classes
    snapshot = Snapshot.of(comparison)
    if snapshot.roc:
        roc = curves.roc(snapshot.roc_curves, model_palette(summary), stressed=comparison.names[chosen])
        yield heading("ROC curves")
        yield Figure([roc], f"{wording.roc_subject(summary)} {wording.ROC}")
    width = SMALL_MATRIX if len(classes) <= grids.MAX_ROOMY_CLASSES else LARGE_MATRIX
    matrices = [
        model_confusion(comparison, key, thresholds.get(key)) | {"width": width}
        for key in comparison.fitted_models
    ]
    yield heading("Confusion matrices")
    yield Figure(matrices, wording.CONFUSION)
