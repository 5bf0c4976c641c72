"""A real dashboard on loopback, and a real browser to look at it. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parent.parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
IDLE = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('h1, [data-testid="stAlert"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], [data-testid="stProgress"]')
    && [...document.querySelectorAll('[data-testid="stVegaLiteChart"]')]
        .every(c => c.querySelector('svg, canvas'))"""
# Counted in the page's own frames too, so that a browser that is short of processor time gets longer.
A_MOMENT = """async () => {
    for (let step = 0; step < 5; step++) {
        await new Promise(done => setTimeout(() => requestAnimationFrame(done), 40));
    }
}"""
# Counts the plots in a chart of panels, as the wide patches of colour on its canvas.
PANELS = """(canvas) => {
    const {data, width, height} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const tinted = (pixel) => Math.abs(data[4 * pixel] - data[4 * pixel + 2]) > 8;
    const middles = (length, inside) => {
        const found = [];
        for (let i = 0, start = 0; i <= length; i++) {
            if (i < length && inside(i)) continue;
            if (i - start > 60) found.push((start + i) >> 1);
            start = i + 1;
        }
        return found;
    };
    const near = (x, y) => [-4, 0, 4].some(step => tinted((y + step) * width + x + step));
    const across = (y) => middles(width, x => near(x, y));
    return middles(height, y => across(y).length).flatMap(across).length;
}"""


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def server(command=STREAMLIT, cwd=ROOT, port=None, base="", **environment):
    """Yields the process, with its address as `url`."""
    port = port or free_port()
    options = ["--server.address", "127.0.0.1", "--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen(
        [*command, *options, "--server.baseUrlPath", base],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
    )
    process.url, process.port = f"http://127.0.0.1:{port}/{base}".rstrip("/"), port
    try:
        for _ in range(600):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), urllib.request.urlopen(f"{process.url}/_stcore/health", timeout=5):
                break
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


class Visit:
    """One visitor in a browser of their own, with a record of console errors and requests."""

    def __init__(self, browser, url, width=1366, height=900, **options):
        self.page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.page.set_default_timeout(180_000)
        self.errors, self.requests = [], []
        self.page.on("console", self._logged)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._connected)
        self.awaits_server = False
        self.open(url)

    def _connected(self, socket):
        """The page can look idle between asking for a run and hearing from a busy server."""

        def sent(frame):
            self.awaits_server |= BackMsg.FromString(frame).HasField("rerun_script")

        def received(frame):
            self.awaits_server &= not ForwardMsg.FromString(frame).HasField("new_session")

        self.socket = socket
        socket.on("framesent", sent)
        socket.on("framereceived", received)

    def _logged(self, message):
        # On a deep link, Streamlit's own client first tries the page's path as the server's root.
        if message.type == "error" and "/_stcore/" not in message.location["url"]:
            self.errors.append(message.text)

    def open(self, url):
        self.page.goto(url)
        self.settle()

    def leave(self):
        """Before its server stops, so that a lost connection is not logged as an error."""
        self.page.goto("about:blank")

    def settle(self):
        for _ in range(2):  # twice, since a click takes a moment to start its run
            self.page.evaluate(A_MOMENT)
            deadline = time.monotonic() + 30
            while self.awaits_server and time.monotonic() < deadline:
                self.page.wait_for_timeout(50)
            self.page.wait_for_function(IDLE)

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    @property
    def lead(self):
        return (
            self.page.get_by_test_id("stMain")
            .get_by_test_id("stAlert")
            .first.inner_text()
            .replace("\u2060", "")
        )

    @property
    def panels(self):
        return self.page.locator(".stVegaLiteChart canvas").evaluate(PANELS)

    def upload(self, file, label="Upload a table", settle=True):
        field = self.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input")
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            field.set_input_files(file)
        if settle:
            self.settle()

    def link(self, title):
        """A page's link in the menu. Those of the teaching pages are behind Learn."""
        links = self.page.locator('[data-testid="stTopNavLink"], [data-testid="stTopNavDropdownLink"]')
        link = links.filter(has_text=title, visible=True).first
        if not link.count():
            self.page.get_by_test_id("stTopNavSection").filter(visible=True).first.click()
        return link

    def go(self, title):
        self.link(title).click()
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def tab(self, name):
        self.click(name, "tab")

    def choose(self, label, option):
        box = (
            self.page.get_by_test_id("stSelectbox")
            .filter(has=self.page.get_by_text(label, exact=True))
            .locator("input")
        )
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, value):
        self.page.get_by_role("spinbutton", name=label).fill(str(value))
        self.page.keyboard.press("Enter")
        self.settle()

    def download(self, name):
        with self.page.expect_download() as arrived:
            self.page.get_by_role("button", name=name).click()
        return Path(arrived.value.path()).read_bytes()
