"""Thirty visitors at once on one loopback server, each uploading a table of their own."""

import asyncio
from pathlib import Path

import numpy as np
import pandas as pd

from clflab.benchmarks.tables import synthetic
from clflab.core.models.registry import MODELS, TEXTBOOK_MODELS
from tests.crowd import NO_COOKIES, Client, Screen, peak_bytes
from tests.serving import ROOT, server

VISITORS = 30
PAGES = ["data", "diagnostics", "training", "discriminants", "export"]
PATIENCE_SECONDS = 900
FIRST_ROWS = "upload to textbook rows"


def textbook_seconds(screen: Screen) -> float:
    """When a table first had a row for every textbook model."""
    names = [MODELS[key].name.encode() for key in TEXTBOOK_MODELS]
    return float(next(seconds for seconds, table in screen.tables if all(name in table for name in names)))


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
    seconds = {step: screen.seconds for step, screen in screens.items()}
    return {FIRST_ROWS: textbook_seconds(screens["upload to verdict"])} | seconds


async def crowd(url: str, files: dict[int, bytes]) -> list[dict[str, float]]:
    first, *others = files.items()
    await visit(url, *first)  # loads the compiled loops
    visits = asyncio.gather(*(visit(url, rows, contents) for rows, contents in others))
    return await asyncio.wait_for(visits, PATIENCE_SECONDS)


def serve_crowd(checkout: Path, files: dict[int, bytes]) -> float:
    """Prints each step's times, and gives the median to the textbook models' rows."""
    with server(cwd=checkout, PYTHONPATH=str(checkout), **NO_COOKIES) as site:
        seconds = pd.DataFrame(asyncio.run(crowd(site.url, files)))
        peak = peak_bytes(site)
    print(seconds.quantile([0.5, 0.95, 1]).T.round(2))
    print(f"{len(seconds)} visitors, no error, every verdict their own; peak memory {peak / 1e9:.2f} GB")
    return float(seconds[FIRST_ROWS].median())


def main(*other_checkouts: str) -> None:
    sizes = [*np.geomspace(300, 10_000, VISITORS).astype(int).tolist(), 100_000]
    files = {rows: synthetic(rows, 12, categories=3, levels=6).to_csv(index=False).encode() for rows in sizes}
    ours = serve_crowd(ROOT, files)
    for checkout in other_checkouts:
        print(f"{FIRST_ROWS}, over {checkout}: {ours / serve_crowd(Path(checkout), files):.2f} times")
