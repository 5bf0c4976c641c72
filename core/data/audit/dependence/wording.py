"""The audit's lines on rows that depend on one another."""

import numpy as np

from ....arrays import Ints, Mask
from ....notices import Notice
from ....text import counted, listed, quoted
from .structure import Structure


def structure_notices(structure: Structure) -> list[Notice]:
    """What was found, for a split that respects it."""
    notices = []
    if structure.copies is not None:
        repeats = counted(_surplus(structure.copies), "row repeats", "rows repeat")
        text = f"{repeats} another row. No model is tested on a copy of a row that it was trained on."
        notices.append(Notice("duplicate_rows", text))
    if structure.near_copies is not None:
        repeats = counted(_surplus(structure.near_copies), "row is a near copy", "rows are near copies")
        text = f"{repeats} of another row. No model is tested on a near copy of a row that it was trained on."
        notices.append(Notice("near_copies", text))
    if structure.found and structure.groups is not None:
        text = f"{_subjects(structure)}. No model is tested on a subject that it was trained on."
        notices.append(Notice("repeated_subjects", text, structure.grouped_by))
    if structure.found and structure.times is not None:
        text = f"{_series(structure)}, so models are tested only on rows later than those they learned from."
        notices.append(Notice("time_order", text, (structure.ordered_by,) if structure.ordered_by else ()))
    return notices


def overruled_notices(structure: Structure, split: str, mixes_units: bool, mixes_times: bool) -> list[Notice]:
    """What was found, where the user's own `split` decides which rows are tested."""
    notices = []
    subjects = structure.found and structure.groups is not None
    if subjects and mixes_units:
        text = (
            f"{_subjects(structure)}. Some have rows on both sides of {split}, so the scores are for "
            "subjects that the models were trained on, and may be far lower for new ones."
        )
        notices.append(Notice("shared_subjects", text, structure.grouped_by))
    elif subjects:
        text = f"{_subjects(structure)}. No subject has rows on both sides of {split}."
        notices.append(Notice("repeated_subjects", text, structure.grouped_by))
    elif mixes_units and structure.groups is None:
        text = f"Copies of some rows fall on both sides of {split}, which makes the scores look too good."
        notices.append(Notice("shared_copies", text))
    if structure.found and structure.times is not None and mixes_times:
        text = (
            f"{_series(structure)}. In {split}, models learn from rows later than those they are tested on, "
            "which makes the scores look too good."
        )
        notices.append(Notice("shuffled_time", text))
    return notices


def on_both_sides(units: Ints | None, training: Ints | Mask, test: Ints | Mask) -> bool:
    return units is not None and bool(np.isin(units[test], units[training]).any())


def time_name(structure: Structure) -> str:
    if structure.ordered_by is not None:
        return quoted(structure.ordered_by)
    return "the file's order within each class" if structure.within_classes else "the file's order"


def _surplus(units: Ints) -> int:
    return len(units) - int(units.max()) - 1


def _subjects(structure: Structure) -> str:
    assert structure.groups is not None
    subjects = counted(int(structure.groups.max()) + 1, "subject")
    text = f"The rows belong to {subjects}, told apart by {listed(map(quoted, structure.grouped_by))}"
    return f"{text}, which the models do not use unless you choose it" if structure.keys else text


def _series(structure: Structure) -> str:
    return f"Rows resemble their neighbours in time ({time_name(structure)})"
