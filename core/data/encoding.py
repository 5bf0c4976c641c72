"""From features to the matrix that models take, by steps that are learned from training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..folds import Dependence
from ..limits import enforce
from ..matrix import Matrix, Origin
from .columns.base import Coding, Learned, Stored, Training
from .columns.codings.gaps import GapFlag, telling_gaps
from .columns.codings.one_hot import EITHER_LEVEL, NO_COLUMN, OneHot
from .columns.codings.scaling import Scaling, learn_scaling
from .columns.registry import COLUMN_TYPES
from .dataset import Dataset
from .features import Features, SomeRows

MATRIX_ORDER = ("numbers", "flags", "levels")
TYPICAL_ROWS = 5_000


@dataclass(frozen=True)
class Encoder:
    """The matrix has the scaled numbers first, then the columns of each coding in turn."""

    scaled: list[str]
    scaling: Scaling
    codings: list[Coding]  # in MATRIX_ORDER
    average: Floats  # of each encoded column over the training rows
    typical_labels: dict[str, str]  # see `typical`

    stored_as: ClassVar[Stored] = Stored(
        "encoder", ("scaled", "scaling", "codings", "average", "typical_labels")
    )

    def __post_init__(self) -> None:
        order = [_matrix_order(coding) for coding in self.codings]
        if len(self.scaled) != len(self.scaling) or order != sorted(order):
            raise ValueError("the encoder's parts do not fit together")

    @cached_property
    def _spans(self) -> list[tuple[Coding, slice]]:
        """Each coding with its columns of the matrix."""
        spans = []
        start = len(self.scaled)
        for coding in self.codings:
            stop = start + len(coding.names)
            spans.append((coding, slice(start, stop)))
            start = stop
        return spans

    def _count(self, gives: str) -> int:
        return sum(span.stop - span.start for coding, span in self._spans if coding.gives == gives)

    @property
    def _level_spans(self) -> list[tuple[Coding, slice]]:
        """One for each column of a matrix's `hot`."""
        return [(coding, span) for coding, span in self._spans if coding.gives == "levels"]

    @property
    def width(self) -> int:
        return self._spans[-1][1].stop if self.codings else len(self.scaled)

    @property
    def names(self) -> list[str]:
        """A name for each encoded column."""
        logs = self.scaling.log_unit
        scaled = [f"log({name})" if logs[j] else name for j, name in enumerate(self.scaled)]
        return [*scaled, *(name for coding in self.codings for name in coding.names)]

    @property
    def sources(self) -> list[str]:
        """The input column that each encoded column comes from."""
        return [*self.scaled, *(coding.source for coding in self.codings for _ in coding.names)]

    @property
    def centres(self) -> Floats:
        return np.pad(self.scaling.centre, (0, self.width - len(self.scaled)))

    @property
    def factors(self) -> Floats:
        """An encoded column is (value − centre)·factor."""
        return np.pad(self.scaling.factor, (0, self.width - len(self.scaled)), constant_values=1)

    @cached_property
    def typical(self) -> dict[str, float | str]:
        """An ordinary value of each input column, as `Features.with_values` takes it."""
        means = {
            name: float(self.own_units(j, self.average[j : j + 1])[0]) for j, name in enumerate(self.scaled)
        }
        return means | self.typical_labels

    @property
    def varies(self) -> bool:
        return bool(self.factors.any())

    @property
    def level_groups(self) -> list[Ints]:
        """The one-hot columns of each category."""
        return [np.arange(span.start, span.stop) for _, span in self._level_spans]

    def codings_of(self, name: str) -> list[Coding]:
        """Those that read an input column."""
        return self._readers.get(name, [])

    @cached_property
    def _readers(self) -> dict[str, list[Coding]]:
        readers: dict[str, list[Coding]] = {}
        for coding in self.codings:
            for name in coding.inputs:
                readers.setdefault(name, []).append(coding)
        return readers

    def position(self, name: str) -> int:
        """The encoded column of a plain numeric column."""
        return self.scaled.index(name)

    def own_units(self, position: int, encoded: Floats) -> Floats:
        return self.scaling.own_units(position, encoded) if position < len(self.scaled) else encoded

    def encode(self, features: Features, rows: Ints | None = None) -> Matrix:
        """Rows that the encoder did not learn from. `encode_training` gives the matrix of those it did."""
        rows = np.arange(len(features)) if rows is None else rows
        return self.matrix(features, rows, [Learned(coding) for coding in self.codings])

    def matrix(self, features: Features, rows: Ints, learned: Sequence[Learned]) -> Matrix:
        if features.schema.scaled != self.scaled:
            raise ValueError("the encoder does not fit these columns")
        dense = np.empty((len(rows), self.width - self._count("levels")))
        hot = np.empty((len(rows), len(self._level_spans)), np.int32)
        gaps = self.scaling.write(features.numbers, rows, dense)
        hot_columns = iter(hot.T)
        for (coding, span), (_, cross_fitted) in zip(self._spans, learned, strict=True):
            values = coding.encode(SomeRows(features, rows)) if cross_fitted is None else cross_fitted
            if coding.gives == "levels":
                next(hot_columns)[:] = values + np.int32(span.start) * (values >= 0)
            else:
                dense[:, span] = values
        return Matrix(dense, hot, self.width, gaps, self._count("flags"), Origin(features, rows))

    def applied(
        self, function: Callable[[Matrix], Floats], features: Features, rows: Ints | None = None
    ) -> Floats:
        """`function` of rows that are not yet encoded."""
        return self.averaged(function, self.encode(features, rows))

    def averaged(self, function: Callable[[Matrix], Floats], X: Matrix) -> Floats:
        """`function(X)`, whose last axis is the rows, averaged over both levels where neither is known.

        Each level counts for its share of the training rows. Several unknown columns switch level one after
        another, which is exact for a model that adds up its columns and takes one pass for each.
        """
        unknown = X.hot == EITHER_LEVEL
        if not unknown.any():
            return function(X)
        result = np.array(function(replace(X, hot=np.maximum(X.hot, NO_COLUMN))))
        rows = np.flatnonzero(unknown.any(axis=1))
        switches = [
            (coding.share, column, span.start)
            for column, (coding, span) in enumerate(self._level_spans)
            if isinstance(coding, OneHot) and unknown[:, column].any()
        ]
        doubtful = X[rows]
        doubtful = replace(doubtful, hot=np.maximum(doubtful.hot, NO_COLUMN))
        before = result[..., rows]
        for share, column, slot in sorted(switches, reverse=True):
            changed = np.flatnonzero(unknown[rows, column])
            doubtful.hot[changed, column] = slot
            after = function(doubtful[changed])
            result[..., rows[changed]] += share * (after - before[..., changed])
            before[..., changed] = after
        return result


