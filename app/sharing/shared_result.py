"""What the reader of a results-only link sees."""

from datetime import datetime

import streamlit as st

from clflab.core.evaluation.metrics import METRICS
from clflab.core.experiment import ModelConfig
from clflab.core.export.snapshot import Snapshot
from clflab.core.models.registry import MODELS
from clflab.core.wording import results as wording
from clflab.core.wording.settings import in_words

from ..charts import curves, grids
from ..charts.colours import model_palette
from ..components import audit, results, show
from ..components.markdown import escaped
from ..sidebar.scoring_form import SWITCHES
from . import address


def render(snapshot: Snapshot, expires: datetime) -> None:
    summary = snapshot.summary
    st.title("Which classifier should I use?", anchor=False)
    results.verdict(summary)
    audit.render(summary.notices, None)
    results.leaderboard(summary)
    results.fold_scores(summary)
    _pictures(snapshot)
    show.heading("Settings")
    st.markdown("\n".join(f"- {escaped(line)}" for line in _settings(snapshot)))
    results.glossary(summary)
    show.note(
        "Shared from Classifier Lab as results only, with no row of the table. This link expires on "
        f"{expires:%d %B %Y}."
    )
    st.button("Try it on your own data", on_click=address.start_afresh)


def _pictures(snapshot: Snapshot) -> None:
    summary = snapshot.summary
    model = summary.models.get(summary.verdict.choice or "")
    with st.grid(2, min_column_width=420):
        if snapshot.roc:
            with st.container():
                show.heading("ROC curves")
                stressed = model.name if model else None
                roc = curves.roc(snapshot.roc_curves, model_palette(summary), stressed=stressed)
                show.chart(roc, f"{wording.roc_subject(summary)} {wording.ROC}")
        if model:
            with st.container():
                show.heading("Right and wrong answers")
                matrix = grids.confusion(model.confusion, list(summary.data.classes), model.name)
                show.chart(matrix, wording.CONFUSION)


def _settings(snapshot: Snapshot) -> list[str]:
    summary, protocol = snapshot.summary, snapshot.protocol
    lines = [
        f"Split: {summary.split}",
        f"Rank by: {METRICS[summary.metric].name}",
        f"Seed: {protocol.seed}",
        *(f"{label}: {'yes' if getattr(protocol, name) else 'no'}" for name, (label, _) in SWITCHES.items()),
        f"Columns used: {', '.join(summary.data.features)}",
    ]
    for model in summary.models.values():
        if model.params and model.id in MODELS:
            lines.append(f"{model.name}: {in_words(ModelConfig(model.id, model.params))}")
    return lines
