"""A share of rows, and how sure it is."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, Ints, Mask
from ..evaluation.inference.uncertainty import ALPHA, Estimate, wilson_interval
from ..theory.bounds import binomial_bound

Z = float(ndtri(1 - ALPHA / 2))
UNDEFINED = Estimate(nan, nan, nan)


@dataclass(frozen=True)
class Share:
    value: float
    rows: float  # how many independent rows would tell as much

    @classmethod
    def of(cls, hits: Mask, among: Mask, units: Ints | None) -> Share:
        """The share of hits among some rows. Rows of one unit count for less, as far as they agree."""
        hits = hits[among]
        if not len(hits):
            return cls(nan, 0)
        value = float(hits.mean())
        if units is None:
            return cls(value, len(hits))
        if value in (0, 1):
            return cls(value, len(np.unique(units[among])))
        variance = summed_variance((hits - value) / len(hits), units[among])
        return cls(value, value * (1 - value) / max(variance, value * (1 - value) / len(hits)))

    @property
    def estimate(self) -> Estimate:
        """With Wilson's 95% interval."""
        return wilson_interval(self.value, self.rows, Z) if self.rows else UNDEFINED

    def upper_bound(self, risk: float) -> float:
        """Clopper and Pearson's, since Wilson's is too low far out in the tail."""
        return binomial_bound(self.value * self.rows, self.rows, risk) if self.rows else 1


def summed_variance(terms: Floats, units: Ints | None) -> float:
    """The variance of a sum of centred terms, one for each row, where only the units are independent."""
    totals = terms if units is None else np.bincount(units, terms)
    return float(totals @ totals)
