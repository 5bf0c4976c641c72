"""The training errors of every set of weights along a perceptron's walk, for the pocket (Gallant, 1990)."""

import numpy as np

from ...arrays import Floats, Ints, blocks
from ...execution import checkpoint
from ...jit import compiled
from ..training import TrainingSet


def weighted_errors(train: TrainingSet, candidates: Floats) -> Floats:
    """For each of `candidates` (m, outputs, d + 1). A tie with another class is an error."""
    # An update moves at most two classes' weights, so only those are scored again.
    moved = np.asarray(np.diff(candidates, axis=0, prepend=np.nan).any(axis=2))
    moved[~moved.any(axis=1), 0] = True
    steps, classes = map(np.ascontiguousarray, np.nonzero(moved))
    weights = candidates[moved]
    errors = np.zeros(len(candidates))
    for k, members in enumerate(train.members):
        for rows in blocks(len(members), len(weights)):
            checkpoint()
            scores = train.X[members[rows]].scores(weights)
            if train.outputs == 1:
                wrong = np.count_nonzero(scores <= 0 if k else scores >= 0, axis=1)
            else:
                wrong = _count_beaten(scores, steps, classes, k, train.outputs)
            errors += train.class_weights[k] * wrong
    return errors


@compiled
def _count_beaten(scores: Floats, steps: Ints, classes: Ints, label: int, outputs: int) -> Ints:
    """At each step, the rows on which another class scores at least as high as their own, `label`."""
    n = scores.shape[1]
    wrong = np.zeros(steps[-1] + 1, np.int64)
    rivals = np.zeros(n, np.int64)
    latest = np.arange(outputs)  # where each class's current scores are; the first step moves them all
    for new in range(outputs - 1, len(steps)):
        old = latest[classes[new]]
        latest[classes[new]] = new
        true_scores = scores[latest[label]]
        if classes[new] == label or new < outputs:
            rivals[:] = -1  # its own class ties with itself
            for place in latest:
                for i in range(n):
                    rivals[i] += scores[place, i] >= true_scores[i]
        else:
            for i in range(n):
                rivals[i] += np.int64(scores[new, i] >= true_scores[i]) - np.int64(
                    scores[old, i] >= true_scores[i]
                )
        count = 0
        for i in range(n):
            count += rivals[i] > 0
        wrong[steps[new]] = count
    return wrong
