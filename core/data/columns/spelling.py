"""When two pieces of text are the same label, and when one means that the value is missing."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

BLANK = ""
# Marks that mean nothing else. `NA`, `None` and `unknown` may be real labels, so they are not here.
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
MISSING_MARKS = {"", "?", "??", "nan", "n/a", "null", "\\n", "<na>", "nat", "--", "---"} | _SPREADSHEET_ERRORS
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
MISSING_NUMBER_MARKS = MISSING_MARKS | _MISSING_WORDS | {"-", "–", "—", ".", "..", "...", "*"}
_PADDING = " \0\u200b\ufeff"  # unseen characters that exports and pasting leave around a value
_ANSWERS = frozenset(["y", "n", "t", "f", "m", "no", "ok", "si", "sí", "ja", "da", "up", "on"])
_YES_NO = frozenset(["yes", "no", "y", "n", "true", "false", "t", "f"])
_INITIALS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_PLAIN_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.\d*)?")


def tidy(text: str) -> str:
    """The text as it is shown: accents composed, spacing evened, and 1.0 written as 1."""
    text = " ".join(unicodedata.normalize("NFC", text.strip(_PADDING)).split())
    return re.sub(r"\.0*$", "", text).lstrip("+") if _PLAIN_NUMBER.fullmatch(text) else text


def label_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, width or a closing full stop."""
    key = "".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return key[:-1] if key.endswith(".") and key.strip(".") else key


def _key_among(labels: Collection[str]) -> Callable[[str], str]:
    """Where a column holds nothing but answers, `Y` is `yes` and `F` is `false`."""

    def covers(words: dict[str, str]) -> bool:
        return all(label_key(text) in {BLANK, *words, *words.values()} for text in labels)

    words = next(filter(covers, _INITIALS), {})
    return lambda text: words.get(key := label_key(text), key)


def name_key(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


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
            slip = totals[text] < 0.05 * totals[commonest] and totals[text] < 3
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


def match(labels: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Where each label is among `known`, allowing for spelling if that leaves no doubt."""
    exact = {text: position for position, text in enumerate(known)}
    key_of = _key_among(known)
    loose: dict[str, int | None] = {}
    for position, text in enumerate(known):
        loose[key_of(text)] = None if key_of(text) in loose else position

    def place(text: str) -> int | None:
        found = exact.get(text, loose.get(key_of(text)))
        return exact.get(BLANK) if found is None and text.lower() in MISSING_MARKS | {"na"} else found

    return [place(text) for text in labels]
