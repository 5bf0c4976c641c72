"""What learning returns: the rule, and on request the path that led to it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, geometric
from .rules import Rule

EVERY_STEP_UP_TO = 100
# After those, recorded steps are 8% apart, so that a trace has a bounded size whatever its length.
TRACE_STEPS = np.union1d(np.arange(EVERY_STEP_UP_TO + 1), geometric(EVERY_STEP_UP_TO, 1e12, 300))


@dataclass(frozen=True)
class Trace:
    """The weights at some of a fit's steps, always including the first and the last."""

    steps: Ints
    passes: Floats  # passes over the training rows so far
    weights: Floats  # (len(steps), outputs, d + 1)
    seconds: Floats | None = None
    rows: Ints | None = None  # perceptrons: the row whose mistake caused each step; -1 at the start


@dataclass(frozen=True)
class Fit:
    rule: Rule
    note: str = ""  # anything that a user should know about this fit
    details: dict[str, Any] = field(default_factory=dict)  # estimators show these as `<name>_`
    trace: Trace | None = None
    # Scores for the first few of `TrainingSet.validation_splits`, each from a fit that left those rows out.
    validation_scores: list[Floats] = field(default_factory=list)
