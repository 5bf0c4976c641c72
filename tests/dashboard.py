"""Drives the real pages with no browser, through Streamlit's AppTest."""

import json
import logging

from serving import ROOT
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from clflab.app.components import refusals as refusing
from clflab.app.navigation import HOME, PAGES
from clflab.app.session import KEY, Session
from clflab.core.data.sources import describe_upload
from clflab.core.experiment import Data, Experiment, ModelConfig

logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True

DRAWERS = {"Generator settings", "Model settings", "Scoring and splits", "Lessons"}


def uploaded(contents, name="table.csv", models=None, **data):
    """A visit that has just uploaded a file. `models` are ids; a short line-up keeps a test quick."""
    upload = describe_upload(name, contents)
    return Session(files={upload.sha256: contents}, proposed=experiment_on(upload, models, **data))


def experiment_on(source, models=None, **data):
    if models is None:
        return Experiment(Data(source, **data))
    return Experiment(Data(source, **data), tuple(map(ModelConfig, models)))


def open_page(page, session=None, query=None, **view):
    app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=300)
    app.session_state[KEY] = session = session or Session()
    session.controls.open_drawers |= DRAWERS
    session.view |= view
    app.query_params.update(query or {})
    return go(app, page)


def go(app, page):
    """AppTest.switch_page knows only pages that are files, and these are functions."""
    app._page_hash = calc_hash("home" if page == HOME else page)
    return app.run()


def upload(app, name, contents, label="Upload a table"):
    return labelled(app.file_uploader, label).upload(name, contents).run()


def choose(app, label, value):
    return labelled(app.selectbox, label).select(value).run()


def shown(app, label):
    return labelled(app.selectbox, label).value


def click(app, label):
    return labelled(app.button, label).click().run()


def visit_of(app):
    return app.session_state[KEY]


def labelled(widgets, label):
    (widget,) = [widget for widget in widgets if widget.label == label]
    return widget


def every_section(session, pages=PAGES):
    """Yields each section's name and its app, with one session carried through all pages."""
    app = None
    for page in pages:
        session.view.pop(page, None)
        app = go(app, page) if app else open_page(page, session)
        first, *others = session.controls.sections.get(page, [""])
        yield f"{page}/{first}", app
        for section in others:
            session.view[page] = section
            yield f"{page}/{section}", app.run()


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("vega_lite_chart")]


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


def words(app):
    """The page's sentences, with Markdown's escapes taken out."""
    main = app.main
    parts = [*main.success, *main.info, *main.warning, *main.error, *main.markdown, *main.caption]
    return plain(" ".join(part.value for part in parts))


def refusals(app):
    """What the page, or a part of it, said instead of drawing itself."""
    parts = [*app.error, *(warning for warning in app.warning if warning.icon == refusing.ICON)]
    return [plain(part.value) for part in parts]


def faults(app):
    """Exceptions, and charts with nothing in them."""
    empty = [spec for spec in charts(app) if not any(layer["data"]["values"] for layer in spec["layer"])]
    return [*(error.message for error in app.exception), *("an empty chart" for _ in empty)]
