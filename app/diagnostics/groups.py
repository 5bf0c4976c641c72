"""The groups that a model serves badly, and its scores by any column."""

from clflab.core.diagnostics.sentences import threshold_in_use
from clflab.core.explain import sentences
from clflab.core.explain.subgroups import groupable_columns, subgroups, weak_groups
from clflab.core.judging.comparison import Comparison

from ..charts.explain import subgroups_chart
from ..components import show, threshold_form, widgets
from ..jobs.waiting import computed

VISIBLE_HEIGHT = 205  # six rows, so that a long list does not push the rest off the screen


def render(comparison: Comparison, key: str) -> None:
    threshold = threshold_form.threshold(comparison, key)
    in_use = threshold_in_use(threshold, comparison.dataset.classes[comparison.positive])
    weak = computed(weak_groups, comparison, key, threshold)
    show.answer(sentences.weakest_group(comparison, key, weak))
    if len(weak.table):
        formats = dict.fromkeys(["Score", "At most", "Overall"], "%.3f")
        show.table(
            sentences.readable_weak_groups(weak),
            formats,
            height=VISIBLE_HEIGHT if len(weak.table) > 6 else "auto",
        )
    show.note(f"{sentences.how_groups_were_searched(weak)} The model decides at {in_use}.")

    show.heading("Scores by any column")
    columns = {name: name for name in groupable_columns(comparison)}
    column = widgets.choice("Group by", "group by", columns, next(iter(weak.table["column"]), None))
    table = computed(subgroups, comparison, key, column, threshold)
    defined = [score for score in sentences.GROUP_SCORES if table[score].notna().any()]
    show.charts(
        [subgroups_chart(comparison, key, table, score) for score in defined],
        "Held-out rows. Each dot is a group's score, and its line is a 95% interval.",
        narrowest=280,
        max_columns=3,
    )
    show.table(sentences.readable_subgroups(table))
