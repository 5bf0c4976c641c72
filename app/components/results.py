"""A comparison's summary on a page: the same for its maker and for whoever was sent the link."""

from datetime import datetime

import streamlit as st

from clflab.core.evaluation.summary import Summary
from clflab.core.evaluation.verdict import FEW_ROWS
from clflab.core.export.snapshot import Snapshot
from clflab.core.models.registry import MODELS
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import MEANINGS, readable_leaderboard

from ..charts import curves, grids, scores
from ..charts.colours import model_palette
from . import audit, show
from .markdown import escaped


def verdict(summary: Summary) -> None:
    trusted = summary.verdict.beats_baseline and not summary.leak and summary.data.rows_used >= FEW_ROWS
    (st.success if trusted else st.warning)(escaped(summary.verdict.text))
    show.note(wording.task(summary))


def leaderboard(summary: Summary) -> None:
    board = readable_leaderboard(summary)
    columns = {
        name: st.column_config.NumberColumn(format="%.3f", help=f"{name}: {MEANINGS[name]}.")
        for name in board.select_dtypes("number").columns
    }
    columns["Standing"] = st.column_config.TextColumn(
        width=7 * int(board["Standing"].str.len().clip(lower=9).max()) + 30,
        help="Tied models cannot be told from the top one.",
    )
    show.table(board, index=True, column_config=columns, height="content")
    show.note(f"{wording.ranking(summary)} n/a means that a score is not defined for that model.")
    for remark in wording.remarks(summary):
        show.note(remark)


def so_far(summary: Summary) -> None:
    """While models are still running there is no verdict, and so no standing."""
    board = readable_leaderboard(summary)
    board["Standing"] = board["Standing"].where(board["Standing"].isin(["running", "failed"]), "")
    show.table(
        board, dict.fromkeys(board.select_dtypes("number").columns, "%.3f"), index=True, height="content"
    )


def fold_scores(summary: Summary) -> None:
    if any(model.scores[summary.metric] is not None for model in summary.models.values()):
        show.chart(scores.fold_scores(summary), wording.DOTS)


def glossary(summary: Summary) -> None:
    kinds = dict.fromkeys(model.id for model in summary.models.values())
    terms = {MODELS[kind].name: MODELS[kind].about for kind in kinds if kind in MODELS}
    terms |= {
        "Held-out rows": "rows that a model was not trained on",
        "Fold": "one of the parts that take turns at being held out",
    }
    with st.expander("What the models and scores mean"):
        st.markdown("\n".join(f"- **{term}**: {meaning}" for term, meaning in (terms | MEANINGS).items()))


def shared(snapshot: Snapshot, expires: datetime) -> None:
    summary = snapshot.summary
    st.title("Which classifier should I use?")
    verdict(summary)
    audit.render(summary.notices, None)
    show.heading("Scores")
    fold_scores(summary)
    leaderboard(summary)
    if snapshot.roc:
        show.heading("ROC curves")
        show.chart(
            curves.roc(snapshot.roc_curves, model_palette(summary)),
            f"{wording.roc_subject(summary)} {wording.ROC}",
        )
    if model := summary.models.get(summary.verdict.choice or ""):
        show.heading("Right and wrong answers")
        show.chart(
            grids.confusion(model.confusion, list(summary.data.classes), model.name), wording.CONFUSION
        )
    glossary(summary)
    show.note(
        "Shared from Classifier Lab as results only, with no row of the table. This link expires on "
        f"{expires:%d %B %Y}."
    )
    st.button("Try it on your own data", on_click=st.query_params.clear)
