"""The words for the playground."""

from collections.abc import Mapping

from ..playground import Sketches
from .pieces import Explanation, formula, percent


def training_scores(finding: Sketches, names: Mapping[str, str]) -> Explanation:
    if not finding.drawn:
        return Explanation("Choose a model to see its boundary.")
    counts = " ".join(f"{names[key]} gets {sketch.wrong} wrong." for key, sketch in finding.drawn.items())
    key, first = next(iter(finding.drawn.items()))
    error = rf"\tfrac{{{first.wrong}}}{{{finding.points}}} = {percent(first.wrong / finding.points)}"
    return Explanation(
        f"Each model is trained and scored on all {finding.points} points. {counts}",
        [
            formula(
                f"{names[key]} has a training error of:",
                rf"E_{{in}} &= \tfrac1n \textstyle\sum_i [\hat y_i \ne y_i] = {error}",
            )
        ],
    )
