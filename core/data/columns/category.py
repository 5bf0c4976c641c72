"""The column type for labels, stored as places among the levels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...text import counted, quoted
from .base import Cells, Coding, Description, Doubt, Feature, Learned, Stored, Tally, Training, tallied
from .cells.raw import RawColumn
from .cells.spelling import BLANK, is_blank_mark, match
from .codes import holds_codes
from .codings.one_hot import MAX_LEVELS, RARE_LEVEL_ROWS, OneHot, unpooled
from .codings.scores import MIN_LEVEL_ROWS, LevelScore, learn_level_score
from .usual import blank_doubts, share_moved

UNSEEN = "(unseen)"
UNSEEN_REASON = "a value that was rare or absent in training"
SHOWN_LEVELS = 20
COMMON_POOL = 0.02  # of the training rows
MANY_POOLED_LEVELS = 20
MANY_POOLED_SHARE = 0.1


@dataclass(frozen=True)
class CategoryFeature(Feature):
    levels: list[str]  # any other value has the code len(levels)
    shares: list[float] | None = None  # of the training rows, for each level

    type_name = "category"
    stored_as = Stored("category", ("name", "levels", "shares"))
    codings = (OneHot, LevelScore)
    coded = True

    def __post_init__(self) -> None:
        if self.shares is not None and len(self.shares) != len(self.levels):
            raise ValueError("the shares do not fit the levels")

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        return not column.numeric or column.declared_category or holds_codes(column)

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        categories = column.categories(merge="merged_labels" not in undo)
        return Cells(cls(column.name, categories.levels), categories.codes)

    def match(self, column: RawColumn) -> Cells:
        given = column.categories(merge=False)
        codes = self._codes(given.levels)[given.codes]
        blank = np.array([is_blank_mark(level) for level in given.levels])[given.codes]
        unknown = codes == len(self.levels)
        if self.shares is None:
            return Cells(self, codes, [Doubt("unseen_levels", unknown & ~blank, UNSEEN_REASON)])
        counts = np.bincount(codes, minlength=len(self.levels) + 1)
        shares = np.append(self.shares, max(1 - sum(self.shares), 0))
        most_moved = int(np.abs(counts / max(len(codes), 1) - shares).argmax())
        drifted = share_moved(int(counts[most_moved]), len(codes), float(shares[most_moved]))
        doubts = []
        if BLANK in self.levels:
            place = self.levels.index(BLANK)
            doubts += blank_doubts(codes == place, self.shares[place])
        else:
            doubts.append(Doubt("new_blanks", unknown & blank, "a blank where training had few or none"))
        # Where training had many rare values, one more is ordinary.
        if shares[-1] < COMMON_POOL or share_moved(int(counts[-1]), len(codes), float(shares[-1])):
            doubts.append(Doubt("unseen_levels", unknown & ~blank, UNSEEN_REASON))
        return Cells(self, codes, doubts, drifted)

    def _codes(self, labels: Sequence[str]) -> Ints:
        places = match(labels, self.levels)
        return np.array([len(self.levels) if place is None else place for place in places], np.int32)

    @classmethod
    def learn(cls, features: Sequence[Self], training: Training) -> list[Learned]:
        learned = []
        for feature in features:
            codes = training.rows.stored(feature.name)
            counts = np.bincount(codes, minlength=len(feature.levels) + 1)
            score = None
            if "many_levels" not in training.undo and has_many_levels(counts):
                score = learn_level_score(feature.name, feature.levels, codes, training)
            if score:
                learned.append(score)
            # Beside a score, a column for each of a few levels among thousands would add only noise.
            if not score or counts[unpooled(counts)].sum() > len(codes) / 2:
                learned.append(Learned(OneHot.learn(feature.name, feature.levels, counts)))
        return learned

    @property
    def labels(self) -> list[str]:
        return self.levels

    @property
    def width(self) -> int:
        return min(len(self.levels), MAX_LEVELS)

    def shown(self, stored: np.ndarray) -> pd.Series:
        return pd.Series(np.array([*self.levels, UNSEEN], object)[stored], name=self.name, dtype="str")

    def store(self, shown: pd.Series) -> Cells:
        codes, labels = pd.factorize(shown.astype("str").fillna(BLANK))
        return Cells(self, self._codes(list(labels))[codes])

    def typical(self, stored: np.ndarray) -> str:
        counts = np.bincount(stored, minlength=len(self.levels) + 1)
        counts[~unpooled(counts)] = 0
        return self.levels[int(counts.argmax())] if counts.any() else UNSEEN

    def describe(self, stored: np.ndarray) -> Description:
        if BLANK not in self.levels:
            return Description(0, counted(len(self.levels), "level"))
        missing = int((stored == self.levels.index(BLANK)).sum())
        return Description(missing, counted(len(self.levels) - 1, "level"))

    def tally(self, stored: np.ndarray, y: Ints, classes: int) -> Tally:
        labels = np.array([level or "(blank)" for level in self.levels] + [UNSEEN], object)
        counts = np.bincount(stored, minlength=len(labels))
        shown = np.sort(np.argsort(-counts, kind="stable")[: min(SHOWN_LEVELS, np.count_nonzero(counts))])
        places = np.full(len(labels), -1)
        places[shown] = np.arange(len(shown))
        return tallied(places[stored], labels[shown], y, classes)

    def summarised(self, stored: np.ndarray) -> Self:
        counts = np.bincount(stored, minlength=len(self.levels) + 1)
        return replace(self, shares=(counts[:-1] / len(stored)).tolist())

    def for_saving(self, codings: Sequence[Coding]) -> Self:
        """Rare values could name people, and are treated like unseen ones anyway."""
        used = {level for coding in codings for level in coding.labels}
        kept = [place for place, level in enumerate(self.levels) if level in used]
        shares = None if self.shares is None else [self.shares[place] for place in kept]
        return replace(self, levels=[self.levels[place] for place in kept], shares=shares)

    def caution(self, training_rows: int) -> str:
        shares = [share for level, share in zip(self.levels, self.shares or [], strict=False) if level]
        if round(min(shares, default=1) * training_rows) >= min(RARE_LEVEL_ROWS, training_rows):
            return ""
        return (
            f"This file names values of {quoted(self.name)} that under {RARE_LEVEL_ROWS} training rows hold."
        )


def has_many_levels(counts: Ints) -> bool:
    """Whether pooling would lose many rows whose levels recur."""
    lost = counts[~unpooled(counts) & (counts >= MIN_LEVEL_ROWS)]
    return len(lost) >= MANY_POOLED_LEVELS and bool(lost.sum() > MANY_POOLED_SHARE * counts.sum())