def _matrix_order(coding: Coding) -> int:
    return MATRIX_ORDER.index(coding.gives)


def encode_training(
    dataset: Dataset, rows: Ints, scale: bool, dependence: Dependence | None = None
) -> tuple[Encoder, Matrix]:
    """An encoder learned from `rows`, and their matrix. `dependence` is that of these rows."""
    features = dataset.features
    schema = features.schema
    training = Training(
        rows=SomeRows(features, rows),
        y=dataset.y[rows],
        classes=len(dataset.classes),
        dependence=dependence or Dependence(),
        undo=schema.undo,
        alone=not any(feature.direct for feature in schema.features),
    )
    scaling, gap_counts = learn_scaling(features.numbers, rows, len(schema.scaled), scale, training.undo)
    learned: list[Learned] = []
    if "missing_flags" not in training.undo:
        telling = telling_gaps(features.numbers, rows, gap_counts, training.y, training.classes)
        learned += [Learned(GapFlag(schema.scaled[place])) for place in telling]
    for type_name, members in schema.by_type.items():
        learned += COLUMN_TYPES[type_name].learn(members, training)
    learned.sort(key=lambda part: _matrix_order(part.coding))

    sample = SomeRows(features, rows[:: len(rows) // TYPICAL_ROWS + 1])
    others = [feature for name, members in schema.by_type.items() if name != "number" for feature in members]
    typical = {feature.name: feature.typical(sample.stored(feature.name)) for feature in others}
    encoder = Encoder(schema.scaled, scaling, [part.coding for part in learned], np.empty(0), typical)
    subject = "With one column for each category level, the table has"
    enforce("columns", encoder.width, subject, "leave some out")
    X = encoder.matrix(features, rows, learned)
    return replace(encoder, average=_column_means(X, scaling)), X


def _column_means(X: Matrix, scaling: Scaling) -> Floats:
    means = np.bincount(X.hot[X.hot >= 0], minlength=X.width) / len(X)
    means[: len(scaling)] = (scaling.mean - scaling.centre) * scaling.factor
    means[len(scaling) : X.dense.shape[1]] = X.dense[:, len(scaling) :].sum(axis=0) / len(X)
    return means
