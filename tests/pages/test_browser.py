"""The dashboard in Chromium, on servers that the tests start on loopback."""

import io
import re
import shutil
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from dashboard import experiment_on
from serving import Visit, free_port, server
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from tables import csv, customers, hostile

from clflab.app.choices import Choices
from clflab.app.sharing import links
from clflab.core import compare, load_model
from clflab.core.experiment import MAX_EDITED_POINTS, Data, Experiment, ModelConfig, Points, Sample
from clflab.core.models.registry import TEXTBOOK_MODELS

# With the textbook models alone, a page costs a fraction of the full line-up's time.
QUICK = f"?x={links.encode(Choices(experiment_on(Sample('breast_cancer'), TEXTBOOK_MODELS)))}"
NOTE_WIDTHS = """() => {
    window.widths = new Set();
    const pictures = () => document.querySelectorAll(".stVegaLiteChart canvas");
    const note = () => pictures().forEach(canvas => canvas.width > 1 && widths.add(canvas.width));
    new MutationObserver(note).observe(document.body, {subtree: true, attributeFilter: ["width"]});
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    store = f"sqlite:///{tmp_path_factory.mktemp('store') / 'shares.db'}"
    with server(CLFLAB_DATABASE_URL=store) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens visits, and afterwards holds each to no console error and no request that leaves the host."""
    visits = []

    def opened(url, **options):
        visits.append(Visit(browser, url, **options))
        return visits[-1]

    yield opened
    for done in visits:
        done.page.context.close()
        assert done.errors == []
        assert [
            url for url in done.requests if not re.match(r"(blob:)?http://127\.0\.0\.1:|data:", url)
        ] == []


def table(frame, name="table.csv"):
    return {"name": name, "mimeType": "text/csv", "buffer": frame if isinstance(frame, bytes) else csv(frame)}


def shared(maker, with_data=False):
    maker.go("Export")
    if with_data:
        maker.page.get_by_text("Include the data").click()
        maker.settle()
    maker.page.get_by_test_id("stBaseButton-primary").click()
    maker.settle()
    return maker.page.get_by_test_id("stCode").first.inner_text()


def test_real_files_need_no_click_after_the_upload(site, visit, reference):
    user = visit(site.url)
    for name in ("Telco-Customer-Churn.csv", "titanic_train.csv", "penguins.csv"):
        user.upload(reference / "real" / name)
        assert user.lead.split() == compare(reference / "real" / name).summary.verdict.text.split()
        assert user.page.get_by_test_id("stVegaLiteChart").count() >= 1


@pytest.mark.parametrize("page", ["compare", "perceptron"])
def test_a_deep_link_works_on_a_cold_server(visit, page):
    with server() as cold:
        user = visit(f"{cold.url}/{page}{QUICK}")
        assert user.page.get_by_role("tab").count() >= 3
        assert "Upload a table" in user.page.get_by_test_id("stSidebar").inner_text()


def test_a_link_survives_moving_reloading_and_a_restart(visit):
    with server() as first:
        maker = visit(f"{first.url}/{QUICK}")
        maker.choose("Data", "Generated: XOR")
        maker.choose("Positive class", "A")
        verdict = maker.lead
        maker.go("Diagnostics")
        maker.tab("Threshold")
        maker.choose("Choose the threshold by", "Best F1")
        link, seen = maker.page.url, maker.lead
        maker.leave()
    with server(port=first.port):
        reader = visit(link)
        assert reader.lead == seen
        reader.go("Compare")
        reader.open(reader.page.url)
        assert reader.lead == verdict
        reader.leave()


def test_back_returns_to_the_last_page(site, visit):
    user = visit(f"{site.url}/{QUICK}")
    user.choose("Data", "Sample: Iris")
    user.go("Data")
    user.go("Training")
    for title in ("Data", "Which classifier should I use?"):
        with user.socket.expect_event("framesent"):  # until it asks for a run, the old page looks idle
            user.page.go_back()
        user.settle()
        assert user.text.startswith(title)


def test_a_new_page_gets_its_address_before_the_browser_records_it(site, visit):
    user, kinds = visit(f"{site.url}/{QUICK}"), []
    user.socket.on(
        "framereceived", lambda frame: kinds.append(ForwardMsg.FromString(frame).WhichOneof("type"))
    )
    entries = user.page.evaluate("history.length")
    user.go("Data")
    assert kinds.index("page_info_changed") < kinds.index("navigation")
    assert user.page.evaluate("history.length") == entries + 1


