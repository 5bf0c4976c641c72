"""How far the error on new rows can be from the error that was seen. All in logs, so nothing overflows."""

from bisect import bisect_left
from math import log, sqrt

from scipy.special import betaincinv

from ..errors import InputError

VC_FORMS = {
    "original": "VC",
    "variant": "VC, variant",
    "rademacher": "Rademacher",
    "parrondo": "Parrondo–Van den Broeck",
}


def log_growth(n: float, dvc: float) -> float:
    """ln m(n), where m(n) = n^dvc wherever that bounds the growth function."""
    if n < dvc:
        return n * log(2)
    return dvc * log(n) if dvc >= 2 else dvc * log(n + 1)


def vc_bound(n: float, dvc: float, delta: float = 0.05, form: str = "original") -> float:
    """With probability 1 − δ, E_out ≤ E_in + this."""
    if not (n >= 1 and dvc >= 0 and 0 < delta < 1 and form in VC_FORMS):
        raise InputError(
            f"A VC bound needs n ≥ 1, dvc ≥ 0, 0 < delta < 1 and a form among {', '.join(VC_FORMS)}."
        )
    if form == "original":
        return sqrt(8 / n * (log(4 / delta) + log_growth(2 * n, dvc)))
    if form == "variant":
        return sqrt(16 / n * (log(2 / sqrt(delta)) + log_growth(n, dvc)))
    if form == "rademacher":
        return sqrt(2 * (log(2 * n) + log_growth(n, dvc)) / n) + sqrt(2 / n * log(1 / delta)) + 1 / n
    return 1 / n + sqrt(1 / n**2 + (log(6 / delta) + log_growth(2 * n, dvc)) / n)


def rows_needed(epsilon: float, dvc: float, delta: float = 0.05, form: str = "original") -> int:
    """The fewest training rows for which the bound is at most ε."""
    if not 0 < epsilon < 1:
        raise InputError("epsilon must be between 0 and 1.")

    def is_enough(rows: int) -> bool:
        return vc_bound(rows, dvc, delta, form) <= epsilon

    enough = 1
    while not is_enough(enough):
        enough *= 2
    half = enough // 2  # too few
    return half + 1 + bisect_left(range(half + 1, enough), True, key=is_enough)


def hoeffding_bound(n: int, delta: float = 0.05, models: int = 1) -> float:
    """With probability 1 − δ, each of `models` has E_out ≤ its error on n held-out rows + this."""
    return sqrt(log(models / delta) / (2 * n))


def binomial_bound(errors: float, n: float, delta: float = 0.05, models: int = 1) -> float:
    """The exact (Clopper–Pearson) upper bound on E_out after `errors` mistakes on n held-out rows."""
    return 1.0 if errors >= n else float(betaincinv(errors + 1, n - errors, 1 - delta / models))
