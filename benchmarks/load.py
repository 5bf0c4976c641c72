"""Thirty visitors at once on one loopback server, each uploading a table of their own.

They speak Streamlit's protocol directly, since thirty browsers would leave the server no processor.
"""

import asyncio
import urllib.request
from time import perf_counter
from uuid import uuid4

import numpy as np
import pandas as pd
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from clflab.app.components.markdown import escaped
from clflab.benchmarks.tables import synthetic
from clflab.core import compare
from tests.serving import server

VISITORS = 30
PAGES = ["data", "diagnostics", "training", "discriminants", "export"]


class Client:
    def __init__(self, socket: ClientConnection, url: str) -> None:
        self.socket, self.url = socket, url
        self.session, self.uploader, self.request = "", "", BackMsg()
        self.seconds: dict[str, float] = {}

    async def run(self, step: str, page: str = "") -> list[str]:
        """The page's alerts, once it has finished."""
        began, alerts = perf_counter(), []
        self.request.rerun_script.page_name = page
        await self.socket.send(self.request.SerializeToString())
        while (message := ForwardMsg.FromString(await self.socket.recv())).WhichOneof(
            "type"
        ) != "script_finished":
            element = message.delta.new_element
            self.session = message.new_session.initialize.session_id or self.session
            self.uploader = self.uploader or element.file_uploader.id
            assert not element.HasField("exception"), element.exception
            assert element.alert.format != element.alert.ERROR, element.alert.body
            alerts += filter(None, [element.alert.body])
        self.seconds[step] = perf_counter() - began
        return alerts

    async def upload(self, contents: bytes) -> None:
        file, edge = uuid4().hex, uuid4().hex
        head = f'--{edge}\r\nContent-Disposition: form-data; name="file"; filename="t.csv"\r\n\r\n'
        request = urllib.request.Request(
            f"{self.url}/_stcore/upload_file/{self.session}/{file}",
            head.encode() + contents + f"\r\n--{edge}--\r\n".encode(),
            {"Content-Type": f"multipart/form-data; boundary={edge}"},
            method="PUT",
        )
        await asyncio.to_thread(urllib.request.urlopen, request)
        state = self.request.rerun_script.widget_states.widgets.add(id=self.uploader)
        state.file_uploader_state_value.uploaded_file_info.add(file_id=file, name="t.csv", size=len(contents))


async def visit(url: str, contents: bytes, verdict: str) -> dict[str, float]:
    async with connect(f"ws{url[4:]}/_stcore/stream", max_size=None, ping_interval=None) as socket:
        client = Client(socket, url)
        await client.run("landing page")
        await client.upload(contents)
        assert escaped(verdict) in await client.run("upload to verdict"), "not this visitor's result"
        for page in PAGES:
            await client.run(page, page)
        assert escaped(verdict) in await client.run("back to compare"), "not this visitor's result"
        return client.seconds


async def crowd(url: str, tables: list[tuple[bytes, str]]) -> list[dict[str, float]]:
    await visit(url, *tables[0])  # loads the compiled loops
    return await asyncio.wait_for(asyncio.gather(*(visit(url, *table) for table in tables[1:])), 600)


def main() -> None:
    rows = [*np.geomspace(300, 10_000, VISITORS).astype(int), 100_000]
    files = [synthetic(count, 12, categories=3, levels=6).to_csv(index=False).encode() for count in rows]
    tables = [(contents, compare(contents).summary.verdict.text) for contents in files]
    # These clients have no cookies, which the check on uploads would ask for.
    with server(STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION="false") as site:
        seconds = pd.DataFrame(asyncio.run(crowd(site.url, tables)))
        with open(f"/proc/{site.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    print(seconds.quantile([0.5, 0.95, 1]).T.round(2))
    print(
        f"{len(seconds)} visitors, no error, every verdict their own; peak memory {peak / 1e6 * 1.024:.2f} GB"
    )
