"""The perceptron family. All four run the one loop in `solvers/perceptron_walk.py`."""

from dataclasses import dataclass, replace

import numpy as np

from ..limits import enforce
from ..matrix import Matrix
from ..settings import setting
from .base import LinearModel, Model
from .fit import TRACE_STEPS, Fit
from .least_squares import least_squares
from .parts.kernels import KERNELS, MAX_POWER, KernelSum, default_gamma, similarity
from .rules import Linear
from .solvers.perceptron_walk import ORDERS, Walk
from .solvers.pocket import weighted_errors
from .training import TrainingSet

ORDER_HELP = (
    "shuffled: one random cycle, repeated. cyclic: file order. "
    "first: restart from the top after each mistake. random: any row that is wrong."
)


@dataclass(eq=False, repr=False, kw_only=True)
class _MistakeDriven(Model):
    order: str = setting("shuffled", "Visiting order", ORDER_HELP, choices=ORDERS)
    rate: float = setting(1.0, "Learning rate η", "From a zero start it only rescales the weights.", low=1e-9)


@dataclass(eq=False, repr=False, kw_only=True)
class _InEpochs(_MistakeDriven):
    epochs: int = setting(
        10, "Epochs", "Passes over the rows, unless one makes no mistake.", low=1, high=100_000, kind="whole"
    )

    def _finish(self, walk: Walk) -> Fit:
        walk.run(visits=self.epochs * len(walk.train))
        return Fit(Linear(walk.weights), details=walk.details, trace=walk.trace() if self.trace else None)


@dataclass(eq=False, repr=False, kw_only=True)
class _Primal(_MistakeDriven, LinearModel):
    start: str = setting(
        "zero", "Start", "The weights before the first update.", choices=("zero", "least_squares")
    )

    def _walk(self, train: TrainingSet, **options: bool) -> Walk:
        walk = Walk(train, self.order, self.rate, self.random_state, **options)
        if self.start == "least_squares":
            walk.weights[:] = least_squares(train, 1.0)
        return walk


@dataclass(eq=False, repr=False, kw_only=True)
class Perceptron(_InEpochs, _Primal):
    """On a mistake (y·s ≤ 0), w += ηyx and b += ηy. With more classes, the true and predicted ones move."""

    def _learn(self, train: TrainingSet) -> Fit:
        return self._finish(self._walk(train, traced=self.trace))


@dataclass(eq=False, repr=False, kw_only=True)
class AveragedPerceptron(_InEpochs, _Primal):
    """The mean of the perceptron's weights after every visit, mistake or not."""

    def _learn(self, train: TrainingSet) -> Fit:
        walk = self._walk(train, traced=self.trace, averaged=True)
        return replace(self._finish(walk), rule=Linear(walk.average()))


@dataclass(eq=False, repr=False, kw_only=True)
class Pocket(_Primal):
    """Runs the perceptron, and keeps the earliest weights with the fewest training errors."""

    order: str = setting("random", "Visiting order", ORDER_HELP, choices=ORDERS)
    updates: int = setting(
        500, "Updates", "How many corrections it may try.", low=1, high=100_000, kind="whole"
    )

    def _learn(self, train: TrainingSet) -> Fit:
        walk = self._walk(train)
        enforce(
            "matrix_bytes", self.updates * walk.weights.nbytes, "Its candidates would take", "lower updates"
        )
        # The pocket never steers the walk, so all candidates can be judged afterwards in one product.
        walk.record(np.arange(self.updates + 1))
        walk.run(updates=self.updates)
        path = walk.trace()
        errors = weighted_errors(train, path.weights)
        improves = np.r_[True, errors[1:] < np.minimum.accumulate(errors)[:-1]]
        kept = np.maximum.accumulate(np.where(improves, path.steps, 0))
        details = walk.details | {"last_weights": walk.weights, "kept_update": int(kept[-1])}
        shown = np.union1d(TRACE_STEPS[: np.searchsorted(TRACE_STEPS, len(kept))], [len(kept) - 1])
        trace = replace(
            path, steps=shown, passes=path.passes[shown], weights=path.weights[kept[shown]], rows=None
        )
        return Fit(
            Linear(path.weights[kept[-1]].copy()), details=details, trace=trace if self.trace else None
        )


@dataclass(eq=False, repr=False, kw_only=True)
class DualPerceptron(_InEpochs):
    """The same updates, kept as one α for each row and scored through the Gram matrix."""

    kernel: str = setting(
        "linear",
        "Kernel",
        "Anything but linear gives a curved boundary.",
        choices=KERNELS,
    )
    gamma: float | None = setting(
        None, "Kernel γ", "Larger is more local. Empty: 1 / total variance.", low=1e-12
    )
    power: int = setting(
        2, "Polynomial power", "For the polynomial kernel.", low=1, high=MAX_POWER, kind="whole"
    )

    def _learn(self, train: TrainingSet) -> Fit:
        enforce(
            "matrix_bytes",
            8 * len(train) ** 2,
            f"The Gram matrix of {len(train):,} rows would take",
            "use the primal perceptron",
        )
        rows = train.X.full()
        gamma = self.gamma or (1.0 if self.kernel == "linear" else default_gamma(rows))
        gram = similarity(rows, rows, self.kernel, gamma, self.power)
        dual = replace(train, X=Matrix.of(gram))
        walk = Walk(dual, self.order, self.rate, self.random_state, traced=self.trace, dual=True)
        fit = self._finish(walk)
        signed = walk.weights[:, :-1]
        intercept = walk.weights[:, -1:]
        fit.details["alpha"] = np.abs(signed).max(axis=0)
        if self.trace:
            fit.details["gram"] = gram
        if self.kernel == "linear":
            return replace(fit, rule=Linear(train.X.sums(signed)))
        used = signed.any(axis=0)
        weights = np.hstack([signed[:, used], intercept])
        return replace(fit, rule=KernelSum(rows[used], weights, self.kernel, gamma, self.power))
