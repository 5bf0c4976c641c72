"""What the lessons on training share: reading a fit's path, and sizing the work."""

import numpy as np

from ..arrays import Floats, Ints, geometric
from ..boundaries.study import Study, subsample
from ..models.fit import Fit, Trace
from ..models.rules import Linear, Rule
from ..models.training import TrainingSet

CURVE_POINTS = 60
PATIENT_VISITS = 300_000
MIN_EPOCHS = 10
MAX_EPOCHS = 100_000
REFITTED_CELLS = 400_000  # rows × (columns + classes) that hundreds of passes can afford
MIN_ROWS_PER_CLASS = 20
MAX_UNKNOWNS = 1_500  # for Newton's exact step


def trace_of(fit: Fit) -> Trace:
    assert fit.trace is not None
    return fit.trace


def weights_of(rule: Rule) -> Floats:
    assert isinstance(rule, Linear)
    return rule.weights


def curve_places(trace: Trace) -> Ints:
    """Places in a trace: the first few, then ever further apart."""
    if len(trace.steps) == 1:
        return np.zeros(1, np.int64)
    return np.append(0, geometric(1, len(trace.steps) - 1, CURVE_POINTS))


def patient_epochs(train: TrainingSet) -> int:
    """For a perceptron that should converge if it can."""
    return min(max(PATIENT_VISITS // len(train), MIN_EPOCHS), MAX_EPOCHS)


def affordable(study: Study) -> TrainingSet:
    """As many training rows as can be fitted many times over."""
    train = study.train
    rows = REFITTED_CELLS // (train.X.stored + 4 * train.outputs)
    return subsample(train, max(rows, MIN_ROWS_PER_CLASS * train.classes), study.seed)
