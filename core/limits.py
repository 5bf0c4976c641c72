"""How much input is accepted. A host lowers or raises each limit with CLFLAB_MAX_<NAME>."""

import os
from dataclasses import dataclass

from .errors import InputError
from .execution import claim_memory
from .memory import working_bytes


@dataclass(frozen=True)
class Limit:
    ceiling: int  # on a host with memory to spare
    unit: str
    peak_bytes: int = 0  # the memory that working on one unit takes; a small host's limit follows from it


LIMITS = {
    "bytes": Limit(1_000_000_000, "bytes", peak_bytes=8),
    "unpacked_bytes": Limit(1_000_000_000, "bytes once unpacked", peak_bytes=8),
    "rows": Limit(5_000_000, "rows", peak_bytes=600),
    "columns": Limit(10_000, "columns"),
    "cells": Limit(200_000_000, "cells", peak_bytes=64),
    "classes": Limit(200, "classes"),
    "matrix_bytes": Limit(1_000_000_000, "bytes", peak_bytes=8),
}
# The step that checks a limit allocates about this share of the peak; later steps claim their own.
STEP_SHARE = 0.5


def _variable(name: str) -> str:
    return f"CLFLAB_MAX_{name.upper()}"


def limit(name: str) -> int:
    if given := os.environ.get(_variable(name)):
        return int(given)
    known = LIMITS[name]
    if not known.peak_bytes:
        return known.ceiling
    affordable = working_bytes() // known.peak_bytes
    return min(known.ceiling, int(float(f"{affordable:.2g}")))


def enforce(name: str, amount: int, subject: str, advice: str = "use a smaller table") -> None:
    """Refuse `amount` past the limit, or else wait for the memory that it needs.

    `subject` opens the sentence, as in "The file has".
    """
    if amount > limit(name):
        raise InputError(
            f"{subject} {amount:,} {LIMITS[name].unit}, over the limit of {limit(name):,}; "
            f"{advice} or raise {_variable(name)}."
        )
    claim_memory(int(amount * LIMITS[name].peak_bytes * STEP_SHARE))


def enforce_shape(rows: int, columns: int, subject: str = "The table has") -> None:
    enforce("rows", rows, subject)
    enforce("columns", columns, subject)
    enforce("cells", rows * columns, subject)
