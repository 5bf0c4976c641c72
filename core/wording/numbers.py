"""Numbers as sentences give them."""

SMALLEST_AMOUNT = 0.0001


def amount(value: float) -> str:
    """A difference in a score, which never rounds to nothing."""
    size = abs(value)
    return f"{size:.3f}" if size >= 0.001 else f"{max(size, SMALLEST_AMOUNT):.4f}"


def share(value: float) -> str:
    """A percentage that never rounds to all or none unless it is."""
    if 0 < value < 0.001:
        return "under 0.1%"
    if 0.999 < value < 1:
        return "over 99.9%"
    return f"{value:.1%}" if 0 < min(value, 1 - value) < 0.02 else f"{value:.0%}"


def signed(value: float) -> str:
    if value == 0:
        return "0"
    return f"{'+' if value > 0 else '−'}{amount(value)}"