def test_a_setting_is_changed_in_the_sidebar_and_a_lesson_opened_from_it(site, visit):
    user = visit(f"{site.url}/{QUICK}")
    for drawer in ("Scoring and splits", "Lessons"):
        user.page.get_by_text(drawer, exact=True).click()
        user.settle()
    user.go("Diagnostics")
    user.type("Folds", 4)
    assert "4-fold" in user.text
    user.click("When QDA beats LDA", "link")
    assert user.lead.startswith("Expect QDA")


def test_a_click_before_the_sidebar_is_drawn_changes_nothing_in_it(site, visit):
    user, held = visit(f"{site.url}/{QUICK}"), []
    user.page.route(re.compile(r"/(Selectbox|ButtonGroup)\.[^/]*js"), lambda route: held.append(route))
    user.page.goto(f"{site.url}/training?lesson=rate")
    user.page.get_by_role("tab").first.click()
    user.page.wait_for_timeout(1000)
    assert held
    for route in held:
        route.continue_()
    user.page.unroute_all()
    user.settle()
    user.page.get_by_role("tab").nth(1).click()
    user.settle()
    sidebar = user.page.get_by_test_id("stSidebar")
    assert sidebar.get_by_role("combobox").first.input_value().startswith("Generated")
    assert "needs a model" not in user.text


def test_after_a_reload_the_same_file_brings_the_choices_back(site, visit):
    user = visit(f"{site.url}/data{QUICK}")
    user.upload(table(customers()))
    user.choose("Target", "région")
    user.open(user.page.url)
    user.upload(table(customers()))
    assert "predict “région”" in user.lead


def test_two_servers_on_one_postgresql_open_each_others_links(visit, postgres_url):
    with (
        server(CLFLAB_DATABASE_URL=postgres_url) as first,
        server(CLFLAB_DATABASE_URL=postgres_url) as second,
    ):
        maker = visit(f"{first.url}/{QUICK}")
        maker.upload(table(customers()))
        verdict = maker.lead
        reader = visit(shared(maker, with_data=True).replace(first.url, second.url))
        assert reader.lead == verdict
        maker.open(shared(reader).replace(second.url, first.url))
        assert maker.lead == verdict
        assert "results only" in maker.text
        for user in (maker, reader):
            user.leave()


def test_a_recipients_open_tab_is_refused_after_a_revoke(site, visit):
    maker = visit(f"{site.url}/data{QUICK}")
    maker.upload(table(customers()))
    reader = visit(shared(maker, with_data=True))
    assert reader.lead.startswith("The models use 200 of the 200 rows")  # the page that the maker was on
    maker.page.get_by_role("button", name="Revoke", exact=True).click()
    maker.settle()
    reader.go("Export")
    assert "was revoked" in reader.lead
    reader.open(reader.page.url)
    assert "was revoked" in reader.lead
    assert "200 rows" not in reader.text


def test_an_analyst_sets_a_threshold_and_scores_a_new_file(site, visit):
    user, new = visit(f"{site.url}/{QUICK}"), customers(40, seed=3).drop(columns="label")
    user.upload(table(customers()))
    user.go("Diagnostics")
    user.tab("Threshold")
    user.type("Cost of a miss", 10)
    user.type("Cost of a false alarm", 1)
    threshold = float(re.search(r"threshold of ([\d.]+),", user.lead)[1])
    user.go("Export")
    user.tab("Use the model")
    model = load_model(user.download("Model (JSON)"))
    assert model.threshold == pytest.approx(threshold, rel=0.01)
    user.upload(table(new), "Table to score")
    scored = pd.read_csv(io.BytesIO(user.download("Predictions (CSV)")))
    assert list(scored["prediction"]) == list(model.predict(new)["prediction"])
    user.tab("Report and tables")
    assert b"<svg" in user.download("Report (HTML)")


def test_a_bad_upload_keeps_the_last_and_can_be_repaired(site, visit):
    user = visit(f"{site.url}/{QUICK}")
    user.upload(table(customers()))
    user.upload(table(csv(customers(seed=1), sep=":"), "colons.txt"))
    assert "only one column" in user.lead
    assert "200 rows of table.csv" in user.text
    user.page.get_by_text("How the file is read", exact=True).click()
    user.settle()
    user.choose("Delimiter", "colon")
    assert "200 rows of colons.txt" in user.text


def test_hostile_names_stay_text_on_every_page(site, visit):
    user = visit(f"{site.url}/{QUICK}")
    user.upload(table(hostile(), "![f](pixel.png).csv"))
    assert "<script>alert(1)</script>" in user.text
    for title in ("Data", "Diagnostics", "Perceptron", "LDA"):
        user.go(title)
        for tab in user.page.get_by_role("tab").all()[1:4]:
            tab.click()
            user.settle()
    assert [url for url in user.requests if "pixel" in url] == []


