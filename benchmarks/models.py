"""Six models against the baseline, from a DataFrame to their scores, on the same folds and cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from clflab.benchmarks import baseline
from clflab.benchmarks.tables import OTHERS, TABLES
from clflab.benchmarks.timing import timed
from clflab.core import Comparison, compare
from clflab.core.estimators import LogisticClassifier, SVMClassifier
from clflab.core.execution import CORES

SAME_OBJECTIVE = 1e-4
ITERATIVE = {"logistic": LogisticClassifier, "svm": SVMClassifier}


def objective(model: str, fitted: Any, X: np.ndarray, y: np.ndarray) -> float:
    """With more than two classes, the SVM's objective for the first pair."""
    if model == "logistic":
        return log_loss(y, fitted.predict_proba(X), normalize=False) + (fitted.coef_**2).sum() / 2
    fitted = getattr(fitted, "estimators_", [fitted])[0]
    weights = fitted.coef_.toarray()[0] if hasattr(fitted.coef_, "toarray") else fitted.coef_[0]
    signs = 2 * y[y < 2] - 1
    if len(fitted.intercept_) > 1:  # libsvm's pairs face the other way
        signs = -signs
    return (
        np.maximum(1 - signs * (X[y < 2] @ weights + fitted.intercept_[0]), 0).sum() + weights @ weights / 2
    )


def fastest_solver(model: str, fold: baseline.Fold) -> tuple[Any, str, float]:
    """Tried on one fold. If none reaches our objective, the fastest stands, which flatters the baseline."""
    X = fold.matrices["dense"][0]
    y = fold.labels[0]
    if model in ITERATIVE:
        rows = y < 2 if model == "svm" else slice(None)
        best = objective(model, ITERATIVE[model]().fit(X[rows], y[rows]), X, y)
    trials = []
    for solver, form in product(baseline.solvers(model, *X.shape, int(y.max()) + 1), fold.matrices):
        try:
            seconds, (fitted, _) = timed(partial(baseline.fit, solver, form, fold), 0.3)
        except TypeError, ValueError, np.linalg.LinAlgError:  # it takes no sparse or no singular input
            continue
        excess = objective(model, fitted, X, y) / best - 1 if model in ITERATIVE else 0.0
        trials.append((excess > SAME_OBJECTIVE, seconds, solver, form, excess))
    return min(trials, key=lambda trial: trial[:2])[2:]


def over_folds(work: Callable[[Any], Any], items: Sequence[Any]) -> tuple[float, list[Any]]:
    """A thread for each core or, if that is quicker, one fold at a time with threaded BLAS."""
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        threaded = timed(lambda: list(pool.map(work, items)), 1)
    if threaded[0] > 20:
        return threaded
    return min(threaded, timed(lambda: list(map(work, items)), 1), key=lambda run: run[0])


def ours(frame: pd.DataFrame, models: Sequence[str]) -> Comparison:
    """With the audit and the verdict, which the baseline does not have."""
    result = compare(frame, "label", models=models)
    assert all(model.status == "ok" and not model.sampled_rows for model in result.summary.models.values())
    return result


def race(name: str, frame: pd.DataFrame) -> dict[str, float]:
    seconds, result = timed(partial(ours, frame, baseline.MODELS))
    plan = result.plan
    metric = result.metric
    splits = [(plan.training_rows(number), plan.test_rows(number)) for number in range(len(plan))]
    encoding, folds = over_folds(partial(baseline.encode, frame), splits)
    total = encoding
    ratios = {}
    print(f"\n{name}, {len(frame):,} × {frame.shape[1] - 1:,}, by {metric}")
    for model in baseline.MODELS:
        solver, form, excess = fastest_solver(model, folds[0])
        assert excess > -SAME_OBJECTIVE, f"{model} is short of the baseline's objective, so no ratio counts"
        theirs, scores = over_folds(partial(baseline.score, model, solver, form), folds)
        alone, _ = timed(partial(ours, frame, [model]), 1)
        total += theirs
        ratios[model] = (encoding + theirs) / alone
        print(
            f"  {model:14}{ratios[model]:6.1f}×  ours {alone:7.3f} s, {result.leaderboard[metric][model]:.4f}"
            f"  theirs {encoding + theirs:7.3f} s, {pd.DataFrame(scores)[metric].mean():.4f}"
            f"  objective {excess:+.0e}  {form} {' '.join(repr(solver).split())}",
            flush=True,
        )
    print(f"  {'together':14}{total / seconds:6.1f}×  ours {seconds:7.3f} s          theirs {total:7.3f} s")
    return {"together": total / seconds} | ratios


def main(*names: str) -> None:
    compare(OTHERS["seven"]()[:300], "label", models=baseline.MODELS)  # compiles the loops
    every = TABLES | OTHERS
    ratios = pd.DataFrame({name: race(name, every[name]()) for name in names or every}).T
    print(f"\n{ratios.round(1)}")
    if len(usual := ratios["together"].filter(list(TABLES))):
        print(f"together: geometric mean {gmean(usual):.1f}×, worst {usual.min():.1f}×")
    print(f"worst single model: {ratios.drop(columns='together').min(axis=None):.1f}×")
