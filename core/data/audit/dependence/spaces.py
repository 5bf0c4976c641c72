"""Rows as points, so that rows which differ only a little lie close together."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ....arrays import Floats, Ints, blocks, spaced
from .survey import Survey

MIN_ROWS = 40
MAX_SEARCHED = 3_000
SCALE_ROWS = 200
FAR = 1e6  # in standard units
MAX_CHARACTERS = 400
WORD_DIMENSIONS = 32  # one for each of as many bits of a word's hash


class Space(Protocol):
    def searched_rows(self) -> Ints:
        """The rows among which to look for copies."""

    def points(self, rows: Ints) -> Floats: ...


@dataclass(frozen=True)
class ColumnSpace:
    """Each column in standard units, with its tails drawn in. A blank is at the centre."""

    survey: Survey
    columns: Ints

    def searched_rows(self) -> Ints:
        """Of many rows, those in one box of the space: unlike a random sample, it holds its rows' copies."""
        rows = np.arange(len(self.survey))
        for cut in range(len(rows).bit_length()):
            if len(rows) <= MAX_SEARCHED:
                break
            values = self.survey.values(self.columns[cut % len(self.columns)], rows)
            middle = np.median(np.nan_to_num(values[spaced(len(rows), SCALE_ROWS)]))
            rows = rows[values >= middle if cut % 2 else values <= middle]
        return rows[:MAX_SEARCHED] if len(rows) >= MIN_ROWS else np.sort(self.survey.sample.rows)

    def points(self, rows: Ints) -> Floats:
        known = self.survey.sample.values[self.columns, :SCALE_ROWS]
        centres = _middles(known)
        deviations = np.abs(known - centres)
        spreads = 2 * _middles(np.where(deviations > 0, deviations, np.nan))
        points = np.empty((len(rows), len(self.columns)), np.float32)
        for part in blocks(len(rows), len(self.columns)):
            standard = (self.survey.block(self.columns, rows[part]) - centres) / spreads
            points[part] = np.arcsinh(standard.clip(-FAR, FAR).astype(np.float32)).T
        points[np.isnan(points)] = 0
        return points


@dataclass(frozen=True)
class WordSpace:
    """A text is the sum of its words' random directions, at length 1, as in Charikar's SimHash."""

    survey: Survey
    column: int

    def searched_rows(self) -> Ints:
        return np.sort(self.survey.sample.rows)

    def points(self, rows: Ints) -> Floats:
        column = self.survey.columns[self.column]
        positions = self.survey.rows[rows]
        texts = column.distinct.texts.take(column.codes[positions])
        words = pc.utf8_split_whitespace(pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS)))
        vocabulary = pc.list_flatten(words).dictionary_encode()
        hashes = pd.util.hash_array(vocabulary.dictionary.to_numpy(zero_copy_only=False), categorize=False)
        hashes = hashes[vocabulary.indices.to_numpy()]
        owners = pc.list_parent_indices(words).to_numpy()
        # A blank is like no other row.
        blank = ~column.filled[column.codes[positions]][owners]
        hashes[blank] = pd.util.hash_array(positions[owners[blank]])
        points = np.empty((len(rows), WORD_DIMENSIONS), np.float32)
        for bit in range(WORD_DIMENSIONS):
            points[:, bit] = np.bincount(owners, (hashes >> np.uint64(bit) & np.uint64(1)) - 0.5, len(rows))
        return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1))


def _middles(values: Floats) -> Floats:
    """The median of each row, passing over NaN; `np.nanmedian` takes several times as long."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.take_along_axis(np.sort(values), counts[:, None] // 2, axis=1)
