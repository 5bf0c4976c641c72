"""Pictures of what LDA, QDA and logistic regression believe about the classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..arrays import Floats
from ..boundaries.plane import Plane
from ..boundaries.study import Study
from ..diagnostics.curves import roc_points, true_positive_rates
from ..errors import InputError
from ..evaluation.fitting import stratified_sample
from ..evaluation.metrics import METRICS, class_scores, measure
from ..execution import run_all
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.discriminant import LDA, QDA, Gaussians
from ..models.logistic import Logistic
from ..models.rules import Linear, Rule, probabilities
from ..text import quoted

RIVALS = {ModelConfig(name).info.name: ModelConfig(name) for name in ("lda", "qda", "logistic", "knn")}
POSTERIOR_BANDS = 10


def _rule(study: Study, config: ModelConfig) -> Rule:
    return config.build(study.seed).learn(study.train).rule


def _rules(study: Study) -> dict[str, Rule]:
    return dict(
        zip(RIVALS, run_all(_rule, study, list(RIVALS.values()), study.train.X.dense.size), strict=True)
    )


def contest(study: Study, positive: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The four models' held-out scores on all columns, and their ROC curves for the positive class."""
    test, scores, curves = study.test, {}, []
    for name, rule in _rules(study).items():
        found = rule.scores(test.X)
        scores[name] = measure(test.y, found, True, positive)
        if 0 < (test.y == positive).sum() < len(test):
            rates = true_positive_rates(class_scores(found, True)[positive], test.y == positive)
            curves.append(pd.DataFrame(roc_points(rates)).assign(series=name))
    return pd.DataFrame(scores, index=list(METRICS)).T, pd.concat(curves) if curves else pd.DataFrame()


def maps(plane: Plane, positive: int | None) -> dict[str, pd.DataFrame]:
    """Each model's probability of one class over the plane, in bands; with None, its predicted class."""
    if positive is None:
        return {name: plane.decisions(rule) for name, rule in _rules(plane.study).items()}
    middles = [str((band + 0.5) / POSTERIOR_BANDS) for band in range(POSTERIOR_BANDS)]
    found = {}
    for name, rule in _rules(plane.study).items():
        bands = np.minimum(
            probabilities(rule.scores(plane.grid))[positive] * POSTERIOR_BANDS, POSTERIOR_BANDS - 1
        )
        found[name] = plane.regions(bands.astype(int), middles).astype({"label": float})
    return found


def _class_moments(values: Floats, study: Study) -> tuple[list[Floats], list[Floats], Floats]:
    groups = [values[rows] for rows in study.train.members]
    scatters = [(group - group.mean(axis=0)).T @ (group - group.mean(axis=0)) for group in groups]
    own: list[Floats] = [
        scatter / max(len(group) - 1, 1) for scatter, group in zip(scatters, groups, strict=True)
    ]
    return (
        [group.mean(axis=0) for group in groups],
        own,
        np.sum(scatters, axis=0) / max(len(values) - len(groups), 1),
    )


def ellipses(plane: Plane) -> dict[str, pd.DataFrame]:
    """Where LDA and QDA expect 90% of each class to lie."""
    means, own, pooled = _class_moments(plane.study.train.X.dense, plane.study)
    angles = np.linspace(0, 2 * np.pi, 49)
    circle = np.sqrt(-2 * np.log(0.1)) * np.column_stack([np.cos(angles), np.sin(angles)])

    def outline(label: str, mean: Floats, covariance: Floats) -> pd.DataFrame:
        variances, directions = np.linalg.eigh(covariance)
        points = plane.shown(mean + circle * np.sqrt(np.maximum(variances, 0)) @ directions.T)
        return pd.DataFrame(points, columns=["x", "y"]).assign(label=label, order=angles)

    covariances = {"LDA": [pooled] * len(means), "QDA": own}
    return {
        name: pd.concat(map(outline, plane.study.classes, means, found))
        for name, found in covariances.items()
    }


