"""A column's distinct cells, and the labels that they stand for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ....arrays import Ints
from ...table import Cells, Text
from .spelling import BLANK, canonical, sort_key


@dataclass(frozen=True)
class Distinct:
    codes: Ints  # each row's place among the texts
    texts: Text
    counts: Ints


@dataclass(frozen=True)
class Categories:
    codes: Ints
    levels: list[str]  # sorted; BLANK is one of them if a value is missing
    merged: dict[str, list[str]]  # label: its other spellings


def distinct_of(cells: Cells) -> Distinct:
    if isinstance(cells, np.ndarray):
        codes, values = pd.factorize(cells + 0.0, use_na_sentinel=False)  # adding 0 makes −0 into 0
        spelled = [BLANK if value != value else repr(value).removesuffix(".0") for value in values.tolist()]
        texts = pa.array(spelled, pa.string())
    else:
        chunked = isinstance(cells, pa.ChunkedArray)
        encoded = (cells.combine_chunks() if chunked else cells).dictionary_encode()
        codes = encoded.indices.to_numpy()
        texts = encoded.dictionary
    return Distinct(codes, texts, np.bincount(codes, minlength=len(texts)))


def categories_of(distinct: Distinct, merge: bool) -> Categories:
    spellings = distinct.texts.to_pylist()
    labels = canonical(spellings, distinct.counts.tolist(), merge)
    levels = sorted(set(labels), key=sort_key)
    place = {label: position for position, label in enumerate(levels)}
    variants: dict[str, list[str]] = {}
    for spelling, label in zip(spellings, labels, strict=True):
        variants.setdefault(label, []).append(spelling)
    merged = {
        label: sorted(set(spelled) - {label})
        for label, spelled in variants.items()
        if label and len(spelled) > 1
    }
    return Categories(np.array([place[label] for label in labels], np.int32)[distinct.codes], levels, merged)
