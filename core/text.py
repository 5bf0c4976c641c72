"""Small pieces of sentences."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """Without line breaks, or the control characters that a terminal would act on."""
    return "".join(c if c.isprintable() else " " for c in text)


def quoted(text: object, max_length: int = 60) -> str:
    """A user's text on one line, in quotes."""
    line = printable(str(text)[: max_length + 1])
    return f"“{line[:max_length]}{'…' if len(line) > max_length else ''}”"


def listed(items: Iterable[object], max_items: int = 6, joiner: str = "and") -> str:
    """`a, b and c`, cut short after `max_items` items."""
    words = [str(item) for item in items]
    if len(words) > max_items:
        words = [*words[:max_items], f"{len(words) - max_items:,} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