@dataclass(frozen=True)
class OneFeature:
    densities: pd.DataFrame  # series (class), x, y: prior × LDA's density
    histogram: pd.DataFrame  # series, x, x2, y on the same scale
    posteriors: pd.DataFrame  # series (model), x, y
    cut: float  # where LDA's posterior crosses the threshold


def one_feature(study: Study, column: str, prior: float, threshold: float) -> OneFeature:
    """Two classes along one numeric column, in its own units."""
    values = study.numbers[column].values
    known = np.flatnonzero(~np.isnan(values))
    train = replace(study.train, X=Matrix.of(values[:, None])).take(known)
    if train.counts.min() < 2 or not np.ptp(values[known]):
        raise InputError(
            f"{quoted(column)} has too few different values in these classes; choose another column."
        )
    means, _, pooled = _class_moments(train.X.dense, replace(study, train=train))
    spread = float(np.sqrt(pooled[0, 0])) or float(values[known].std()) / 10
    x = np.linspace(values[known].min() - spread, values[known].max() + spread, 150)
    priors = [1 - prior, prior]
    densities, bars = [], []
    for label, mean, share, rows in zip(study.classes, means, priors, train.members, strict=True):
        bell = np.exp(-(((x - mean[0]) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))
        densities.append(pd.DataFrame({"series": label, "x": x, "y": share * bell}))
        heights, edges = np.histogram(train.X.dense[rows, 0], 30, (x[0], x[-1]), density=True)
        bars.append(pd.DataFrame({"series": label, "x": edges[:-1], "x2": edges[1:], "y": share * heights}))

    models = {
        "LDA": LDA(priors=priors),
        "QDA": QDA(priors=priors),
        "Logistic regression": Logistic(l2=spread**2),
    }
    rules = {name: model.learn(train).rule for name, model in models.items()}
    curves = [
        pd.DataFrame({"series": n, "x": x, "y": probabilities(r.scores(Matrix.of(x[:, None])))[1]})
        for n, r in rules.items()
    ]
    assert isinstance(rules["LDA"], Linear)
    slope, intercept = rules["LDA"].weights[0]
    cut = (np.log(threshold / (1 - threshold)) - intercept) / slope if slope else np.nan
    return OneFeature(pd.concat(densities), pd.concat(bars), pd.concat(curves), float(cut))


def discriminant_projection(study: Study) -> tuple[pd.DataFrame, list[float]]:
    """Held-out rows along Fisher's directions (one for two classes), and their shares of the separation."""
    classes, shares = Gaussians(study.train), study.train.shares
    centre = shares @ classes.means
    gaps = (classes.means - centre) * np.sqrt(shares)[:, None]
    count = min(2, len(shares) - 1, len(centre))
    strengths, directions = eigh(gaps.T @ gaps, classes.pooled)
    top = directions[:, ::-1][:, :count].T
    top *= np.where(top @ gaps[-1] < 0, -1, 1)[:, None]
    rows = stratified_sample(study.test.y, 1000, 0)
    places = study.test.X[rows].scores(classes.on_columns(np.column_stack([top, -top @ centre])))
    across = places[1] if count > 1 else np.random.default_rng(0).uniform(-1, 1, len(rows))
    table = pd.DataFrame({"x": places[0], "y": across, "label": np.take(study.classes, study.test.y[rows])})
    return table, (strengths[::-1][:count] / (strengths.sum() or 1)).tolist()


def paired_coefficients(study: Study) -> pd.DataFrame:
    """LDA's (x) and logistic regression's (y) log-odds weights for two classes."""
    x, y = (
        rule.weights[0, :-1].copy()
        for rule in (_rule(study, ModelConfig(name)) for name in ("lda", "logistic"))
        if isinstance(rule, Linear)
    )
    # A constant added to all levels of a category changes nothing, and the two models choose different ones.
    for levels in study.categories:
        if len(levels) > 1:
            x[levels] -= x[levels].mean()
            y[levels] -= y[levels].mean()
    table = pd.DataFrame({"name": study.columns, "x": x, "y": y})
    return table.iloc[np.argsort(-np.abs(y))[:300]]
