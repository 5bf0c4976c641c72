"""A teaching page's layout. Its sentence, chart, main control and formulas fit a 1366 × 768 projector."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import streamlit as st

from clflab.core.lessons.wording.pieces import Explanation, Formula

from .. import navigation
from ..charts.colours import Palette
from ..charts.lesson_charts import enlarged
from ..charts.spec import Spec
from ..components import show, widgets
from ..components.markdown import escaped
from ..sharing import address
from .gallery import LESSONS, neighbours

STYLE = Path(__file__).with_name("wall.css")
HEIGHT = 340  # of a chart's plot
HALF_HEIGHT = 135  # where there are two rows of pictures
NARROWEST = 180


def style() -> None:
    """The shell calls this. A page's own style would go at every click, and all would be laid out twice."""
    st.html(STYLE)


def page(name: str, title: str, **parts: tuple[str, Callable[[], None]]) -> None:
    """The title, the way to the next lesson, and the page's sections."""
    before, after = neighbours(name, widgets.chosen(name, dict.fromkeys(parts, "")) if parts else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="stretch")
        if before:
            _link(before, "Previous lesson", ":material/arrow_back:", "left")
        if after:
            label = f"{'Next' if before or not parts else 'Lesson'}: {LESSONS[after].title}"
            _link(after, label, ":material/arrow_forward:", "right")
    if parts:
        widgets.sections(name, **parts)


def _link(lesson: str, label: str, icon: str, side: Literal["left", "right"]) -> None:
    target = navigation.page(LESSONS[lesson].page)
    st.page_link(
        target, label=label, icon=icon, icon_position=side, query_params=address.lesson_query(lesson)
    )


class Slide:
    """Places that are filled in any order. What a section draws after this goes below them."""

    def __init__(self) -> None:
        self._sentence = st.container(key="slide_sentence")
        self.picture, beside = st.container(key="slide").columns([62, 38], gap="medium")
        self.controls = beside.container(horizontal=True, vertical_alignment="bottom", key="slide_controls")
        self._formulas = beside.container(key="slide_formulas", gap="xsmall")
        self._caption = st.container()
        self.settings = widgets.row()  # the controls that a lecture seldom needs

    def explain(self, explanation: Explanation) -> None:
        with self._sentence:
            show.answer(explanation.sentence)
        with self._formulas:
            typeset(explanation.formulas)

    def draw(self, specs: Sequence[Spec], how_to_read: str, columns: int = 2) -> None:
        with self.picture:
            large = [enlarged(spec) for spec in specs]
            if len(large) == 1:  # a grid would hold it back until the grid had measured itself
                show.chart(large[0], how_to_read)
            else:
                show.charts(large, how_to_read, narrowest=NARROWEST, max_columns=columns)

    def draw_planes(
        self, specs: Sequence[Spec], how_to_read: str, colours: Palette, columns: int = 2
    ) -> None:
        with self.picture:
            show.pictures(list(map(enlarged, specs)), how_to_read, colours, NARROWEST, columns)

    def caption(self, how_to_read: str) -> None:
        with self._caption:
            show.note(how_to_read)


def typeset(formulas: Sequence[Formula]) -> None:
    for formula in formulas:
        st.markdown(escaped(formula.caption))
        st.latex(formula.tex)
