"""Learning theory: surrogate losses, error bounds, margins and the Bayes error."""

from .bounds import binomial_bound, hoeffding_bound, rows_needed, vc_bound

__all__ = ["binomial_bound", "hoeffding_bound", "rows_needed", "vc_bound"]
