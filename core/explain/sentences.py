"""This package's findings in words, the same for the pages and the report."""

from typing import Any

import pandas as pd

from ..diagnostics.sentences import positive_label, ratio
from ..evaluation.inference.uncertainty import Estimate
from ..evaluation.metrics import in_a_sentence
from ..judging.comparison import Comparison
from ..text import counted, listed, quoted
from ..wording.numbers import share
from .groups import written_values
from .odds import rival_class
from .one_row import RowExplanation
from .subgroups import CLEARLY_WORSE, WeakGroups

NOT_CAUSES = (
    "The model finds associations, not causes, so changing a value in real life may not change the outcome."
)
EFFECTS = (
    "Held-out rows. Each colour shows the average chance that one model would give if every row had that "
    "value. Grey dots show the share of rows near that value that really are positive, with 95% intervals, "
    "and a larger dot has more rows. The two can differ if this column is related to other columns."
)
ODDS = (
    "These ratios come from the model that Export saves, which is trained on all rows. Each change "
    "multiplies the odds by its ratio if the other columns stay the same. The model's penalty pulls the "
    "ratios a little towards 1. Dates and text are not listed."
)
GROUP_SCORES = {"sensitivity": "Sensitivity", "roc_auc": "ROC AUC", "accuracy": "Accuracy"}
NAMED = 3  # how many columns a sentence names
FLAT = 0.01  # a change in probability that is not worth describing
_DIRECTIONS = {
    "rises": "rises as {column} grows",
    "falls": "falls as {column} grows",
    "valley": "is lowest at middling values of {column}",
    "peak": "is highest at middling values of {column}",
    "levels": "depends on which value {column} has",
    "mixed": "does not move in just one direction with {column}",
    "": "",
}


def direction_in_words(direction: str, highest: str, column: str = "it") -> str:
    """To follow "the chance"."""
    if direction == "levels" and highest:
        return f"is highest where {column} is {quoted(highest, 30)}"
    return _DIRECTIONS[direction].format(column=column)


def drivers(comparison: Comparison, key: str, table: pd.DataFrame) -> str:
    name = comparison.names[key]
    clear = table[table["low"] > 0]
    if table["importance"].isna().all():
        return f"What drives {name} cannot be measured, as no fold holds out enough rows of each class."
    if clear.empty:
        return f"No single column clearly matters to {name} on held-out rows."
    first, *others = clear.index[:NAMED]
    then = f", then on {listed(map(quoted, others))}" if others else ""
    text = f"{name} relies most on {quoted(first)}{then}."
    top = clear.iloc[0]
    if way := direction_in_words(top["direction"], top["highest"], quoted(first)):
        text += f" The chance of {positive_label(comparison)} {way}."
    if top["stand_ins"]:
        text += (
            f" But {quoted(top['stand_ins'][0])} carries much the same information, and could stand in for "
            f"{quoted(first)}."
        )
    return text


def stand_in_warning(table: pd.DataFrame) -> str:
    """Empty unless a column that matters has a stand-in."""
    clear = table[table["low"] > 0]
    pairs: dict[frozenset[str], str] = {}
    for column, others in zip(clear.index, clear["stand_ins"], strict=True):
        if others:
            pairs.setdefault(frozenset([column, others[0]]), f"{quoted(others[0])} for {quoted(column)}")
    if not pairs:
        return ""
    return (
        f"Some columns can stand in for others: {listed(pairs.values(), NAMED)}. A model trained without one "
        "column of such a pair would use the other, and lose less than its bar shows."
    )


def how_importance_is_measured(comparison: Comparison, table: pd.DataFrame, shown: int) -> str:
    text = (
        f"Held-out rows. Each bar shows how much worse the {in_a_sentence(comparison.metric)} gets when that "
        "column's values are shuffled, and its line is a 95% interval."
    )
    if shown < len(table):
        text += f" These are the top {shown} of {len(table):,} columns."
    if untried := int(table["importance"].isna().sum()):
        text += f" The {untried:,} that are least related to the model's scores were not shuffled."
    return text


def readable_importance(comparison: Comparison, table: pd.DataFrame) -> pd.DataFrame:
    directions = map(direction_in_words, table["direction"], table["highest"], strict=True)
    columns = {
        "Column": table.index,
        "Importance": table["importance"].to_numpy(),
        "95% interval": list(map(_interval, table["low"], table["high"], strict=True)),
        f"The chance of {positive_label(comparison)}": list(directions),
    }
    if any(table["stand_ins"]):
        columns["Stand-ins"] = [", ".join(others) for others in table["stand_ins"]]
    return pd.DataFrame(columns)


def _interval(low: float, high: float, form: str = "z.3f") -> str:
    return f"{low:{form}} to {high:{form}}" if low <= high else "n/a"


def without_column(comparison: Comparison, key: str, column: str, loss: Estimate) -> str:
    way, low, high = ("better", -loss.high, -loss.low) if loss.mean < 0 else ("worse", loss.low, loss.high)
    return (
        f"When {comparison.names[key]} is trained again without {quoted(column)}, its "
        f"{in_a_sentence(comparison.metric)} gets {way} by {abs(loss.mean):.3f} (95% interval "
        f"{_interval(low, high)})."
    )


