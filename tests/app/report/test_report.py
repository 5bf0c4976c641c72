"""The report, and charts as files."""

import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from tables import csv, customers, hostile

from clflab.app.charts import grids
from clflab.app.report.html import report
from clflab.app.report.images import image
from clflab.app.report.methods import settings
from clflab.core import InputError, compare
from clflab.core.data.dataset import build_dataset
from clflab.core.data.sources import source_table
from clflab.core.diagnostics.rows import mistakes
from clflab.core.diagnostics.thresholds import Goal, Sweep
from clflab.core.experiment import Data, Experiment, Generated, ModelConfig
from clflab.core.judging.comparison import run_experiment


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", " ", page.decode()))


def test_hostile_names_and_control_characters_stay_text():
    table = hostile().rename(columns={"=1+1": "=1+1\x1b\uffff"})
    table.iloc[:, 4] = table.iloc[:, 4].str.replace("=2+2", "=2\x1a+2")
    result = compare(csv(table), list(table)[-1], models=["logistic", "knn"])
    page = report(result, with_rows=True, key="logistic").decode()
    assert "&lt;script&gt;" in page
    assert not re.search(r"<(script|img|b|link|image)\b", page)
    for drawing in re.findall(r"<svg.*?</svg>", page):
        ElementTree.fromstring(drawing)
    assert page.count("<svg") == page.count('role="img"') == 8


def test_the_report_covers_the_chosen_model_at_its_threshold():
    result = compare(customers(400), models=["lda", "logistic"], params={"logistic": {"l2": 3}})
    goal = Goal("cost", miss_cost=5, alarm_cost=1)
    outcome = Sweep(result, "logistic").outcome(goal)
    text = text_of(report(result, with_rows=True, key="logistic", goal=goal))
    assert f"At a threshold of {outcome.threshold}, Logistic regression finds {outcome.counts.found} " in text
    assert f"of the {len(mistakes(result, 'logistic', outcome.threshold))} held-out rows that" in text
    for words in ("relies most on “visits”", "calibration slope is", "Odds ratio", "Weak groups"):
        assert words in text
    assert "at 5 for a miss and 1 for a false alarm" in text
    assert "L2 penalty: 3" in text
    assert "{'" not in text
    assert result.summary.data.fingerprint in text


def test_a_generators_settings_are_listed():
    data = Data(Generated("moons", {"rows": 123}))
    dataset = build_dataset(source_table(data.source, data.reading, {}), data)
    lines = settings(run_experiment(Experiment(data, (ModelConfig("lda"),)), dataset))
    (line,) = [line for line in lines if line.startswith("Generator")]
    assert "123" in line
    assert "Noise" in line


def test_no_value_that_few_rows_hold_is_quoted_unless_rows_were_asked_for():
    table = customers(400).assign(
        customer_id=[f"MARK{number}" for number in range(400)],
        joined=pd.date_range("2020-01-01", periods=400).strftime("%Y-%m-%d")[
            np.random.default_rng(0).permutation(400)
        ],
    )
    leavers = np.flatnonzero(table["label"] == "leaves")
    table.loc[leavers[:8], "région"] = "MARK town"
    table.loc[leavers[8], "région"] = "MARK village"
    table.loc[leavers[9], "spend"] = 987654.32
    table.loc[leavers[10], "visits"] = 4321
    table.loc[leavers[11], "joined"] = "1987-06-05"
    table.loc[leavers[12], "label"] = "MARK called to complain"
    table["change"] = table["change"].astype(str).mask(table.index == 3, "MARK ask Ann")
    result = compare(csv(table), "label", models=["logistic"])
    assert not re.search(r"MARK|987,?654|4,?321|1987", text_of(report(result)))
    assert "MARK" in text_of(report(result, with_rows=True))


@pytest.mark.parametrize("repeats", [1, 6])
def test_chinese_labels_are_never_turned(repeats):
    classes = [word * repeats for word in ("好瓜", "坏瓜", "一般")]
    drawing = image(grids.confusion(np.eye(3, dtype=int), classes, ""), "svg").decode()
    labels = [label for label in re.findall(r"<text.*?</text>", drawing) if "好" in label]
    assert len(labels) == 2
    assert not any("rotate" in label for label in labels)


def test_a_chart_is_saved_as_png_and_a_crash_in_drawing_is_one_clear_error():
    spec = grids.confusion(np.eye(2, dtype=int), ["a", "b"], "")
    assert image(spec, "png").startswith(b"\x89PNG")
    with pytest.raises(InputError, match="could not be drawn"):
        image(spec | {"title": "\x1a"}, "png")
