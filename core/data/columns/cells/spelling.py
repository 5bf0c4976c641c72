"""When two pieces of text are the same label, and when one means that the value is missing."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import Literal

from .units import PERCENT, is_measure

BLANK = ""
# Marks that mean nothing else. `NA`, `None` and `unknown` may be real labels, so they are not here.
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
MISSING_MARKS = {
    "",
    "?",
    "??",
    "nan",
    "n/a",
    "null",
    "\\n",
    "<na>",
    "nat",
    ".",
    "--",
    "---",
} | _SPREADSHEET_ERRORS
_MISSING_WORDS = {
    "na",
    "n.a.",
    "n.a",
    "none",
    "nil",
    "missing",
    "unknown",
    "nd",
    "n.d.",
    "k.a.",
    "无",
    "缺失",
}
MISSING_NUMBER_MARKS = MISSING_MARKS | _MISSING_WORDS | {"-", "–", "—", "..", "...", "*"}
SLIP_SHARE = 0.05  # a spelling this much rarer than another, in no more than MAX_SLIPS rows, is a slip
MAX_SLIPS = 2
MAX_NORMALISED = 1_000  # normalising takes quadratic time on a long run of accents
_PADDING = " \0\u200b\ufeff"  # unseen characters that exports and pasting leave around a value
_ANSWERS = frozenset(["y", "n", "t", "f", "m", "no", "ok", "si", "sí", "ja", "da", "up", "on"])
_YES_NO = frozenset(["yes", "no", "y", "n", "true", "false", "t", "f"])
_INITIALS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_TRUTHS = dict.fromkeys(
    ["1", "true", "t", "yes", "y", "是", "ja", "wahr", "oui", "vrai", "sí"], True
) | dict.fromkeys(["0", "false", "f", "no", "n", "否", "nein", "falsch", "non", "faux"], False)
_AMOUNT = re.compile(r"[$€£¥]?(?P<number>[+-]?\d{1,15}(?:[.,]\d{1,15})?)(?P<unit>%|[^\W\d]{0,12})")
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.\d*)?")


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    return unicodedata.normalize(form, text) if len(text) <= MAX_NORMALISED else text


def tidy(text: str) -> str:
    """The text as it is shown: accents composed, spacing evened, and 1.0 written as 1."""
    text = " ".join(normalised("NFC", text.strip(_PADDING)).split())
    return re.sub(r"\.0*$", "", text).lstrip("+") if _PLAIN_NUMBER.fullmatch(text) else text


def label_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, width or a closing full stop."""
    key = "".join(normalised("NFKC", tidy(text)).casefold().split())
    return key[:-1] if key.endswith(".") and key.strip(".") else key


def _key_among(labels: Collection[str]) -> Callable[[str], str]:
    """Where a column holds nothing but answers, `Y` is `yes` and `F` is `false`."""

    def covers(words: dict[str, str]) -> bool:
        return all(label_key(text) in {BLANK, *words, *words.values()} for text in labels)

    words = next(filter(covers, _INITIALS), {})
    return lambda text: words.get(key := label_key(text), key)


def name_key(name: str) -> str:
    return re.sub(r"[\s_]", "", normalised("NFKC", name).casefold())


def sort_key(label: str) -> tuple[int, float, str]:
    """Numbers in numeric order, then words."""
    return (0, float(label), label) if _PLAIN_NUMBER.fullmatch(label) else (1, 0, label)


def canonical(spellings: Sequence[str], counts: Sequence[int], merge: bool = True) -> list[str]:
    """For each spelling, the label that it stands for: its commonest variant, or BLANK if missing."""
    shown = [tidy(text) for text in spellings]
    totals: dict[str, int] = {}
    for text, count in zip(shown, counts, strict=True):
        totals[text] = totals.get(text, 0) + count
    missing = _missing(totals)
    key_of = _key_among(totals.keys() - missing)
    variants: dict[str, list[str]] = {}
    for text in sorted(totals.keys() - missing, key=lambda text: (-totals[text], text)):
        variants.setdefault(key_of(text) if merge else text, []).append(text)

    # In a column of one- or two-letter codes, `a` and `A` differ, unless one is a rare slip.
    codes = all(len(key) <= 2 for key in variants) and not variants.keys() <= _ANSWERS
    meaning = dict.fromkeys(missing, BLANK)
    for commonest, *others in variants.values():
        meaning[commonest] = commonest
        for text in others:
            slip = totals[text] < SLIP_SHARE * totals[commonest] and totals[text] <= MAX_SLIPS
            differs = codes and not slip and text != commonest and text.lower() == commonest.lower()
            meaning[text] = text if differs else commonest
    return [meaning[text] for text in shown]


def _missing(totals: dict[str, int]) -> set[str]:
    marks = {text for text in totals if text.lower() in MISSING_MARKS}
    others = [text for text in totals if text not in marks and text != "NA"]
    if len({label_key(text) for text in others}) + ("NA" in totals) < 2:
        return marks & {BLANK}  # without the mark, nothing would be left to tell apart
    if "NA" in totals and len(others) > 1:
        answers = all(label_key(text) in _YES_NO or _PLAIN_NUMBER.fullmatch(text) for text in others)
        among_codes = any(text.isupper() and len(text) <= 5 for text in others)
        if answers or (not among_codes and totals["NA"] < 0.1 * sum(totals.values())):
            marks.add("NA")
    return marks


def truth(text: str) -> bool | None:
    """What 1, yes, True and their like mean; None for any other text."""
    return _TRUTHS.get(label_key(text))


def _amount(text: str, implied_unit: str = "") -> tuple[float, str] | None:
    """The number and unit in a label such as 03, 2,50 or 36 months."""
    amount = _AMOUNT.fullmatch(label_key(text))
    return (float(amount["number"].replace(",", ".")), amount["unit"] or implied_unit) if amount else None


def _looser_keys(known: Sequence[str]) -> Iterator[Callable[[str], Hashable]]:
    """Ways in which a label can be another spelling of a known one, from the surest down."""
    yield _key_among(known)
    filled = [label for label in known if label]
    if all(truth(label) is not None for label in filled):
        yield truth
    yield _amount
    units = {amount[1] for label in filled if (amount := _amount(label))}
    if len(units) == 1 and ((unit := units.pop()) == PERCENT or is_measure(unit)):
        yield lambda text: _amount(text, unit)


def match(labels: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Where each label is among `known`, allowing for spelling if that leaves no doubt."""
    exact = {text: position for position, text in enumerate(known)}
    places = [exact.get(text) for text in labels]
    unmatched = [position for position, place in enumerate(places) if place is None]
    for key_of in _looser_keys(known) if unmatched else ():
        loose: dict[Hashable, int | None] = {}
        for place, key in enumerate(map(key_of, known)):
            loose[key] = None if key in loose or key is None else place
        for position in unmatched:
            places[position] = loose.get(key_of(labels[position]))
        unmatched = [position for position in unmatched if places[position] is None]
    for position in unmatched:
        if is_blank_mark(labels[position]):
            places[position] = exact.get(BLANK)
    return places


def is_blank_mark(text: str) -> bool:
    return text.lower() in MISSING_MARKS or text.lower() == "na"
