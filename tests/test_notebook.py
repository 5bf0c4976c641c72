"""The example notebook runs in a real kernel, and its numbers are the page's."""

import json

import nbformat
import pytest
from dashboard import experiment_on, open_page
from nbclient import NotebookClient
from serving import ROOT

from clflab.app.session import Session
from clflab.core import load_model
from clflab.core.experiment import Sample

OURS = ["logistic", "spline_logistic"]


def test_the_example_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "examples" / "own_model.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(result.leaderboard.set_index('model').to_json())"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    html = [output.data.get("text/html", "") for output in outputs if "data" in output]
    assert sum("<strong>Use " in text and "<th>mine</th>" in text for text in html) == 1
    assert sum("vega" in text for text in html) == 2
    assert load_model(tmp_path / "model.json").target == "churned"

    leaderboard = json.loads(outputs[-1].text)
    page = open_page("compare", Session(proposed=experiment_on(Sample("subscribers"), OURS)))
    board = page.dataframe[0].value
    assert len(board) == len(OURS)
    for name, row in board.iterrows():
        assert row["ROC AUC"] == pytest.approx(leaderboard["roc_auc"][name], abs=1e-9)
        assert row["95% interval"] == f"{leaderboard['low'][name]:.3f} to {leaderboard['high'][name]:.3f}"
