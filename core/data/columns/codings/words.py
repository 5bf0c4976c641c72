"""Texts as counts of their words and of pairs of neighbouring words."""

import re
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....arrays import Floats, Ints
from ....caching import cached_property
from ...table import Text
from ..cells.numerals import matches
from .scores import Sparse, sparse_counts

MAX_LENGTH = 10_000  # characters of each text that are read
PAIR_EMPHASIS = 0.5  # pairs far outnumber words, and would drown them
# Scripts that put no space between words, or that join endings on. Each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(r"(?<!\S)\W?[^\W\d_]")


def word_count(text: str) -> float:
    """Roughly, and without counting numbers and codes."""
    return max(len(_WORD.findall(text)), len(_CHARACTER.findall(text)) / 2)


class Bag(NamedTuple):
    keys: Ints  # the terms' checksums, rising
    terms: Text
    counts: Sparse  # (texts, terms)
    emphasis: Floats  # for each term


@dataclass(frozen=True, eq=False)
class Corpus:
    """A column's distinct texts. They are split into words once, for all folds."""

    texts: Text

    @cached_property
    def bag(self) -> Bag:
        lists = pc.utf8_split_whitespace(_spaced(self.texts))
        words = pc.list_flatten(lists)
        filled = pc.not_equal(words, "")
        words = words.filter(filled)
        owners = pc.list_parent_indices(lists).filter(filled).to_numpy()
        firsts = np.flatnonzero(owners[1:] == owners[:-1])
        space = pa.scalar(" ", words.type)
        pairs = pc.binary_join_element_wise(words.take(firsts), words.take(firsts + 1), space)
        terms = pa.concat_arrays([words, pairs]).dictionary_encode()
        spelled = terms.dictionary.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
        checksums = np.fromiter(map(zlib.crc32, spelled), np.int64, len(spelled))
        keys, examples, places = np.unique(checksums, return_index=True, return_inverse=True)
        counts = sparse_counts(
            np.concatenate([owners, owners[firsts]]),
            places[terms.indices.to_numpy()],
            (len(self.texts), len(keys)),
        )
        shown = terms.dictionary.take(examples)
        pairs_of_words = matches(shown, r"\S\S | \S\S")  # two single characters are often one word
        return Bag(keys, shown, counts, np.where(pairs_of_words, PAIR_EMPHASIS, 1))


def _spaced(texts: Text) -> Text:
    """In lower case, with spaces between words and around symbols, and with no other punctuation."""
    texts = pc.utf8_slice_codeunits(texts.cast(pa.large_string()), 0, MAX_LENGTH)
    texts = pc.replace_substring_regex(texts, r"(\pM{4})\pM+", r"\1")  # a long run is slow to normalise
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    texts = pc.replace_substring_regex(texts, rf"([{_UNSPACED}\p{{Sc}}\p{{So}}!?])", r" \1 ")
    return pc.replace_substring_regex(texts, r"[^\pL\pN\pM\p{Sc}\p{So}!? ]+", " ")
