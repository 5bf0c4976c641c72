"""A real server that is told it has 1.5 GB, and is killed, as a host would, if it ever holds more."""

import asyncio
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest
from crowd import NO_COOKIES, Client, peak_bytes
from serving import server
from tables import csv, customers

HOST_BYTES = 1_500_000_000


def kill_past_the_cap(process):
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(process.pid)
        while watched.memory_info().rss <= HOST_BYTES:
            with suppress(psutil.TimeoutExpired):
                watched.wait(0.02)
        process.kill()


async def visit(url, contents):
    """What the visitor is shown, or None if the server does not take their file."""
    async with Client(url) as client:
        await client.show("data")
        if not await client.upload(contents):
            return None
        await client.show("data")
        return await client.show()  # with the uploader's old state, as a slow browser would send it


def repeated_to(size, contents):
    header, _, rows = contents.partition(b"\n")
    return header + b"\n" + rows * (size // len(rows))


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_thirty_visitors_and_a_500_mb_upload_leave_the_server_up():
    sizes = [2_000 + visitor for visitor in range(30)]
    files = [csv(customers(rows, seed=rows)) for rows in sizes]
    large = [repeated_to(size, files[0]) for size in (500_000_000, 90_000_000)]

    async def crowd(url):
        return await asyncio.gather(*(visit(url, contents) for contents in [*large, *files]))

    with server(CLFLAB_MEMORY_BYTES=str(HOST_BYTES), **NO_COOKIES) as site:
        threading.Thread(target=kill_past_the_cap, args=(site,), daemon=True).start()
        huge, too_many_rows, *screens = asyncio.run(crowd(site.url))
        assert huge is None
        assert too_many_rows is None or "over the limit" in too_many_rows.errors[0]
        for rows, screen in zip(sizes, screens, strict=True):
            assert not screen.errors
            assert f"{rows:,} rows" in screen.text
        time.sleep(1)  # the server notices that the crowd has left
        alone = asyncio.run(visit(site.url, large[1]))
        assert "over the limit" in alone.errors[0]
        assert peak_bytes(site) < HOST_BYTES
