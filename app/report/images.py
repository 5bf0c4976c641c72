"""Charts as SVG or PNG files. The drawing library is native code, so it runs in a process of its own."""

from collections.abc import Sequence
from typing import Any, Literal

lazy import vl_convert

from clflab.core.errors import InputError
from clflab.core.isolation import ChildStopped, run_isolated

Format = Literal["svg", "png"]

MEDIA_TYPES: dict[Format, str] = {"svg": "image/svg+xml", "png": "image/png"}
WIDTH = 640  # of a chart that has none of its own
PNG_SCALE = 3  # enough for print
CPU_SECONDS = 60
MAX_BYTES = 800_000_000


def images(specs: Sequence[dict[str, Any]], form: Format) -> list[bytes]:
    try:
        return run_isolated(_draw, list(specs), form, cpu_seconds=CPU_SECONDS, max_bytes=MAX_BYTES)
    except ChildStopped:
        raise InputError("The charts could not be drawn; try fewer models, or shorter labels.") from None


def image(spec: dict[str, Any], form: Format) -> bytes:
    return images([spec], form)[0]


def _draw(specs: list[dict[str, Any]], form: Format) -> list[bytes]:
    sized = [{"width": WIDTH, "background": "white"} | spec for spec in specs]
    if form == "png":
        return [vl_convert.vegalite_to_png(spec, scale=PNG_SCALE, allowed_base_urls=[]) for spec in sized]
    return [vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode() for spec in sized]