def test_a_click_on_a_chart_picks_a_cell(site, visit):
    user = visit(f"{site.url}/diagnostics{QUICK}")
    user.tab("Mistakes, row by row")
    user.page.get_by_test_id("stVegaLiteChart").locator(".mark-rect path").first.click(
        position={"x": 9, "y": 9}
    )
    user.settle()
    assert re.search(r"\b35\d rows\.", user.text)  # the benign rows that were classed as benign


def test_each_of_many_pictures_is_drawn_at_one_width_and_can_be_saved(site, visit):
    user = visit(f"{site.url}/{QUICK}", width=1600)
    user.choose("Data", "Generated: XOR")
    user.go("Data")
    user.page.evaluate(NOTE_WIDTHS)
    user.go("Compare")
    assert user.page.evaluate("widths.size") == 1
    assert user.panels == len(TEXTBOOK_MODELS) - 1
    user.click("Save")
    assert user.page.get_by_role("button", name="SVG").count() == len(TEXTBOOK_MODELS) - 1
    with user.page.expect_download() as arrived:
        user.page.get_by_role("button", name="SVG").nth(1).click()
    assert arrived.value.path().read_bytes().startswith(b"<svg")
    user.page.set_viewport_size({"width": 390, "height": 800})
    user.settle()
    assert user.panels == len(TEXTBOOK_MODELS) - 1


def test_the_leaderboards_toolbar_covers_no_control(site, visit):
    page = visit(f"{site.url}/{QUICK}").page
    board = page.get_by_test_id("stDataFrame")
    board.hover()
    toolbar = board.get_by_test_id("stElementToolbarButtonContainer").bounding_box()
    pin = page.get_by_role("button", name="Pin this result").bounding_box()
    assert pin["x"] + pin["width"] < toolbar["x"]


def test_long_work_shows_results_as_they_come_and_can_be_cancelled(site, visit):
    random = np.random.default_rng(0)
    large = pd.DataFrame(random.standard_normal((20_000, 20)).round(2)).rename(columns="x{}".format)
    slow = [ModelConfig("lda"), ModelConfig("perceptron", {"epochs": 100_000})]  # noise never lets it stop
    user = visit(f"{site.url}/data?x={links.encode(Choices(Experiment(models=tuple(slow))))}")
    user.upload(table(large.assign(label=random.integers(2, size=len(large)))))
    user.link("Compare").click()
    for standing in ("running", "provisional"):
        user.page.locator("td", has_text=standing).first.wait_for(state="attached")
    user.click("Cancel")
    assert user.lead.startswith("Cancelled")
    user.choose("Data", "Sample: Wine")
    assert "178 rows of Wine" in user.text


def longest_link():
    """As many points as can be edited, with as many digits as are let through."""
    random = np.random.default_rng(0)
    coordinates = random.uniform(-9, 9, (MAX_EDITED_POINTS, 2))
    for digits in range(12, 0, -1):
        points = Points(tuple((x, y, "AB"[x < y]) for x, y in coordinates.round(digits).tolist()))
        if links.fits_an_address(points):
            break
    text = links.encode(Choices(Experiment(Data(points))))
    assert 5_000 < len(text) <= links.MAX_CHARACTERS
    return text


NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http { access_log off; server { listen 127.0.0.1:%d;
%s
} }"""


def test_the_manuals_reverse_proxy_serves_a_sub_path(visit, tmp_path, manual):
    if not shutil.which("nginx"):
        pytest.skip("there is no nginx on the PATH")
    with server(base="ml-training") as behind:
        (location,) = manual("hosting.md", "nginx")
        location = location.replace("8501", str(behind.port)).replace("/lab/", "/ml-training/")
        port = free_port()
        root = f"http://127.0.0.1:{port}/ml-training/"
        (tmp_path / "nginx.conf").write_text(NGINX % (port, location))
        with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf"]) as proxy:
            try:
                time.sleep(0.5)
                maker = visit(root + QUICK)
                maker.upload(table(customers()))
                verdict, link = maker.lead, shared(maker)
                assert link.startswith(f"{root}?s=")
                maker.open(link)
                assert maker.lead == verdict
                maker.open(f"{root}data?x={longest_link()}")
                assert maker.lead.startswith("The models use 400 of the 400 rows")
                maker.leave()
            finally:
                proxy.kill()
