"""Numbers as people write them: separators, units, accountants' minus signs and limits such as <0.5."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....arrays import Floats, Ints, Mask
from ...table import Text
from .spelling import MISSING_NUMBER_MARKS
from .units import CURRENCY, conversion, could_multiply, is_measure, is_sign, unit_key

LARGEST = 1e150  # past this, squares overflow, so a value is treated like an infinity
MAX_LENGTH = 100  # longer text is no number, which also bounds the time that any pattern can take
FEW_NUMBERS = 12  # among no more distinct numbers than this, a recurring word is a level, as in 0, 1, 2, 3+
SIMILAR_SIZE = 3  # numbers with no unit are in the others' unit if their median is within this factor
NO_UNIT = ""
LONG_LOOK = 2_000
GLANCE = 20  # cells that show most columns of words for what they are

_BOUND = r"^(?:[<>]=?|[≤≥])\s*"
_SIGN = rf"^[-+(]?\s*(?P<before>{CURRENCY})|(?P<after>{CURRENCY}|%)[-)]?$"
_NUMBER_AND_REST = r"^(?P<number>[-+]?[\d.,]*\d) ?(?P<rest>[^\d.,].{0,9})$"
# Arrow compiles a pattern on every call, and one that counts Unicode letters takes it 10 ms.
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"(?:{_LETTER}|/){{0,5}}m[23]|(?:{_LETTER}|°)(?:{_LETTER}|/)*")
_CLEANING = [
    (r"""^'([^']*)$|^="(.*)"$""", r"\1\2"),  # how spreadsheets are told to keep a number as text
    (r"[−–]", "-"),
]
_WITHOUT_SIGNS = [
    (rf"^([-+(]?)\s*{CURRENCY}\s*", r"\1"),
    (rf"\s*(?:{CURRENCY}|%)([-)]?)$", r"\1"),
]
_PLAIN_MINUS = [
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (r"^\+", ""),
]
_GROUPED_BY_SPACES = r"^-?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?$"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:\{thousands}\d{{2,3}})*\{thousands}\d{{3}})"
    return rf"^-?(?:{whole}(?:\{decimal}\d*)?|\{decimal}\d+)(?:[eE][-+]?\d{{1,4}})?$"


_WITH_POINT = _pattern(".", ",")
_WITH_COMMA = _pattern(",", ".")
_ANY_NUMBER = re.compile(
    r"[-+−–(<>≤≥]?\s*(?:[A-Z]{0,2}[$€£¥₹₩₽]\s*)?[-−]?[.,]?\d[\d.,\s'’]*(?:[eE][-+]?\d+)?\s*[%$€£¥元]?[-)]?"
)
_LOOSE_NUMBER = re.compile(r"\D{0,8}\d[\d.,\s'’]*(?:[eE][-+]?\d+)?(?:\s?[^\d-]{1,11}[23]?)?-?")
SURE_POINT = r"\.(?:\d{1,2}|\d{4,})$|^-?(?:0?|\d{4,})\."  # a point that cannot be separating thousands
_MISSING_MARKS = pa.array(sorted(MISSING_NUMBER_MARKS))
_USUAL_GAPS = pa.array(["", "NA", "N/A", "n/a", "null", "NULL", "?", "."])


def looks_like_number(text: str) -> bool:
    """A quick test of one cell, for telling a header from data."""
    return len(text) <= MAX_LENGTH and bool(_ANY_NUMBER.fullmatch(text))


def could_be_numbers(texts: list[str]) -> bool:
    """A lenient glance: whether a fair share of the texts are one number with little around it."""
    short = (text for text in texts if len(text) <= MAX_LENGTH)
    return sum(bool(_LOOSE_NUMBER.fullmatch(text)) for text in short) > len(texts) / 5


def missing_marks(text: Text) -> Mask:
    return as_mask(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(text)), _MISSING_MARKS))


def plain_numbers(text: Text) -> Floats | None:
    """The quick reading of cells that are all bare numbers with decimal points, or gaps."""
    if len(text) > GLANCE and plain_numbers(text[:GLANCE]) is None:
        return None
    # Looking for gaps takes nearly as long as a cast, but a cast that meets many takes far longer.
    seems_whole = len(text) > LONG_LOOK and not pc.any(pc.is_in(text[:LONG_LOOK], _USUAL_GAPS)).as_py()
    if seems_whole and (values := _cast(text)) is not None:
        return values
    gaps = pc.is_in(text, _USUAL_GAPS)
    return _cast(pc.if_else(gaps, None, text) if pc.any(gaps).as_py() else text)


def _cast(text: Text) -> Floats | None:
    try:
        return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


@dataclass(frozen=True)
class Numerals:
    """Pieces of text, and whether each is a number if the decimal mark is a point or a comma."""

    text: Text  # without units and signs
    with_point: Mask
    with_comma: Mask
    missing: Mask
    separated: Mask  # holds a point or a comma
    bounded: Mask  # stood after < or >
    units: list[str]  # NO_UNIT comes first
    unit_codes: Ints

    @classmethod
    def of(cls, text: Text) -> Numerals:
        text = pc.utf8_trim_whitespace(text)
        missing = missing_marks(text)
        # Plain numbers, and words without a digit, need no rewriting.
        odd = matches(text, r"[^\d.,eE-]|.-$") & matches(text, r"\pN")
        odd &= as_mask(pc.less_equal(pc.utf8_length(text), MAX_LENGTH))
        bounded = np.zeros(len(text), np.bool_)
        unit_codes = np.zeros(len(text), np.int64)
        units = [NO_UNIT]
        if odd.any():
            cleaned = _replaced(pc.utf8_normalize(text.filter(odd), "NFKC"), _CLEANING)
            bounded[odd] = matches(cleaned, _BOUND)
            cleaned = pc.replace_substring_regex(cleaned, _BOUND, "")
            units, unit_codes[odd] = _units(cleaned)
            text = pc.replace_with_mask(text, odd, _bare(cleaned))
        with_point = matches(text, _WITH_POINT)
        with_comma = matches(text, _WITH_COMMA)
        return cls(text, with_point, with_comma, missing, matches(text, "[.,]"), bounded, units, unit_codes)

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
            digits = pc.replace_substring(self.text.filter(chosen), thousands, "")
            values[chosen] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        return values

    def shared_unit(self) -> str:
        """The commonest unit, if the numbers that have none can be taken to be in it too."""
        counts = np.bincount(self.unit_codes[self.valid], minlength=len(self.units))
        if not counts[1:].any():
            return NO_UNIT
        code = 1 + int(counts[1:].argmax())
        unit = self.units[code]
        sizes = np.abs(self.values("point"))
        bare = sizes[(self.unit_codes == 0) & (sizes > 0) & ~self.bounded]  # 0 and <5 need no unit
        if is_sign(unit):
            return unit if counts[code] >= len(bare) else NO_UNIT
        if not is_measure(unit):
            alone = counts[1:].sum() == counts[code] > len(self.text) / 2
            if not alone or (len(bare) and could_multiply(unit)):
                return NO_UNIT
        typical = np.median(sizes[self.valid & (self.unit_codes == code)])
        similar = not len(bare) or typical / SIMILAR_SIZE <= np.median(bare) <= typical * SIMILAR_SIZE
        return unit if similar else NO_UNIT

    def factors(self, wanted: str) -> Floats:
        """What brings each number into a unit; NaN where nothing surely does. Signs change nothing."""
        by_unit = [1.0 if not unit or is_sign(unit) else conversion(unit, wanted) for unit in self.units]
        return np.array(by_unit, np.float64)[self.unit_codes]


def _units(text: Text) -> tuple[list[str], Ints]:
    signs = pc.extract_regex(text, _SIGN)
    before, after = (pc.struct_field(signs, name) for name in ("before", "after"))
    sign = pc.binary_join_element_wise(before, after, pa.scalar("", text.type))
    spelled = pc.coalesce(_split_word(text)[1], sign).fill_null(NO_UNIT).dictionary_encode()
    places = {NO_UNIT: 0}
    codes = [places.setdefault(unit_key(unit), len(places)) for unit in spelled.dictionary.to_pylist()]
    return list(places), np.array(codes)[spelled.indices.to_numpy()]


def _split_word(text: Text) -> tuple[Text, Text]:
    """Each text without the word that follows its number, and that word, or null if it has none."""
    parts = pc.extract_regex(text, _NUMBER_AND_REST)
    rest = pc.struct_field(parts, "rest")
    words = [ending for ending in rest.drop_null().unique().to_pylist() if _WORD.fullmatch(ending)]
    has_word = pc.is_in(rest, pa.array(words, text.type))
    return pc.if_else(has_word, pc.struct_field(parts, "number"), text), pc.if_else(has_word, rest, None)


def _bare(text: Text) -> Text:
    text = _split_word(_replaced(text, _WITHOUT_SIGNS))[0]
    text = _replaced(text, _PLAIN_MINUS)
    grouped = pc.match_substring_regex(text, _GROUPED_BY_SPACES)
    return pc.if_else(grouped, pc.replace_substring_regex(text, "[ '’]", ""), text)


def _replaced(text: Text, rewrites: list[tuple[str, str]]) -> Text:
    for pattern, replacement in rewrites:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def matches(text: Text, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(text, pattern))


def as_mask(flags: Any) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False), np.bool_)
