"""The careful scikit-learn script that we are measured against.

It encodes each fold once, predicts once, and computes the leaderboard's metrics.
As a process: `python -m benchmarks.baseline FILE.csv`.
"""

import sys
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn import clone, config_context, metrics
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

MODELS = ("logistic", "lda", "qda", "least_squares", "svm", "perceptron")
MAX_SQUARE_COLUMNS = 2_000  # for solvers that form a matrix of columns by columns
MAX_LIBSVM_CLASS_ROWS = 3_000
warnings.filterwarnings("ignore", module="sklearn")


@dataclass
class Fold:
    matrices: dict[str, tuple[Any, Any]]  # dense, and perhaps sparse: training rows and test rows
    labels: tuple[np.ndarray, np.ndarray]


def encode(frame: pd.DataFrame, split: tuple[np.ndarray, np.ndarray]) -> Fold:
    y = frame["label"].to_numpy()
    numbers = frame.select_dtypes("number").drop(columns="label")
    values = numbers.to_numpy(float)
    train, test = (values[rows] for rows in split)
    if np.isnan(values).any():
        train, test = (np.where(np.isnan(side), np.nanmean(train, axis=0), side) for side in (train, test))
    scaler = StandardScaler(copy=False)
    sides = scaler.fit_transform(train), scaler.transform(test)
    matrices = {"dense": sides}
    if len((text := frame.select_dtypes(exclude="number")).columns):
        coder = OneHotEncoder(drop="if_binary", min_frequency=5, handle_unknown="infrequent_if_exist")
        hot = coder.fit_transform(text.iloc[split[0]]), coder.transform(text.iloc[split[1]])
        matrices["sparse"] = tuple(sparse.hstack(pair, "csr") for pair in zip(sides, hot, strict=True))
        matrices["dense"] = tuple(side.toarray() for side in matrices["sparse"])
    return Fold(matrices, (y[split[0]], y[split[1]]))


def solvers(model: str, rows: int, columns: int, classes: int) -> list[Any]:
    """Every way to fit this model that could be the fastest on such a table. The first suits a tiny one."""
    narrow = columns < MAX_SQUARE_COLUMNS
    if model == "logistic":
        newton = [LogisticRegression(solver="newton-cholesky")] if narrow else []
        return newton + [LogisticRegression(max_iter=1000, tol=tol) for tol in (1e-4, 1e-5)]
    if model == "lda":
        return [
            LinearDiscriminantAnalysis(solver=solver) for solver in (["lsqr", "svd"] if narrow else ["svd"])
        ]
    if model == "qda" and columns > rows:  # as we do, it works in the span of the rows
        return [make_pipeline(PCA(), QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1))]
    if model == "qda":
        return [
            QuadraticDiscriminantAnalysis(solver="eigen"),
            QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1),
            QuadraticDiscriminantAnalysis(reg_param=0.1),
        ]
    if model == "svm":
        # libsvm has our objective but is quadratic in the rows; liblinear also penalises the intercept.
        libsvm = [SVC(kernel="linear")] if rows / classes < MAX_LIBSVM_CLASS_ROWS else []
        liblinear = LinearSVC(loss="hinge", random_state=0)
        return [*libsvm, liblinear if classes == 2 else OneVsOneClassifier(liblinear)]
    if model == "least_squares":
        return [RidgeClassifier(solver="cholesky")]
    return [Perceptron(max_iter=10, tol=None)]


def fit(solver: Any, form: str, fold: Fold) -> tuple[Any, np.ndarray]:
    train, test = fold.matrices[form]
    with config_context(assume_finite=True):
        fitted = clone(solver).fit(train, fold.labels[0])
        return fitted, fitted.decision_function(test)


def score(model: str, solver: Any, form: str, fold: Fold) -> dict[str, float]:
    values = fit(solver, form, fold)[1]
    y = fold.labels[1]
    binary = values.ndim == 1
    probabilistic = hasattr(solver, "predict_proba")
    predicted = (values > 0).astype(int) if binary else values.argmax(axis=1)
    if probabilistic:
        values = special.expit(values) if binary else special.softmax(values, axis=1)
    truth = y if binary else np.eye(values.shape[1], dtype=int)[y]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, predicted)
    return {
        "accuracy": float((predicted == y).mean()),
        "balanced_accuracy": recall.mean(),
        "precision": precision.mean(),
        "f1": f1.mean(),
        "mcc": metrics.matthews_corrcoef(y, predicted),
        "roc_auc": metrics.roc_auc_score(truth, values),
        "average_precision": metrics.average_precision_score(truth, values),
        "log_loss": metrics.log_loss(y, values) if probabilistic else np.nan,
    }


def main(path: str) -> None:
    frame = pd.read_csv(path)
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(frame, frame["label"])
    folds = [encode(frame, split) for split in splits]
    for model in MODELS:
        solver = solvers(model, *frame.shape, frame["label"].nunique())[0]
        print(model, pd.DataFrame(score(model, solver, "dense", fold) for fold in folds).mean().to_dict())


if __name__ == "__main__":
    main(sys.argv[1])
