"""The Explain page's controls."""

import re

import altair as alt
from dashboard import charts, choose, faults, labelled, open_page, refusals, uploaded, visit_of, words
from streamlit.testing.v1 import AppTest
from tables import csv, customers


def opened(section, model):
    table = customers(300).assign(customer_id=[f"C{number:04}" for number in range(300)])
    return open_page(
        "explain", uploaded(csv(table), models=["logistic", "tree"]), explain=section, model=model
    )


def test_a_row_is_found_and_a_changed_value_belongs_to_that_row_and_column():
    app = opened("row", "logistic")
    labelled(app.text_input, "Find a row by its identifier").set_value("C0007").run()
    assert "gives row “C0007”" in words(app)
    choose(app, "Change", "visits")
    labelled(app.text_input, "To").set_value("30").run()
    assert re.search(r"With “visits” at “30” .* a chance of (under )?0\.\d%", words(app))
    assert "With “" not in words(choose(app, "Change", "spend"))
    labelled(app.text_input, "Find a row by its identifier").set_value("nobody").run()
    assert "No row" in refusals(app)[0]


def test_a_tree_is_drawn_and_borrows_logistic_regressions_odds_ratios():
    app = opened("tree", "tree")
    assert "sorts the rows into 8 groups" in words(app)
    assert not faults(app)
    alt.LayerChart.from_dict(*charts(app))
    visit_of(app).view["explain"] = "odds"
    assert "these are another model's" in words(app.run())
    assert "not causes" in words(app)


def test_a_table_shows_no_minus_sign_on_a_zero():
    def page():
        import pandas as pd

        from clflab.app.components import show

        show.table(pd.DataFrame({"a": [-0.0004, -0.0006, None]}), {"a": "%+.3f"})

    shown = AppTest.from_function(page).run().dataframe[0].value["a"]
    assert [f"{value:.3f}" for value in shown] == ["0.000", "-0.001", "nan"]
