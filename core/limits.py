"""How much input is accepted. A host lowers or raises each limit with CLFLAB_MAX_<NAME>."""

import os

from .errors import InputError

DEFAULTS = {
    "bytes": (1_000_000_000, "bytes"),
    "unpacked_bytes": (1_000_000_000, "bytes once unpacked"),
    "rows": (5_000_000, "rows"),
    "columns": (10_000, "columns"),
    "cells": (200_000_000, "cells"),
    "classes": (200, "classes"),
    "matrix_bytes": (1_000_000_000, "bytes"),
}


def limit(name: str) -> int:
    return int(os.environ.get(f"CLFLAB_MAX_{name.upper()}", DEFAULTS[name][0]))


def enforce(name: str, amount: int, subject: str, advice: str = "use a smaller table") -> None:
    """Refuse `amount` past the limit. `subject` opens the sentence, as in "The file has"."""
    if amount > limit(name):
        raise InputError(
            f"{subject} {amount:,} {DEFAULTS[name][1]}, over the limit of {limit(name):,}; "
            f"{advice} or raise CLFLAB_MAX_{name.upper()}."
        )


def enforce_shape(rows: int, columns: int, subject: str = "The table has") -> None:
    enforce("rows", rows, subject)
    enforce("columns", columns, subject)
    enforce("cells", rows * columns, subject)
