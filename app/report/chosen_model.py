"""The report's account of one model. Only `wrong_rows` quotes a value that few rows hold."""

from collections.abc import Iterator

from clflab.core.diagnostics import sentences as diagnosed
from clflab.core.diagnostics.calibration import calibration, calibration_table
from clflab.core.diagnostics.gains import gains, shortlist, usual_shortlist
from clflab.core.diagnostics.held_out import predicted_classes
from clflab.core.diagnostics.rates import rates
from clflab.core.diagnostics.rows import SHOWN_ROWS, mistakes
from clflab.core.diagnostics.thresholds import Outcome
from clflab.core.explain import sentences as explained
from clflab.core.explain.groups import MIN_NAMED_ROWS
from clflab.core.explain.importance import importance
from clflab.core.explain.odds import has_odds_ratios, odds_ratios
from clflab.core.explain.subgroups import weak_groups
from clflab.core.judging.comparison import Comparison

from ..charts.diagnostics import calibration_chart, gains_chart, lift_chart
from ..charts.explain import SHOWN_COLUMNS, importance_chart
from .blocks import Block, Figure, heading, note, paragraph, table

SHOWN_GROUPS = 12


def chosen_model(comparison: Comparison, key: str, outcome: Outcome) -> Iterator[Block]:
    yield heading(f"A closer look at {comparison.names[key]}")
    yield from _drivers(comparison, key)
    yield from _threshold(comparison, key, outcome)
    if comparison.results[key].probabilistic:
        yield heading("Calibration", 3)
        yield paragraph(diagnosed.calibration_verdict(comparison, key, calibration(comparison, key)))
        yield Figure(
            [calibration_chart(comparison, key, calibration_table(comparison, key))], diagnosed.CALIBRATION
        )
    yield from _weak_groups(comparison, key, outcome.threshold)


def _drivers(comparison: Comparison, key: str) -> Iterator[Block]:
    columns = importance(comparison, key)
    yield heading("What drives it", 3)
    yield paragraph(f"{explained.drivers(comparison, key, columns)} {explained.NOT_CAUSES}")
    if columns["importance"].notna().any():
        caption = explained.how_importance_is_measured(comparison, columns, SHOWN_COLUMNS)
        yield Figure(
            [importance_chart(comparison, columns)], f"{caption} {explained.stand_in_warning(columns)}"
        )
        yield table(explained.readable_importance(comparison, columns.head(SHOWN_COLUMNS)))
    if has_odds_ratios(comparison, key):
        ratios = odds_ratios(comparison, key)
        ratios = ratios[ratios["rows"] >= MIN_NAMED_ROWS]
        ratios = ratios[ratios["column"].isin(columns.index[:SHOWN_COLUMNS])]
        if len(ratios):
            yield heading("Odds ratios of those columns", 3)
            yield paragraph(explained.strongest_odds(comparison, key, ratios))
            yield table(explained.readable_odds(ratios))
            yield note(f"{explained.ODDS} Nor are values that fewer than {MIN_NAMED_ROWS} rows hold.")


def _threshold(comparison: Comparison, key: str, outcome: Outcome) -> Iterator[Block]:
    yield heading("Threshold", 3)
    yield paragraph(diagnosed.at_threshold(comparison, key, outcome))
    yield note(diagnosed.honest_estimate(outcome))
    yield table(diagnosed.readable_rates(rates(comparison, key, outcome.threshold)))
    top = shortlist(comparison, key, usual_shortlist(comparison))
    steps = gains(comparison, key)
    yield heading("Gains and lift", 3)
    yield paragraph(diagnosed.acting_on(comparison, key, top))
    yield Figure(
        [gains_chart(comparison, key, steps, top), lift_chart(comparison, key, steps)], diagnosed.GAINS
    )


def _weak_groups(comparison: Comparison, key: str, threshold: float | None) -> Iterator[Block]:
    weak = weak_groups(comparison, key, threshold)
    yield heading("Weak groups", 3)
    yield paragraph(explained.weakest_group(comparison, key, weak))
    if len(weak.table):
        yield table(explained.readable_weak_groups(weak).head(SHOWN_GROUPS))
    cut = (
        f" These are the worst {SHOWN_GROUPS} of {len(weak.table):,}."
        if len(weak.table) > SHOWN_GROUPS
        else ""
    )
    yield note(explained.how_groups_were_searched(weak) + cut)


def wrong_rows(comparison: Comparison, key: str, threshold: float | None) -> Iterator[Block]:
    rows = mistakes(comparison, key, threshold, SHOWN_ROWS)
    count = int((predicted_classes(comparison, key, threshold) != comparison.y).sum())
    in_use = diagnosed.threshold_in_use(threshold, comparison.dataset.classes[comparison.positive])
    yield heading("Misclassified rows")
    yield note(
        f"{len(rows):,} of the {count:,} held-out rows that {comparison.names[key]} gets wrong at {in_use}."
    )
    yield table(rows, "{:.6g}")
