"""A comparison as one HTML file that opens offline. It has no script, and fetches nothing."""

from collections.abc import Iterable
from html import escape
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

import pandas as pd

from clflab.core.diagnostics.rows import misclassified
from clflab.core.evaluation.comparison import Comparison
from clflab.core.export.snapshot import Snapshot
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import MEANINGS, readable_leaderboard

from ..charts import curves, grids, scores
from ..charts.colours import model_palette
from ..charts.spec import Spec

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 74rem; margin: 2rem auto; padding: 0 1rem }
html { color: #1a1a1a; background: #fff }
.verdict { background: #e8f1f8; padding: 1rem; border-radius: .5rem; font-size: 1.1rem }
li { overflow-wrap: anywhere }
.note { color: #555; font-size: .9rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #ddd; text-align: left }
tbody th, tbody td { white-space: nowrap }
svg { max-width: 100%; height: auto }
"""
SWITCHES = {
    "scale": "Standardised",
    "balanced": "classes weighted",
    "tune": "tuned",
    "calibrate": "calibrated",
}
PACKAGES = ("clflab", "numpy", "pandas", "scipy", "numba", "scikit-learn")


def report(comparison: Comparison, with_rows: bool = False) -> bytes:
    snapshot = Snapshot.of(comparison)
    summary, keys = snapshot.summary, comparison.fitted_models
    classes = list(summary.data.classes)
    parts = [
        "<h1>Which classifier should I use?</h1>",
        _paragraph(summary.verdict.text, "verdict"),
        _paragraph(wording.task(summary)),
        "<h2>Audit</h2>",
        _list([notice.text for notice in summary.notices] or ["Nothing in the data needed attention."]),
        "<h2>Leaderboard</h2>",
        _table(readable_leaderboard(summary).reset_index(), "{:.3f}"),
        _paragraph(wording.ranking(summary)),
        _list(wording.remarks(summary)),
    ]
    if comparison.contest.ranked:
        parts += [_svg(scores.fold_scores(summary), 720), _paragraph(wording.DOTS)]
    if snapshot.roc:
        roc = curves.roc(snapshot.roc_curves, model_palette(summary))
        parts += [
            "<h2>ROC curves</h2>",
            _svg(roc, 640),
            _paragraph(f"{wording.roc_subject(summary)} {wording.ROC}"),
        ]
    if keys:
        models = [summary.models[key] for key in keys]
        matrices = (
            _svg(grids.confusion(m.confusion, classes, m.name), 290 if len(classes) < 6 else 440)
            for m in models
        )
        parts += ["<h2>Confusion matrices</h2>", *matrices, _paragraph(wording.CONFUSION)]
    if with_rows and (key := summary.verdict.choice):
        count, rows = misclassified(comparison, key)
        shown = f"{len(rows):,} of the {count:,} held-out rows that {comparison.names[key]} gets wrong."
        parts += ["<h2>Misclassified rows</h2>", _paragraph(shown), _table(rows, "{:.6g}")]
    parts += [
        "<h2>Settings</h2>",
        _list(_settings(comparison)),
        "<h2>What the scores mean</h2>",
        _list(f"{term}: {meaning}" for term, meaning in MEANINGS.items()),
    ]
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src '
        f"'unsafe-inline'\"><title>Classifier Lab: {escape(summary.data.name)}</title><style>{STYLE}</style>"
    )
    return "\n".join([head, *parts, "</html>"]).encode(errors="replace")


def _settings(comparison: Comparison) -> list[str]:
    data, experiment = comparison.summary.data, comparison.experiment
    return [
        f"Data: {data.name}, SHA-256 {data.fingerprint}",
        f"Classes: {', '.join(f'{label} ({count:,})' for label, count in data.classes.items())}",
        f"Columns used: {', '.join(data.features)}",
        f"Columns left out: {', '.join(f'{name} ({why})' for name, why in data.excluded.items()) or 'none'}",
        f"Split: {comparison.summary.split}, with seed {experiment.protocol.seed}",
        ", ".join(
            f"{label}: {'yes' if getattr(experiment.protocol, name) else 'no'}"
            for name, label in SWITCHES.items()
        ),
        *(
            f"{comparison.names[key]}: {config.params}"
            for key, config in experiment.configs.items()
            if config.params
        ),
        f"Versions: Python {python_version()}, {', '.join(f'{name} {_version(name)}' for name in PACKAGES)}",
    ]


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "from a checkout"


def _paragraph(text: str, style: str = "note") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _list(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"


def _table(frame: pd.DataFrame, form: str) -> str:
    table = frame.to_html(index=False, border=0, na_rep="n/a", float_format=form.format, escape=True)
    return f'<div class="scroll">{table}</div>'


def _svg(spec: Spec, width: int) -> str:
    import vl_convert  # a large library that only a report needs

    return vl_convert.vegalite_to_svg({"width": width} | spec, allowed_base_urls=[])
