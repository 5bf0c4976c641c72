"""The column type for free text, which models see as a score learned from its words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import Floats, Ints
from ...text import counted, quoted
from .base import Cells, Coding, Description, Feature, Learned, Rows, Stored, Tally, Training
from .cells.numerals import matches
from .cells.raw import FEW_LEVELS, RawColumn
from .codings.scores import Sparse, fit_scores, score_names
from .codings.words import Corpus, word_count
from .identifiers import named_as_identifier, named_as_personal
from .usual import blank_doubts

SENTENCE_WORDS = 6  # so many words are text even where the cells recur
PHRASE_WORDS = 2.5  # so many are text if the cells seldom do
MAX_TERMS = 100_000
MAX_WEIGHTS = 1_000_000  # terms times classes
PENALTY = 2.0
SHOWN_WORDS = 20


@dataclass(frozen=True)
class WordScore(Coding):
    """A linear score of the text's TF-IDF vector. It knows words only by their checksums."""

    source: str
    keys: Ints  # rising
    rarities: Floats  # inverse document frequencies
    weights: Floats  # (keys, scores)
    highest_rarity: float  # that of any other term, which counts only towards the text's length

    stored_as = Stored("word_score", ("source", "keys", "rarities", "weights", "highest_rarity"))
    gives = "numbers"

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or not self.rarities.shape == self.weights.shape[:1] == self.keys.shape:
            raise ValueError("the weights do not fit the terms")

    @property
    def names(self) -> list[str]:
        return score_names(f"words of {self.source}", self.weights)

    @property
    def description(self) -> str:
        return f"a score learned from {len(self.keys):,} words and pairs of words"

    def encode(self, rows: Rows) -> Floats:
        feature = rows.feature(self.source)
        if not isinstance(feature, TextFeature):
            raise ValueError("the column is not text")
        bag = feature.corpus.bag
        places = np.searchsorted(bag.keys, self.keys)
        shared = np.append(bag.keys, -1)[places] == self.keys
        rarities = np.full(len(bag.keys), self.highest_rarity)
        rarities[places[shared]] = self.rarities[shared]
        vectors = _tf_idf(bag.counts[rows.stored(self.source)], rarities * bag.emphasis)
        return np.asarray(vectors[:, places[shared]] @ self.weights[shared])


def _tf_idf(counts: Sparse, rarities: Floats) -> Sparse:
    """(1 + log count) times rarity, with each row scaled to length 1."""
    vectors: Sparse = counts.astype(np.float64)
    vectors.data = (1 + np.log(vectors.data)) * rarities[vectors.indices]
    owners = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
    vectors.data /= np.sqrt(np.bincount(owners, vectors.data**2))[owners]
    return vectors


@dataclass(frozen=True)
class TextFeature(Feature):
    missing_rate: float | None = None
    corpus: Corpus = field(default_factory=lambda: Corpus(pa.array([""])))  # what the codes stand for

    type_name = "text"
    stored_as = Stored("text", ("name", "missing_rate"))
    codings = (WordScore,)
    coded = True

    @classmethod
    def recognises(cls, column: RawColumn) -> bool:
        if column.numeric or not column.sample or column.declared_category:
            return False
        if named_as_identifier(column.name) or named_as_personal(column.name):
            return False
        if not column.mostly_unique and column.filled.sum() <= 2 * FEW_LEVELS:
            return False
        words = float(np.mean([word_count(text) for text in column.sample]))
        return words >= (PHRASE_WORDS if column.mostly_unique else SENTENCE_WORDS)

    @classmethod
    def read(cls, column: RawColumn, chosen: bool, undo: Collection[str]) -> Cells:
        return Cells(cls(column.name, corpus=Corpus(column.distinct.texts)), column.codes)

    def match(self, column: RawColumn) -> Cells:
        """The new texts follow the known ones, so that the training rows' codes still hold."""
        known = self.corpus.texts
        texts = pa.concat_arrays([known, column.distinct.texts.cast(known.type)])
        blank = ~column.filled[column.codes]
        doubts = [] if self.missing_rate is None else blank_doubts(blank, self.missing_rate)
        return Cells(replace(self, corpus=Corpus(texts)), column.codes + len(known), doubts)

    @classmethod
    def learn(cls, features: Sequence[Self], training: Training) -> list[Learned]:
        return [learned for feature in features if (learned := feature._word_score(training))]

    def _word_score(self, training: Training) -> Learned | None:
        bag = self.corpus.bag
        counts = bag.counts[training.rows.stored(self.name)]
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        limit = min(MAX_TERMS, MAX_WEIGHTS // training.classes)
        kept = np.flatnonzero(holders)
        kept = np.sort(kept[np.argsort(-holders[kept], kind="stable")[:limit]])
        if not len(kept):
            return None
        highest = 1 + float(np.log((1 + counts.shape[0]) / 2))
        rarities = np.full(len(holders), highest)
        rarities[kept] = 1 + np.log((1 + counts.shape[0]) / (1 + holders[kept]))
        fitted = fit_scores(_tf_idf(counts, rarities * bag.emphasis)[:, kept], PENALTY, training)
        if not fitted:
            return None
        weights, scores = fitted
        return Learned(WordScore(self.name, bag.keys[kept], rarities[kept], weights, highest), scores)

    @property
    def direct(self) -> bool:
        return False

    def shown(self, stored: np.ndarray) -> pd.Series:
        return pd.Series(self.corpus.texts.take(np.ascontiguousarray(stored)), name=self.name, dtype="str")

    def store(self, shown: pd.Series) -> Cells:
        codes, texts = pd.factorize(shown.astype("str").fillna(""))
        return Cells(replace(self, corpus=Corpus(pa.array(list(texts), pa.string()))), codes)

    def describe(self, stored: np.ndarray) -> Description:
        blank = ~matches(self.corpus.texts, r"\S")[stored]
        return Description(int(blank.sum()), counted(len(np.unique(stored[~blank])), "different text"))

    def tally(self, stored: np.ndarray, y: Ints, classes: int) -> Tally:
        """The rows that hold each of the words whose shares differ most between the classes."""
        bag = self.corpus.bag
        rows = np.array(
            [
                np.bincount(bag.counts[stored[y == k]].indices, minlength=len(bag.terms))
                for k in range(classes)
            ]
        )
        shares = rows / np.maximum(np.bincount(y, minlength=classes), 1)[:, None]
        shown = np.argsort(-np.ptp(np.sqrt(shares), axis=0), kind="stable")[:SHOWN_WORDS]
        return Tally(np.array(bag.terms.take(shown).to_pylist(), object), rows[:, shown])

    def summarised(self, stored: np.ndarray) -> Self:
        return replace(self, missing_rate=self.describe(stored).missing / len(stored))

    def for_saving(self, codings: Sequence[Coding]) -> Self:
        return type(self)(self.name, self.missing_rate)

    def caution(self, training_rows: int) -> str:
        return (
            f"This file holds checksums of the words in {quoted(self.name)}, rare ones too, so someone who "
            "guesses a word can tell that a training row held it."
        )
