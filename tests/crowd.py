"""Visitors that speak Streamlit's protocol, since thirty browsers would leave the server no processor."""

import asyncio
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from time import perf_counter
from uuid import uuid4

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

# These clients have no cookies, which the check on uploads would ask for.
NO_COOKIES = {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}


@dataclass
class Screen:
    text: str = ""
    errors: list = field(default_factory=list)
    seconds: float = 0
    tables: list = field(default_factory=list)  # when each arrived, and its Arrow bytes


class Client:
    def __init__(self, url):
        self.url = url
        self.session = ""
        self.uploader = ""
        self.request = BackMsg()

    async def __aenter__(self):
        address = f"ws{self.url.removeprefix('http')}/_stcore/stream"
        self.socket = await connect(address, max_size=None, ping_interval=None, open_timeout=120)
        return self

    async def __aexit__(self, *_):
        await self.socket.close()

    async def show(self, page=""):
        began = perf_counter()
        screen = Screen()
        self.request.rerun_script.page_name = page
        await self.socket.send(self.request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv())
            screen.seconds = perf_counter() - began
            if message.WhichOneof("type") != "script_finished":
                self._take(message, screen)
            elif message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return screen

    def _take(self, message, screen):
        element = message.delta.new_element
        assert not element.HasField("exception"), element.exception
        self.session = message.new_session.initialize.session_id or self.session
        if element.file_uploader.label.startswith("Upload"):
            self.uploader = element.file_uploader.id
        screen.text += f" {element.alert.body} {element.markdown.body}".replace("\\", "")
        if element.alert.format == element.alert.ERROR:
            screen.errors.append(element.alert.body.replace("\\", ""))
        if element.HasField("dataframe"):
            screen.tables.append((screen.seconds, element.dataframe.arrow_data.data))

    async def upload(self, contents):
        """Whether the server took the file."""
        file, edge = uuid4().hex, uuid4().hex
        head = f'--{edge}\r\nContent-Disposition: form-data; name="file"; filename="t.csv"\r\n\r\n'.encode()
        parts = [head, contents, f"\r\n--{edge}--\r\n".encode()]
        headers = {
            "Content-Type": f"multipart/form-data; boundary={edge}",
            "Content-Length": sum(map(len, parts)),
        }
        address = f"{self.url}/_stcore/upload_file/{self.session}/{file}"
        try:
            await asyncio.to_thread(
                urllib.request.urlopen, urllib.request.Request(address, parts, headers, method="PUT")
            )
        except urllib.error.URLError:
            return False
        del self.request.rerun_script.widget_states.widgets[:]
        state = self.request.rerun_script.widget_states.widgets.add(id=self.uploader)
        state.file_uploader_state_value.uploaded_file_info.add(file_id=file, name="t.csv", size=len(contents))
        return True


def peak_bytes(process):
    with open(f"/proc/{process.pid}/status") as status:
        return 1024 * next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
