"""The one exception that is the user's to fix, and the wording that its messages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and what to do."""


def printable(text: str) -> str:
    """Without line breaks, or the control characters that a terminal would act on."""
    return "".join(c if c.isprintable() else " " for c in text)


def quoted(text: object, longest: int = 60) -> str:
    """A user's text on one line, in quotes."""
    line = printable(str(text)[: longest + 1])
    return f"“{line[:longest]}{'…' if len(line) > longest else ''}”"


def listed(items: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
