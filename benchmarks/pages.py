"""Pages and controls on computed results, in Chromium, against a bare page with one Altair chart."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from clflab.app.navigation import PAGES
from clflab.benchmarks.tables import synthetic
from clflab.core.models.registry import DEFAULT_MODELS
from tests.serving import IDLE, STREAMLIT, Visit, chromium, server

BARE = """
import altair as alt, numpy as np, pandas as pd, streamlit as st

def page(seed):
    def render():
        st.title(f"Page {seed}")
        table = pd.DataFrame(np.random.default_rng(seed).random((200, 2)), columns=["x", "y"])
        st.altair_chart(alt.Chart(table).mark_point().encode(x="x", y="y"))
    return st.Page(render, title=f"Page {seed}", url_path=str(seed))

st.navigation([page(1), page(2)], position="top").run()
"""
# From the click until the run is over, every chart is drawn, and the page has last changed.
CLICK = f"""async (element) => {{
    const idle = {IDLE}, began = performance.now();
    let changed = began;
    // A table's canvas gets its invisible copy for screen readers on a timer, after it is painted.
    const visible = ({{target}}) => !(target.closest ? target : target.parentElement)?.closest("canvas");
    const watcher = new MutationObserver((changes) => changes.some(visible) && (changed = performance.now()));
    const main = document.querySelector('[data-testid="stMain"]');
    watcher.observe(main, {{childList: true, characterData: true, subtree: true}});
    // Painting a chart's canvas changes nothing in the page. Vega ends each painting with this call.
    const brush = CanvasRenderingContext2D.prototype, restore = brush.restore;
    brush.restore = function () {{
        restore.call(this);
        if (this.canvas.classList.contains("marks")) changed = performance.now();
    }};
    element.click();
    while (changed == began || !idle() || performance.now() - changed < 500)
        await new Promise(done => setTimeout(done, 20));
    watcher.disconnect();
    brush.restore = restore;
    return changed - began;
}}"""
TITLES = [PAGES["data"], *(title for name, title in PAGES.items() if name != "data")]
CONTROLS = ["Rates", "Counts", "Threshold", "ROC and confusion"]
ROUNDS = 9


def in_turn(find: Callable[[str], Any], names: list[str]) -> dict[str, float]:
    """Median milliseconds, after a first round that computes the results."""
    rounds = [[find(name).evaluate(CLICK) for name in names] for _ in range(ROUNDS + 1)]
    return {name: median(times) for name, *times in zip(names, *rounds[1:], strict=True)}


def main() -> None:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        (bare := Path(name) / "bare.py").write_text(BARE)
        with server([*STREAMLIT, str(bare)]) as site:
            unit = median(in_turn(Visit(browser, site.url).link, ["Page 2", "Page 1"]).values())
        times = {}
        with server() as site:
            for rows in (1_000, 100_000):
                synthetic(rows, 12, classes=3).to_csv(path := Path(name) / "table.csv", index=False)
                visit = Visit(browser, site.url, width=1600)
                visit.upload(path)
                times[rows] = in_turn(visit.link, TITLES)
                visit.go("Diagnostics")
                controls = visit.page.get_by_test_id("stMain").locator("button, [role=tab]")
                times[rows] |= in_turn(
                    lambda text, found=controls: found.filter(has_text=text).first, CONTROLS
                )
                visit.go("Compare")
                visit.tab("Decision boundaries")
                visit.page.get_by_text("Draw all").click()
                visit.settle()
                times[rows]["Compare, all drawn"] = in_turn(visit.link, ["Data", "Compare"])["Compare"]
                assert visit.panels == len(DEFAULT_MODELS) - 1
                visit.leave()
    table = pd.DataFrame(times)
    ratios = {
        "times the bare page": table[1_000] / unit,
        "100,000 rows over 1,000": table[100_000] / table[1_000],
    }
    print(f"bare page: {unit:.0f} ms", table.assign(**ratios).round(2).to_string(), sep="\n")
