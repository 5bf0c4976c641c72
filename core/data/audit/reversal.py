"""The one change that reverses, or acts on, each notice of the audit."""

from msgspec.structs import replace

from ...experiment import Experiment
from ...notices import Notice

UNDO = {
    "missing_target": "Keep as a class",
    "rare_class": "Keep them",
    "merged_labels": "Keep them apart",
    "duplicate_rows": "Treat as ordinary",
    "near_copies": "Treat as ordinary",
    "repeated_subjects": "Treat rows as independent",
    "time_order": "Shuffle the rows",
    "stand_ins": "Read as numbers",
    "wild_values": "Leave them as they are",
    "heavy_tails": "Keep the plain scale",
    "missing_flags": "Do without",
    "many_levels": "Pool them only",
}
RETYPE = {
    "identifier": ("Use anyway", "use"),
    "date": ("Use anyway", "use"),
    "target_copy": ("Use anyway", "use"),
    "suspected_leak": ("Leave out", "ignore"),
    "numeric_codes": ("Read as numbers", "number"),
    "calendar_parts": ("Leave out", "ignore"),
    "text_words": ("Leave out", "ignore"),
}


def reversal(notice: Notice, experiment: Experiment) -> tuple[str, Experiment] | None:
    """What to call the change, and the experiment after it."""
    data = experiment.data
    protocol = experiment.protocol
    code = "repeated_subjects" if notice.code == "shared_subjects" else notice.code
    if code in UNDO:
        return UNDO[code], replace(experiment, data=replace(data, undo=(*data.undo, code)))
    if notice.code in RETYPE:
        label, column_type = RETYPE[notice.code]
        types = data.types | dict.fromkeys(notice.columns, column_type)
        return label, replace(experiment, data=replace(data, types=types))
    if notice.code == "imbalance":
        label = "Stop weighting classes" if protocol.balanced else "Weight classes equally"
        return label, replace(experiment, protocol=replace(protocol, balanced=not protocol.balanced))
    return None
