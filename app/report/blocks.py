"""The pieces of HTML that a report is made of. Every text that passes through here is escaped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from ..charts.spec import Spec, subject
from .images import images

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
html { color: #1a1a1a; background: #fff }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
p, li { overflow-wrap: anywhere }
.verdict { background: #e8f1f8; padding: 1rem; border-radius: .5rem; font-size: 1.1rem }
.note, figcaption { color: #444; font-size: .9rem }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: .85rem }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #ddd; text-align: left; word-break: keep-all }
figure { margin: 1rem 0; break-inside: avoid }
figure div { display: inline-block; max-width: 100%; margin-right: 1rem; vertical-align: top }
svg { max-width: 100%; height: auto }
"""
HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
    f"<style>{STYLE}</style>"
)


@dataclass(frozen=True)
class Figure:
    """Charts under one caption. All of a report's are drawn together, once the rest is ready."""

    specs: Sequence[Spec]
    caption: str


type Block = str | Figure


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{escape(text)}</h{level}>"


def paragraph(text: str, style: str = "plain") -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def note(text: str) -> str:
    return paragraph(text, "note")


def bullets(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"


def table(frame: pd.DataFrame, form: str = "{:z.3f}") -> str:
    cells = frame.to_html(index=False, border=0, na_rep="n/a", float_format=form.format, escape=True)
    return f'<div class="scroll">{cells}</div>'


def document(title: str, blocks: Sequence[Block]) -> bytes:
    specs = [spec for block in blocks if isinstance(block, Figure) for spec in block.specs]
    drawings = iter(images(specs, "svg") if specs else [])

    def figure(block: Figure) -> str:
        pictures = "".join(
            f'<div role="img" aria-label="{escape(subject(spec))}">{next(drawings).decode()}</div>'
            for spec in block.specs
        )
        return f"<figure>{pictures}<figcaption>{escape(block.caption)}</figcaption></figure>"

    body = [figure(block) if isinstance(block, Figure) else block for block in blocks]
    return "\n".join([HEAD, f"<title>{escape(title)}</title>", *body, "</html>"]).encode(errors="replace")
