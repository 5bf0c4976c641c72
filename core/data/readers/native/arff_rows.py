"""An ARFF file's attributes and rows, through liac-arff, whose patterns are slow on long runs of spaces."""

import re
from collections.abc import Iterator
from typing import Any

import arff

from ....errors import InputError
from ....limits import enforce_shape
from ....text import printable
from ..allowance import Allowance

MAX_REASON_LENGTH = 200
_DECLARATION = re.compile(r"""(?i)@attribute\s++('[^']*+'|"[^"]*+"|[^\s{]++)\s*+(.*+)""")


def load_rows(data: bytes, allowance: Allowance) -> tuple[list[tuple[str, Any]], dict[int, list[Any]]]:
    """Each attribute's name and type, which for a nominal one is its list of values, and the rows by line."""
    line = 0

    def numbered_lines() -> Iterator[str]:
        nonlocal line
        for text in data.splitlines():
            line += 1
            yield _rewritten(text.decode().strip())

    rows = {}
    try:
        relation = arff.load(numbered_lines(), return_type=arff.DENSE_GEN)
        attributes = relation["attributes"]
        # A sparse row is short in the file, and full in memory.
        sparse_rows = data.count(b"{") - sum(isinstance(kind, list) for _, kind in attributes)
        allowance.enforce(0, numbers=sparse_rows * len(attributes))
        for row in relation["data"]:
            rows[line] = row
    except arff.ArffException as error:
        error.line = line
        reason = printable(str(error)[:MAX_REASON_LENGTH]).rstrip(".")
        raise InputError(f"The ARFF file cannot be read ({reason}); mend it or save it as CSV.") from None
    enforce_shape(len(rows), len(attributes))
    return attributes, rows


def _rewritten(line: str) -> str:
    """liac-arff knows no dates, cuts the fractions off integers, and takes no tab after a keyword."""
    if line.lower().startswith("@relation"):
        return "@relation unnamed"  # its name is not used, and is often malformed
    declaration = _DECLARATION.fullmatch(line)
    if not declaration:
        return line
    name, kind = declaration.groups()
    if kind.lower().startswith("date"):
        kind = "string"
    elif kind.lower().startswith(("integer", "real", "numeric")):  # a range may follow
        kind = "real"
    return f"@attribute {name} {kind}"
