"""Data: what was read, what is used, and how it looks."""

import pandas as pd
import streamlit as st

from clflab.app import state
from clflab.app.charts import curves, scores
from clflab.app.charts.colours import palette
from clflab.app.charts.spec import number
from clflab.app.components import audit, reading_form, show, widgets
from clflab.app.jobs.waiting import computed
from clflab.app.lessons import point_editor
from clflab.core.data.profile import PREVIEW_COLUMNS, column_overview, distribution, preview
from clflab.core.experiment import Upload
from clflab.core.text import counted, quoted

TYPES = ["automatic", "number", "category", "date", "use", "ignore"]


def render() -> None:
    st.title("Data", anchor=False)
    experiment, table, dataset = state.session().experiment, state.table(), state.dataset()
    show.answer(
        f"{counted(dataset.training_rows, 'row')} of {len(table):,} and "
        f"{counted(len(dataset.columns), 'column')} of {len(table.names) - 1:,} are used to predict "
        f"{quoted(dataset.target)}, which has {len(dataset.classes)} classes."
    )
    audit.render(dataset.notices, experiment)
    parts = {
        "table": ("Table", _table),
        "columns": ("Columns", _columns),
        "classes": ("Classes and distributions", _classes),
    }
    if not isinstance(experiment.data.source, Upload):
        parts["points"] = ("Edit points", point_editor.render)
    widgets.sections("data", **parts)


def _table() -> None:
    data, table = state.session().experiment.data, state.table()
    show.table(preview(table), index=True, placeholder="")
    columns = f" and {PREVIEW_COLUMNS} columns" * (len(table.names) > PREVIEW_COLUMNS)
    show.note(f"The first rows{columns} as they were read, by line number.")
    if isinstance(data.source, Upload):
        show.heading("How the file was read")
        reading_form.render(data, table)


def _columns() -> None:
    data, dataset, names = state.session().experiment.data, state.dataset(), state.table().names
    overview, key = computed(column_overview, dataset, names, data), f"types {dataset.key}"

    def retype() -> None:
        edits = {
            names[int(row)]: cells["Type"] for row, cells in st.session_state[key]["edited_rows"].items()
        }
        state.change_data(
            types={name: kind for name, kind in (data.types | edits).items() if kind != "automatic"}
        )

    types = st.column_config.SelectboxColumn(
        options=TYPES, required=True, help="use keeps a column that the audit left out."
    )
    fixed = [name for name in overview.columns if name != "Type"]
    st.data_editor(
        overview,
        key=key,
        on_change=retype,
        hide_index=True,
        disabled=fixed,
        column_config={"Type": types},
        placeholder="",
    )
    show.note(
        "Double-click a type to change it. A missing number becomes the training mean; a blank category is "
        "a level of its own."
    )


def _classes() -> None:
    dataset = state.dataset()
    colours, balance = (
        palette(dataset.classes),
        pd.DataFrame({"name": dataset.classes, "value": dataset.counts}),
    )
    show.chart(scores.bars(balance, "Rows", colours), "Rows in each class.")
    name = widgets.choice("Column", "column", {name: name for name in dataset.columns})
    shares = computed(distribution, dataset, name)
    if "level" in shares:
        picture = scores.shares_by_level(shares, dataset.classes)
    else:
        picture = curves.lines(
            shares,
            number("x", name),
            number("y", "Share of the class's rows", "%", zero=True),
            colours,
            dots=len(shares) < 30,
        )
    show.chart(picture, "All rows. Where the classes' shapes differ, the column helps to tell them apart.")


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