def effect(comparison: Comparison, key: str, column: str, table: pd.DataFrame) -> str:
    chances = table["probability"]
    name, label = comparison.names[key], positive_label(comparison)
    opening = f"With the other columns as they are, {name} puts the chance of {label}"
    if chances.max() - chances.min() < FLAT * min(1, 10 * chances.max()):
        return f"{opening} at about {share(chances.mean())} whatever {quoted(column)} is."
    values = written_values(table["value"])
    if not pd.api.types.is_numeric_dtype(table["value"]):
        values = [quoted(value) for value in values]
    high, low = int(chances.argmax()), int(chances.argmin())
    return (
        f"{opening} at {share(chances[high])} where {quoted(column)} is {values[high]}, and at "
        f"{share(chances[low])} where it is {values[low]}."
    )


def strongest_odds(comparison: Comparison, key: str, table: pd.DataFrame) -> str:
    name = comparison.names[key]
    if table.empty:
        return f"{name} uses no number or category that an odds ratio could describe."
    # How far the interval, or else the ratio, lies from 1.
    ends = table[["low", "high"]].apply(lambda end: end.fillna(table["odds_ratio"]))
    distance = pd.concat([ends["low"], 1 / ends["high"]], axis=1).max(axis=1)
    if distance.max() <= 1:
        return f"No odds ratio of {name} clearly differs from 1."
    column, change, times, interval = readable_odds(table).iloc[int(distance.argmax())]
    rival = quoted(comparison.dataset.classes[rival_class(comparison)])
    return (
        f"In {name}, the clearest effect is that of {quoted(column)} ({change}). It multiplies the odds of "
        f"{positive_label(comparison)} against {rival} by {times} (95% interval {interval})."
    )


def readable_odds(table: pd.DataFrame) -> pd.DataFrame:
    ends = zip(table["low"], table["high"], strict=True)
    columns = {
        "Column": table["column"],
        "Change": table["change"],
        "Odds ratio": table["odds_ratio"].map(ratio),
        "95% interval": [f"{ratio(low)} to {ratio(high)}" if low <= high else "n/a" for low, high in ends],
    }
    return pd.DataFrame(columns)


def score_in_words(comparison: Comparison, key: str, value: float) -> str:
    if comparison.results[key].probabilistic:
        return f"a chance of {share(value)} for {positive_label(comparison)}"
    return f"a score of {value:z.2f} for {positive_label(comparison)}"


def why_this_row(comparison: Comparison, key: str, row: RowExplanation) -> str:
    text = (
        f"{comparison.names[key]} gives row {quoted(row.name)} {score_in_words(comparison, key, row.value)}; "
        f"its true class is {quoted(row.actual)}."
    )
    top = row.table.head(NAMED)
    measure = "chance" if comparison.results[key].probabilistic else "score"
    for verb, part in (("raised", top[top["contribution"] > 0]), ("lowered", top[top["contribution"] < 0])):
        if len(part):
            cells = (f"{quoted(name)} ({value})" for name, value in part["value"].items())
            text += f" The {measure} is {verb} most by {listed(cells)}."
    return text


def weakest_group(comparison: Comparison, key: str, weak: WeakGroups) -> str:
    name = comparison.names[key]
    if not weak.groups_searched:
        return "There are too few held-out rows to search for groups on which the model does badly."
    if weak.table.empty:
        searched = counted(weak.groups_searched, "group")
        return f"A search of {searched} found none in which {name} does clearly worse than it does overall."
    worst: Any = weak.table.iloc[0]
    if worst["metric"] == "sensitivity":
        # The column's other groups that fare as badly belong in the same breath.
        alike = weak.table[
            (weak.table["column"] == worst["column"]) & (weak.table["metric"] == "sensitivity")
        ]
        alike = alike[alike["score"] <= worst["at_most"]]
        found = int(alike["found"].sum())
        return (
            f"Where {quoted(worst['column'])} is {listed(map(quoted, alike['group']), joiner='or')}, {name} "
            f"finds {f'only {found:,}' if found else 'none'} of the {alike['positives'].sum():,} "
            f"{positive_label(comparison)} rows. In the whole table it finds {share(worst['overall'])}."
        )
    return (
        f"Where {quoted(worst['column'])} is {quoted(worst['group'])} ({counted(worst['rows'], 'row')}), "
        f"{name} has {in_a_sentence(worst['metric'])} {worst['score']:.3f}, against "
        f"{worst['overall']:.3f} overall."
    )


def how_groups_were_searched(weak: WeakGroups) -> str:
    rows = f"A sample of {weak.sampled_rows:,} held-out rows" if weak.sampled_rows else "Held-out rows"
    text = (
        f"{rows}. A group is listed only if even the highest plausible value of its score is more than "
        f"{CLEARLY_WORSE} below the overall score, allowing for having tested "
        f"{counted(weak.groups_searched, 'group')} on three scores each. Groups can overlap."
    )
    if len(weak.table):
        text += " “At most” is that highest value, and “Found” counts the positive rows that are flagged."
    return text


def readable_weak_groups(weak: WeakGroups) -> pd.DataFrame:
    titles = {
        "column": "Column",
        "group": "Group",
        "metric": "Weak in",
        "score": "Score",
        "at_most": "At most",
        "overall": "Overall",
        "rows": "Rows",
        "positives": "Positive",
        "found": "Found",
    }
    return weak.table.assign(metric=weak.table["metric"].map(GROUP_SCORES))[list(titles)].rename(
        columns=titles
    )


def readable_subgroups(table: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, object] = {
        "Group": table.index,
        "Rows": table["rows"],
        "Positive": table["positives"],
        "Found": table["found"],
    }
    for name, title in GROUP_SCORES.items():
        estimates = zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
        columns[f"{title} (95% interval)"] = [
            "n/a" if pd.isna(value) else f"{value:.3f} ({_interval(low, high, '.2f')})"
            for value, low, high in estimates
        ]
    return pd.DataFrame(columns).reset_index(drop=True)
