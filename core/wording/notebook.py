"""A result as a notebook shows it."""

from html import escape

from ..evaluation.summary import Summary
from ..text import printable
from . import results as wording
from .leaderboard import readable_leaderboard


def as_html(summary: Summary) -> str:
    """The verdict, the notices and the leaderboard. It sets no colours, so it suits any theme."""
    advice, details = wording.verdict_parts(summary)
    board = readable_leaderboard(summary, short=True).rename_axis(None)
    parts = [
        f"<p><strong>{_text(advice)}</strong></p>",
        *(f"<p>{_text(sentence)}</p>" for sentence in details),
        _bullets([notice.text for notice in summary.notices]),
        board.to_html(na_rep="n/a", float_format="{:.3f}".format, border=0, escape=True),
        f"<p><small>{_text(wording.task(summary))} {_text(wording.ranking(summary))}</small></p>",
        _bullets(wording.remarks(summary)),
    ]
    # Without these classes, Jupyter would typeset the text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _bullets(lines: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{_text(line)}</li>' for line in lines)}</ul>" if lines else ""
