"""Numbers as people write them: separators, currency, percent signs and accountants' minus signs."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats, Mask
from ..table import Text
from .spelling import MISSING_NUMBER_MARKS

LARGEST = 1e150  # past this, squares overflow, so a value is treated like an infinity
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|kr\.?|zł|Kč|元|円)"
_REWRITES = [
    (r"""^'([^']*)$|^="(.*)"$""", r"\1\2"),  # how spreadsheets are told to keep a number as text
    (r"[−–]", "-"),
    (rf"^([-+(]?)\s*{_CURRENCY}\s*", r"\1"),
    (rf"\s*(?:{_CURRENCY}|%)([-)]?)$", r"\1"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (r"^\+", ""),
]
_WITH_UNIT = r"^(?P<number>[-+]?[\d.,]*\d) ?(?P<unit>[\pL°][\pL/²³]{0,9})$"
_GROUPED_BY_SPACES = r"^-?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?$"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:\{thousands}\d{{2,3}})*\{thousands}\d{{3}})"
    return rf"^-?(?:{whole}(?:\{decimal}\d*)?|\{decimal}\d+)(?:[eE][-+]?\d{{1,4}})?$"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
_ANY_NUMBER = re.compile(
    r"[-+−–(]?\s*(?:[A-Z]{0,2}[$€£¥₹₩₽]\s*)?[-−]?[.,]?\d[\d.,\s'’]*(?:[eE][-+]?\d+)?\s*[%$€£¥元]?[-)]?"
)


def looks_like_number(text: str) -> bool:
    """A quick test of one cell, for telling a header from data."""
    return bool(_ANY_NUMBER.fullmatch(text))


@dataclass(frozen=True)
class Numerals:
    """Pieces of text, and whether each is a number if the decimal mark is a point or a comma."""

    text: Text
    with_point: Mask
    with_comma: Mask
    missing: Mask
    separated: Mask  # holds a point or a comma

    @classmethod
    def of(cls, text: Text) -> "Numerals":
        text = pc.utf8_trim_whitespace(text)
        missing = _mask(pc.is_in(pc.utf8_lower(text), pa.array(sorted(MISSING_NUMBER_MARKS))))
        # Plain numbers, and words without a digit, need no rewriting.
        odd = pc.and_(
            pc.match_substring_regex(text, r"[^\d.,eE-]|.-$"), pc.match_substring_regex(text, r"\pN")
        )
        if pc.any(odd).as_py():
            text = _without_unit(pc.replace_with_mask(text, odd, _rewritten(text.filter(odd))))
        with_point, with_comma, separated = (
            _mask(pc.match_substring_regex(text, pattern)) for pattern in (_WITH_POINT, _WITH_COMMA, "[.,]")
        )
        return cls(text, with_point, with_comma, missing, separated)

    @property
    def valid(self) -> Mask:
        return self.with_point | self.with_comma

    @property
    def evidence(self) -> str | None:
        """The decimal mark that more of the unambiguous values use."""
        lead = int(self.with_point.sum()) - int(self.with_comma.sum())
        if not lead:
            return None
        return "point" if lead > 0 else "comma"

    @property
    def ambiguous(self) -> Mask:
        """Values such as 1,234, which are numbers either way, but not the same one."""
        return self.with_point & self.with_comma & self.separated

    def values(self, decimal: str) -> Floats:
        """NaN where the text is no number. A lone value with the other mark can mean only one thing."""
        by_comma = self.with_comma & (~self.with_point | (decimal == "comma"))
        values = np.full(len(self.text), np.nan)
        for chosen, thousands in ((by_comma, "."), (self.with_point & ~by_comma, ",")):
            digits = pc.replace_substring(
                pc.replace_substring(self.text.filter(chosen), thousands, ""), ",", "."
            )
            values[chosen] = digits.cast(pa.float64()).to_numpy()
        return values


def _without_unit(text: Text) -> Text:
    """Only if the numbers share one: neither 5 kg and 300 g nor 12k and 900 compare as they stand."""
    parts = pc.extract_regex(text, _WITH_UNIT)
    units = pc.struct_field(parts, "unit").drop_null()
    if 2 * len(units) <= len(text) or pc.count_distinct(pc.utf8_lower(units)).as_py() > 1:
        return text
    if pc.any(pc.match_substring_regex(text, r"^-?[\d.,]*[1-9][\d.,]*$")).as_py():  # a bare 0 needs no unit
        return text
    return pc.coalesce(pc.struct_field(parts, "number"), text)


def _rewritten(text: Text) -> Text:
    text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    grouped = pc.match_substring_regex(text, _GROUPED_BY_SPACES)
    return pc.if_else(grouped, pc.replace_substring_regex(text, "[ '’]", ""), text)


def _mask(flags: Any) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False), np.bool_)
