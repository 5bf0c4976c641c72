"""Classes of very different sizes, which make accuracy flatter every model."""

from math import ceil, log10

from ...arrays import Ints
from ...notices import Notice
from ...text import quoted

HEAVY_IMBALANCE = 9  # rows of the commonest class for each row of the rarest


def imbalance_notices(counts: Ints, classes: list[str]) -> list[Notice]:
    if counts.max() < HEAVY_IMBALANCE * counts.min():
        return []
    rarest = counts.min() / counts.sum()
    commonest = counts.max() / counts.sum()
    text = (
        f"Only {rarest:.{_decimals(rarest) - 2}%} of rows are {quoted(classes[counts.argmin()])}: "
        f"always guessing {quoted(classes[counts.argmax()])} already has accuracy "
        f"{commonest:.{_decimals(1 - commonest)}f}."
    )
    return [Notice("imbalance", text)]


def _decimals(share: float) -> int:
    """Enough that a small share does not read as none."""
    return max(3, ceil(-log10(share)))
