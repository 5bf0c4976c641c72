"""Drives the real pages with no browser, through Streamlit's AppTest."""

import json
import logging

from serving import ROOT
from streamlit.testing.v1 import AppTest

from clflab.app.state import Session
from clflab.core.data.sources import describe_upload
from clflab.core.experiment import Data, Experiment

logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True

SECTIONS = {
    "compare": ["boundaries", "pairs", "tuning"],
    "data": ["table", "columns", "classes", "points"],
    "diagnostics": ["overview", "threshold", "calibration", "rows", "disagreement", "importance"],
    "export": ["link", "files", "model"],
    "training": ["curves", "race", "rates", "landscape", "penalty", "degree"],
    "perceptron": ["steps", "pocket", "lines", "dual", "kernels"],
    "bounds": ["losses", "chain", "rows", "dimension", "mistakes"],
    "discriminants": [
        "sides",
        "scores",
        "assumptions",
        "feature",
        "coefficients",
        "flexibility",
        "scenarios",
    ],
    "multiclass": ["regions", "votes", "problems", "masking"],
}


def uploaded(contents, name="table.csv", **data):
    upload = describe_upload(name, contents)
    return Session(files={upload.sha256: contents}, proposed=Experiment(Data(upload, **data)))


def open_page(page, session=None, query=None, **view):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=120)
    if page != "compare":
        app.switch_page(f"pages/{page}.py")
    app.session_state["session"] = session = session or Session()
    app.session_state["drawers"] = dict.fromkeys(["Model settings", "Scoring and splits", "Lessons"], True)
    session.view |= view
    app.query_params.update(query or {})
    return app.run()


def every_section(session):
    """Yields each section's name and its app, with one session carried through all pages."""
    for page, sections in SECTIONS.items():
        app = None
        for section in sections:
            session.view[page] = section
            app = app.run() if app else open_page(page, session)
            yield f"{page}/{section}", app


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("vega_lite_chart")]


def words(app):
    """The page's sentences, with Markdown's escapes taken out."""
    parts = [
        *app.main.success,
        *app.main.info,
        *app.main.warning,
        *app.main.error,
        *app.main.markdown,
        *app.main.caption,
    ]
    return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def faults(app):
    """Exceptions, and charts with nothing in them."""
    empty = [spec for spec in charts(app) if not any(layer["data"]["values"] for layer in spec["layer"])]
    return [*(error.message for error in app.exception), *["an empty chart"] * len(empty)]
