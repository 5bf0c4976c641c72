"""Thirty visitors at once on one loopback server, each uploading a table of their own."""

import asyncio

import numpy as np
import pandas as pd

from clflab.benchmarks.tables import synthetic
from tests.crowd import NO_COOKIES, Client, peak_bytes
from tests.serving import server

VISITORS = 30
PAGES = ["data", "diagnostics", "training", "discriminants", "export"]
PATIENCE_SECONDS = 900


async def visit(url: str, rows: int, contents: bytes) -> dict[str, float]:
    async with Client(url) as client:
        screens = {"landing page": await client.show()}
        assert await client.upload(contents)
        screens["upload to verdict"] = await client.show()
        for page in PAGES:
            screens[page] = await client.show(page)
        screens["back to compare"] = await client.show()
    assert not any(screen.errors for screen in screens.values())
    assert f"{rows:,} rows" in screens["back to compare"].text, "not this visitor's result"
    return {step: screen.seconds for step, screen in screens.items()}


async def crowd(url: str, files: dict[int, bytes]) -> list[dict[str, float]]:
    first, *others = files.items()
    await visit(url, *first)  # loads the compiled loops
    visits = asyncio.gather(*(visit(url, rows, contents) for rows, contents in others))
    return await asyncio.wait_for(visits, PATIENCE_SECONDS)


def main() -> None:
    sizes = [*np.geomspace(300, 10_000, VISITORS).astype(int).tolist(), 100_000]
    files = {rows: synthetic(rows, 12, categories=3, levels=6).to_csv(index=False).encode() for rows in sizes}
    with server(**NO_COOKIES) as site:
        seconds = pd.DataFrame(asyncio.run(crowd(site.url, files)))
        peak = peak_bytes(site)
    print(seconds.quantile([0.5, 0.95, 1]).T.round(2))
    print(f"{len(seconds)} visitors, no error, every verdict their own; peak memory {peak / 1e9:.2f} GB")
