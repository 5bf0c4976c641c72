"""The one change that reverses, or acts on, each notice of the audit."""

from msgspec.structs import replace

from ...experiment import ColumnType, Experiment
from ...notices import Notice

UNDO = {
    "missing_target": "Keep as a class",
    "rare_class": "Keep them",
    "merged_labels": "Keep them apart",
    "duplicate_rows": "Treat as ordinary",
}
LEFT_OUT = ("identifier", "free_text", "date", "target_copy")


def reversal(notice: Notice, experiment: Experiment) -> tuple[str, Experiment] | None:
    """What to call the change, and the experiment after it."""
    data, protocol = experiment.data, experiment.protocol

    def typed(kind: ColumnType) -> Experiment:
        return replace(experiment, data=replace(data, types=data.types | dict.fromkeys(notice.columns, kind)))

    if notice.code in UNDO:
        return UNDO[notice.code], replace(experiment, data=replace(data, undo=(*data.undo, notice.code)))
    if notice.code in LEFT_OUT:
        return "Use anyway", typed("use")
    if notice.code == "suspected_leak":
        return "Leave out", typed("ignore")
    if notice.code == "imbalance":
        label = "Stop weighting classes" if protocol.balanced else "Weight classes equally"
        return label, replace(experiment, protocol=replace(protocol, balanced=not protocol.balanced))
    return None
