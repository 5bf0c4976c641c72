"""Pictures of what LDA, QDA and logistic regression believe about the classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import logit

from ..arrays import Floats
from ..boundaries.plane import Plane
from ..boundaries.study import Study, fit_rule, subsample
from ..errors import InputError
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.discriminant import Gaussians
from ..models.rules import Rule, per_class, probabilities
from ..models.training import TrainingSet
from ..text import quoted
from .assumptions import THREE
from .traces import weights_of

RIVALS = (*THREE, "knn")
POSTERIOR_BANDS = 10
ELLIPSE_SHARE = 0.9
ELLIPSE_ANGLES = np.linspace(0, 2 * np.pi, 49)
CURVE_POINTS = 150
HISTOGRAM_BARS = 30
PROJECTED_ROWS = 1_000
PAIRED_WEIGHTS = 300
ROUNDING = 1e-10  # a term under this share of the largest is a rounding error


@dataclass(frozen=True)
class Belief:
    regions: pd.DataFrame  # the predicted class
    chances: pd.DataFrame  # the positive class's probability, in bands
    ellipses: pd.DataFrame | None
    log_odds: Floats | None  # the multiples of x₁², x₁x₂, x₂², x₁, x₂ and 1, in the axes' units


def beliefs(plane: Plane, configs: list[ModelConfig], positive: int, negative: int) -> dict[str, Belief]:
    """By model. The log-odds are those of class `positive` against class `negative`."""
    moments = class_moments(plane.study.train)
    covariances = {"lda": [moments.pooled] * len(moments.means), "qda": moments.covariances}
    middles = [str((band + 0.5) / POSTERIOR_BANDS) for band in range(POSTERIOR_BANDS)]
    by_model = {}
    for config in configs:
        rule = plane.study.fit(config)
        scores = rule.scores(plane.grid)
        bands = np.minimum(probabilities(scores)[positive] * POSTERIOR_BANDS, POSTERIOR_BANDS - 1)
        is_quadratic = config.id in THREE and not {"degree", "multiclass"} & set(config.params)
        by_model[config.id] = Belief(
            regions=plane.regions(rule.decide(scores), plane.study.classes),
            chances=plane.regions(bands.astype(int), middles).astype({"label": float}),
            ellipses=_ellipses(plane, moments.means, covariances[config.id])
            if config.id in covariances
            else None,
            log_odds=_log_odds(plane, rule, positive, negative) if is_quadratic else None,
        )
    return by_model


def _log_odds(plane: Plane, rule: Rule, positive: int, negative: int) -> Floats:
    """A quadratic is known exactly from its values one step around the origin."""
    steps = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1]], float)
    # In steps of the axes' own scale, so that large units cost no digits.
    scale = np.abs(plane.shown(plane.window)).max(axis=0)
    scores = per_class(rule.scores(Matrix.of((steps * scale - plane.centre) / plane.unit)))
    u, v = steps.T
    terms = np.column_stack([u * u, u * v, v * v, u, v, np.ones(len(steps))])
    multiples = np.linalg.solve(terms, scores[positive] - scores[negative])
    multiples[np.abs(multiples) < ROUNDING * np.abs(multiples).max()] = 0
    across, up = scale
    return np.asarray(multiples / [across * across, across * up, up * up, across, up, 1])


@dataclass(frozen=True)
class Moments:
    means: list[Floats]
    covariances: list[Floats]
    pooled: Floats


def class_moments(train: TrainingSet) -> Moments:
    groups = [train.X.dense[rows] for rows in train.members]
    means = [group.mean(axis=0) for group in groups]
    scatters = [(group - mean).T @ (group - mean) for group, mean in zip(groups, means, strict=True)]
    return Moments(
        means,
        [scatter / max(len(group) - 1, 1) for scatter, group in zip(scatters, groups, strict=True)],
        np.sum(scatters, axis=0) / max(len(train) - len(groups), 1),
    )


def _ellipses(plane: Plane, means: list[Floats], covariances: list[Floats]) -> pd.DataFrame:
    """Where a Gaussian has ELLIPSE_SHARE of each class."""
    radius = np.sqrt(-2 * np.log(1 - ELLIPSE_SHARE))
    circle = radius * np.column_stack([np.cos(ELLIPSE_ANGLES), np.sin(ELLIPSE_ANGLES)])
    outlines = []
    for label, mean, covariance in zip(plane.study.classes, means, covariances, strict=True):
        variances, directions = np.linalg.eigh(covariance)
        points = plane.shown(mean + circle * np.sqrt(np.maximum(variances, 0)) @ directions.T)
        outlines.append(pd.DataFrame(points, columns=["x", "y"]).assign(label=label, order=ELLIPSE_ANGLES))
    return pd.concat(outlines)


@dataclass(frozen=True)
class OneColumn:
    densities: pd.DataFrame  # series (class), x, y: prior × LDA's density
    histogram: pd.DataFrame  # series, x, x2, y on the same scale
    posteriors: pd.DataFrame  # model, x, y
    means: tuple[float, float]
    variance: float
    prior: float
    threshold: float
    cut: float  # where LDA's posterior crosses the threshold; NaN if the means are equal


def one_column(study: Study, column: str, prior: float, threshold: float) -> OneColumn:
    """Two classes along one numeric column, in its own units."""
    values = study.numbers[column].values
    known = ~np.isnan(values)
    values = values[known]
    train = TrainingSet(Matrix.of(values[:, None]), study.train.y[known], 2)
    moments = class_moments(train) if train.counts.min() >= 2 else None
    if moments is None or not moments.pooled[0, 0] > 0:
        raise InputError(
            f"{quoted(column)} has too few different values in these classes; choose another column."
        )
    variance = float(moments.pooled[0, 0])
    spread = np.sqrt(variance)
    x = np.linspace(values.min() - spread, values.max() + spread, CURVE_POINTS)
    priors = [1 - prior, prior]
    densities = []
    bars = []
    for label, mean, share, rows in zip(study.classes, moments.means, priors, train.members, strict=True):
        bell = np.exp(-((x - mean[0]) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        densities.append(pd.DataFrame({"series": label, "x": x, "y": share * bell}))
        heights, edges = np.histogram(values[rows], HISTOGRAM_BARS, (x[0], x[-1]), density=True)
        bars.append(pd.DataFrame({"series": label, "x": edges[:-1], "x2": edges[1:], "y": share * heights}))

    scaled = replace(train, X=Matrix.of((train.X.dense - values.mean()) / spread))
    along = Matrix.of((x[:, None] - values.mean()) / spread)
    posteriors = []
    for model_id in THREE:
        config = ModelConfig(model_id)
        if "priors" in config.info.settings:
            config = ModelConfig(model_id, {"priors": priors})
        chances = probabilities(fit_rule(config, scaled).scores(along))[1]
        posteriors.append(pd.DataFrame({"model": model_id, "x": x, "y": chances}))

    first, second = (float(mean[0]) for mean in moments.means)
    shift = variance * (logit(threshold) - logit(prior)) / (second - first) if first != second else np.nan
    return OneColumn(
        densities=pd.concat(densities),
        histogram=pd.concat(bars),
        posteriors=pd.concat(posteriors),
        means=(first, second),
        variance=variance,
        prior=prior,
        threshold=threshold,
        cut=float((first + second) / 2 + shift),
    )


def discriminant_projection(study: Study) -> tuple[pd.DataFrame, list[float]]:
    """Tested rows along Fisher's directions (one for two classes), and their shares of the separation."""
    classes = Gaussians(study.train)
    shares = study.train.shares
    centre = shares @ classes.means
    gaps = (classes.means - centre) * np.sqrt(shares)[:, None]
    count = min(2, len(shares) - 1, len(centre))
    strengths, directions = eigh(gaps.T @ gaps, classes.pooled)
    top = directions[:, ::-1][:, :count].T
    top *= np.where(top @ gaps[-1] < 0, -1, 1)[:, None]
    rows = subsample(study.test, PROJECTED_ROWS, 0)
    places = rows.X.scores(classes.on_columns(np.column_stack([top, -top @ centre])))
    across = places[1] if count > 1 else np.random.default_rng(0).uniform(-1, 1, len(rows))
    table = pd.DataFrame({"x": places[0], "y": across, "label": np.take(study.classes, rows.y)})
    return table, (strengths[::-1][:count] / (strengths.sum() or 1)).tolist()


def paired_weights(study: Study) -> pd.DataFrame:
    """LDA's (x) and logistic regression's (y) log-odds weights for two classes, the largest first."""
    x, y = (weights_of(study.fit(ModelConfig(model_id)))[0, :-1].copy() for model_id in ("lda", "logistic"))
    # A constant added to all levels of a category changes nothing, and the two models choose different ones.
    for levels in study.categories:
        if len(levels) > 1:
            x[levels] -= x[levels].mean()
            y[levels] -= y[levels].mean()
    table = pd.DataFrame({"name": study.columns, "x": x, "y": y})
    return table.iloc[np.argsort(-np.abs(y))[:PAIRED_WEIGHTS]]
