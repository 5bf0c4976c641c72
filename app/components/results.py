"""A comparison's summary on a page: the same for its maker and for whoever was sent the link."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from clflab.core.evaluation.summary import Summary
from clflab.core.experiment import fingerprint
from clflab.core.models.registry import MODELS
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import MEANINGS, STANDING, readable_leaderboard

from ..charts import scores
from . import show, widgets
from .markdown import escaped

# Translucent, so that it suits the light theme and the dark.
RECOMMENDED_ROW = "background-color: rgba(33, 195, 84, 0.22); font-weight: 700"
CHARACTER_WIDTH = 7  # pixels
CELL_PADDING = 30
KEPT_BOARDS = 200
TERMS = {
    "Held-out rows": "rows that a model was not trained on",
    "Fold": "one of the parts that take turns at being held out",
}


def verdict(summary: Summary) -> None:
    advice, details = wording.verdict_parts(summary)
    # A verdict that was stored as one paragraph is too long for a heading.
    lines = [f"#### {escaped(advice)}" if details else escaped(advice)]
    lines += [f"- {escaped(detail)}" for detail in details]
    (st.success if summary.trusted else st.warning)("\n".join(lines))
    show.note(wording.task(summary))


def leaderboard(summary: Summary, beside: Callable[[], None] = lambda: None) -> None:
    """`beside` draws further controls in the heading's row."""
    # They keep to the left, since the table's own toolbar comes up over the right end of this row.
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.subheader("Leaderboard", anchor=False, width="content")
        every_score = widgets.switch("Show every score", "all scores")
        beside()
    _board(summary, short=not every_score, on_a_phone=_on_a_phone())
    show.note(f"{wording.ranking(summary)} n/a means that a score is not defined for that model.")
    for remark in wording.remarks(summary):
        show.note(remark)


def so_far(summary: Summary) -> None:
    """The rows that are ready, while other models are still running."""
    show.note("These scores are final, but their order is provisional until every model has finished.")
    _board(summary, short=True, on_a_phone=_on_a_phone())


def _on_a_phone() -> bool:
    return "Mobi" in st.context.headers.get("User-Agent", "")


# Streamlit replays the table that this drew. Styling its rows would take a third of every run.
@st.cache_data(max_entries=KEPT_BOARDS, show_spinner=False, hash_funcs={Summary: fingerprint})
def _board(summary: Summary, short: bool, on_a_phone: bool) -> None:
    board = readable_leaderboard(summary, short)
    columns = {
        name: st.column_config.NumberColumn(format="%.3f", help=f"{name}: {MEANINGS[name]}.")
        for name in board.select_dtypes("number").columns
    }
    longest = max(map(len, [STANDING, *board[STANDING]]))
    columns[STANDING] = st.column_config.TextColumn(
        width=CHARACTER_WIDTH * longest + CELL_PADDING, help=f"{STANDING}: {MEANINGS[STANDING]}."
    )
    # The names stay in sight while the scores scroll. Streamlit draws them pale then, so only where needed.
    columns[str(board.index.name)] = st.column_config.TextColumn(pinned=on_a_phone)
    board = board.reset_index().set_index(board.index.rename(None))  # an index is drawn pale and unstyled
    styles = pd.DataFrame("", board.index, board.columns)
    verdict = summary.verdict
    if verdict.beats_baseline and verdict.recommended and not verdict.provisional:
        styles.iloc[list(summary.models).index(verdict.recommended)] = RECOMMENDED_ROW
    st.dataframe(
        board.style.apply(lambda _: styles, axis=None),
        column_config=columns,
        hide_index=True,
        row_height=28,
        height="content",
        placeholder="n/a",
        alt="The models' scores on held-out rows, best first",
    )


def fold_scores(summary: Summary) -> None:
    if any(model.scores[summary.metric] is not None for model in summary.models.values()):
        show.chart(scores.fold_scores(summary), wording.DOTS)


def glossary(summary: Summary) -> None:
    used = [MODELS[model.id] for model in summary.models.values() if model.id in MODELS]
    terms = {info.name: info.about for info in used} | TERMS | MEANINGS
    lines = "\n".join(f"- **{term}**: {meaning}" for term, meaning in terms.items())
    widgets.drawer("What the models and scores mean", lambda: st.markdown(lines))
