"""How the columns act: as curves, as odds ratios, or as the branches of a tree."""

import numpy as np
import streamlit as st

from clflab.core.errors import InputError
from clflab.core.explain import sentences
from clflab.core.explain.cycles import LABELS, Cycle
from clflab.core.explain.effects import effects
from clflab.core.explain.importance import importance
from clflab.core.explain.odds import has_odds_ratios, odds_ratios
from clflab.core.explain.tree import tree_nodes
from clflab.core.judging.comparison import Comparison

from ..charts.explain import effects_chart
from ..charts.tree import tree_chart
from ..components import show, widgets
from ..jobs.waiting import computed

MAX_UNSCROLLED = 40  # rows of a table


def effects_section(comparison: Comparison, key: str) -> None:
    features = comparison.dataset.features
    ranked = computed(importance, comparison, key).index
    columns = {name: name for name in ranked if features.type_of(name) != "text"}
    if not columns:
        raise InputError("The models use only free text, which has no scale to follow.")
    lead = st.container()
    others = {other: comparison.names[other] for other in comparison.fitted_models if other != key}
    with widgets.row():
        column = widgets.choice("Column", "column", columns)
        cycle = _cycle(comparison, key, column) if features.type_of(column) == "date" else None
        options = {"contrasting": "(contrasting models)", "none": "(no other model)"} | others
        beside = widgets.choice("Beside", "beside", options) if others else "none"
    keys = _contrasting(comparison, key) if beside == "contrasting" else [key, *others.keys() & {beside}]
    tables = {name: computed(effects, comparison, name, column, cycle) for name in keys}
    with lead:
        show.answer(sentences.effect(comparison, key, column, tables[key]))
    caption = sentences.EFFECTS
    if not all(comparison.results[name].probabilistic for name in keys):
        caption += " Scores are turned into chances by a logistic curve fitted to these rows."
    show.chart(effects_chart(comparison, column, tables), caption)


def _cycle(comparison: Comparison, key: str, column: str) -> Cycle | None:
    """At first, whichever part of the date moves the chance most."""
    parts: dict[str, Cycle | None] = {"date": None, **{cycle: cycle for cycle in LABELS}}
    spreads = {
        name: np.std(computed(effects, comparison, key, column, part)["probability"])
        for name, part in parts.items()
    }
    names = {name: name.capitalize() for name in parts}
    return parts[widgets.choice("By", "cycle", names, max(spreads, key=spreads.__getitem__))]


def _contrasting(comparison: Comparison, key: str) -> list[str]:
    """This model, and the best straight and the best flexible one where it is neither."""
    by_shape = {comparison.experiment.configs[key].info.boundary: key}
    for other in comparison.fitted_models:
        shape = comparison.experiment.configs[other].info.boundary
        if shape in ("flat", "flexible") and comparison.results[other].probabilistic:
            by_shape.setdefault(shape, other)
    return list(by_shape.values())


def odds_section(comparison: Comparison, key: str) -> None:
    logistic = [name for name in [key, *comparison.fitted_models] if has_odds_ratios(comparison, name)]
    if not logistic:
        raise InputError("Odds ratios come from logistic regression; add it.", setting="models")
    table = computed(odds_ratios, comparison, logistic[0])
    show.answer(sentences.strongest_odds(comparison, logistic[0], table))
    if logistic[0] != key:
        show.note(f"{comparison.names[key]} has no odds ratios, so these are another model's.")
    if len(table):
        show.table(
            sentences.readable_odds(table), height="content" if len(table) <= MAX_UNSCROLLED else "auto"
        )
        show.note(sentences.ODDS)


def tree_section(comparison: Comparison, key: str) -> None:
    nodes = computed(tree_nodes, comparison, key)
    first = (
        f" Its first question is whether {nodes.loc[nodes['parent'] == 0, 'condition'].iloc[-1]}."
        if len(nodes) > 1
        else ""
    )
    show.answer(f"{comparison.names[key]} sorts the rows into {nodes['is_leaf'].sum()} groups.{first}")
    show.chart(
        tree_chart(nodes, comparison.dataset.classes),
        "The tree that is saved, on its training rows. From the top, follow the branch whose condition "
        "holds. Each large dot is a leaf, with its class at the model's own threshold and that class's "
        "probability.",
    )
