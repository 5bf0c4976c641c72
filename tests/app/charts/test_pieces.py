"""Colours and the pieces that charts are built from."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from tables import customers

from clflab.app.charts import colours, curves, overview, planes
from clflab.app.charts.panels import SIDE, panels
from clflab.app.charts.spec import chart, layer, packed, subject
from clflab.app.report.images import images
from clflab.core import compare
from clflab.core.boundaries.plane import boundaries, generated_plane
from clflab.core.experiment import ModelConfig
from clflab.core.models.registry import MODELS


def test_a_models_colour_does_not_depend_on_the_others(monkeypatch):
    def palette(models):
        return colours.model_palette(compare(customers(), models=models, holdout=0.3).summary)

    alone = palette(["qda"])
    monkeypatch.setattr(colours, "MODELS", {"new": MODELS["lda"]} | MODELS)
    several = palette(["lda", "qda", "lda"])
    assert alone["QDA"] == several["QDA"] == MODELS["qda"].colour
    assert several["LDA"] == MODELS["lda"].colour
    assert len(set(several.values())) == 3


def test_control_characters_become_visible_and_backslashes_stay():
    labels = ["a\x1a", "a\x00", "line\nbreak", "C:\\new\\u0001"]
    spec = chart(layer([{"label": label} for label in labels], "text"), title="\x07")
    assert [row["label"] for row in spec["layer"][0]["data"]["values"]] == [
        "a␚",
        "a␀",
        "line␊break",
        labels[3],
    ]
    assert spec["title"]["text"] == "␇"


def test_the_roc_plot_is_square_stresses_one_model_and_says_what_it_shows():
    table = pd.DataFrame({"x": [0, 1] * 3, "y": [0, 1] * 3, "series": list("aabbcc")})
    spec = curves.roc(table, colours.palette("abc"), stressed="b")
    assert spec["width"] == spec["height"]
    thickest = max(spec["layer"], key=lambda part: part["mark"].get("strokeWidth", 0))
    assert {row["series"] for row in thickest["data"]["values"]} == {"b"}
    assert subject(spec).startswith("Sensitivity (share found) against False alarm rate")


def test_packing_changes_nothing_in_a_picture():
    plane = generated_plane("moons", {})
    spec = overview.boundary_chart(plane, "KNN", *boundaries(plane, [ModelConfig("knn")]))
    assert [len(part["data"]["values"]) for part in packed(spec)["layer"]] == [1, 1]
    plain, unpacked = images([spec, packed(spec)], "png")
    assert plain == unpacked


def test_panels_keep_every_title_and_leave_out_what_lies_beyond_their_plots():
    plane = generated_plane("moons", {})
    (boundary,) = boundaries(plane, [ModelConfig("lda")])
    shades = colours.class_palette(plane.study)
    (left, low), (right, high) = plane.shown(plane.window)
    line = pd.DataFrame(
        {"x": [left, right, right + 1], "y": [low, high, high], "order": range(3), "label": "A"}
    )
    ring = planes.ring([{"x": left - 1, "y": low}, {"x": left, "y": high}], "A ring")
    shading = planes.regions(boundary.regions, shades)
    plain = planes.picture(plane, shading, title="it's plain")
    marked = planes.picture(plane, shading, over=(planes.outlines(line, shades), ring), title="a.b[0]")

    together = panels([plain, marked], 200, 2)
    _, dots, (lines,), (rings,), *_ = (part["data"]["values"] for part in together["layer"])
    assert [len(panel["x"]) for panel in dots] == [len(plane.points)] * 2
    assert (lines["panel"], lines["x"]) == (1, [0, SIDE, None])
    assert (rings["x"], rings["y"]) == ([0], [SIDE])
    drawing = images([together], "svg")[0].decode()
    assert [drawing.count(f">{words}<") for words in ("it's plain", "a.b[0]", "x1", "x2")] == [1, 1, 2, 2]


def test_the_labels_of_a_narrow_range_of_large_numbers_differ():
    plane = replace(generated_plane("moons", {}), centre=np.full(2, 1234567.0), unit=np.full(2, 1e-4))
    *_, across, _, _, _ = panels([planes.picture(plane, title="a")], 200, 2)["layer"]
    labels = across["data"]["values"][0]["label"]
    assert len(set(labels)) == len(labels) > 2


def test_charts_and_the_report_need_neither_streamlit_nor_altair():
    code = (
        "import sys, clflab.app.report.html, clflab.app.charts.tree;"
        "assert not {'streamlit', 'altair', 'vl_convert'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
