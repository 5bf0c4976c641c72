"""The VC dimension of a two-class model, where one is known."""

from dataclasses import dataclass

from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.registry import Boundary
from ..models.rules import polynomial_terms


@dataclass(frozen=True)
class Capacity:
    boundary: Boundary | None  # None: unknown
    columns: int  # with the polynomial ones

    @property
    def dvc(self) -> int | None:
        """The VC dimension of a flat boundary, or an upper bound on that of a quadratic one."""
        d = self.columns
        if self.boundary == "flat":
            return d + 1
        if self.boundary == "quadratic":
            return (d + 1) * (d + 2) // 2
        return None


def capacity(config: ModelConfig, X: Matrix) -> Capacity:
    numeric = X.dense.shape[1]
    products = polynomial_terms(numeric, config.params.get("degree", 1)) - numeric
    has_kernel = config.params.get("kernel", "linear") != "linear"
    return Capacity("flexible" if has_kernel else config.info.boundary, X.width + products)
