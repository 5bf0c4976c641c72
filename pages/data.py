"""Data: what was read, what is used, and how it looks."""

import streamlit as st

from clflab.app import state
from clflab.app.charts import overview
from clflab.app.components import audit, reading_form, show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import point_editor
from clflab.core.data.columns.registry import TYPE_CHOICES
from clflab.core.data.profile import PREVIEW_COLUMNS, column_overview, distribution, preview
from clflab.core.evaluation.splits import split_notices
from clflab.core.experiment import Upload
from clflab.core.notices import by_urgency
from clflab.core.text import counted, quoted

AUTOMATIC = "automatic"
TYPES = [AUTOMATIC, *TYPE_CHOICES]
ROW_HEIGHT = 28
MAX_UNSCROLLED_ROWS = 25


def render() -> None:
    st.title("Data", anchor=False)
    experiment = state.session().experiment
    table = state.table()
    dataset = state.dataset()
    show.answer(
        f"The models use {dataset.training_rows:,} of the {counted(len(table), 'row')} and "
        f"{len(dataset.columns):,} of the {counted(len(table.names) - 1, 'other column')} to predict "
        f"{quoted(dataset.target)}, which has {len(dataset.classes)} classes."
    )
    notices = [*dataset.notices, *computed(split_notices, dataset, experiment.protocol.split)]
    audit.render(by_urgency(notices), experiment)
    audit.restore_button(experiment)
    parts = {
        "table": ("Table", _table),
        "columns": ("Columns", _columns),
        "classes": ("Classes and distributions", _classes),
    }
    if len(dataset.columns) == 2 and not isinstance(experiment.data.source, Upload):
        parts["points"] = ("Edit points", point_editor.render)
    widgets.sections("data", **parts)


def _table() -> None:
    data = state.session().experiment.data
    table = state.table()
    show.table(preview(table), index=True, placeholder="")
    columns = f" and {PREVIEW_COLUMNS} columns" if len(table.names) > PREVIEW_COLUMNS else ""
    show.note(f"The first rows{columns} as they were read, by line number.")
    if isinstance(data.source, Upload):
        show.heading("How the file is read")
        reading_form.render(data, table)


def _columns() -> None:
    data = state.session().experiment.data
    names = state.session().columns
    scale = state.session().experiment.protocol.scale
    columns = computed(column_overview, state.dataset(), names, data, scale=scale)
    key = widgets.current_key("types")

    def retype() -> None:
        edited_rows = st.session_state[key]["edited_rows"]
        types = data.types | {names[int(row)]: cells["Type"] for row, cells in edited_rows.items()}
        state.change_data(types={name: chosen for name, chosen in types.items() if chosen != AUTOMATIC})
        widgets.new_key("types")  # so that a refused edit does not stay on show

    types = st.column_config.SelectboxColumn(
        options=TYPES, required=True, help="use keeps a column that the audit left out."
    )
    fixed = [name for name in columns.columns if name != "Type"]
    st.data_editor(
        columns,
        key=key,
        on_change=retype,
        hide_index=True,
        row_height=ROW_HEIGHT,
        height="content" if len(names) <= MAX_UNSCROLLED_ROWS else MAX_UNSCROLLED_ROWS * ROW_HEIGHT,
        disabled=fixed,
        column_config={"Type": types},
        placeholder="",
    )
    show.note(
        "Double-click a type to change it: ignore leaves a column out, and use keeps one that the audit left "
        "out. The buttons at the top of the page reverse the audit's other actions."
    )


def _classes() -> None:
    dataset = state.dataset()
    show.chart(overview.balance_chart(dataset), "Rows in each class.")
    name = widgets.choice("Column", "column", {name: name for name in dataset.columns})
    show.chart(
        overview.distribution_chart(dataset, name, computed(distribution, dataset, name)),
        "All rows. Where the classes' shapes differ, the column helps to tell them apart.",
    )


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
