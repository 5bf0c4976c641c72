"""The audited columns, put back in the order and types that a user's pipeline was written for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types


@dataclass(frozen=True)
class TableLayout:
    example: pd.DataFrame  # one row, with the columns in the user's order and types
    texts: list[str]  # the columns of free text, in which a blank is an empty text and not a gap

    def restored(self, audited: pd.DataFrame) -> pd.DataFrame:
        """A column that the audit left out can be selected, but holds one value and so tells nothing."""
        columns = {}
        for label, example in self.example.items():
            name = str(label)
            if name not in audited:
                columns[label] = example.repeat(len(audited)).set_axis(audited.index)
            elif name in self.texts:
                columns[label] = audited[name]
            else:
                columns[label] = _converted(audited[name], example.dtype)
        return pd.DataFrame(columns)


def _converted(values: pd.Series, dtype: Any) -> pd.Series:
    is_labels = types.is_string_dtype(values)
    if is_labels:
        values = values.mask(values == "")
    if isinstance(dtype, pd.CategoricalDtype) and is_labels:
        levels = dtype.categories
        return values.map(dict(zip(levels.astype(str).str.strip(), levels, strict=True))).astype(dtype)
    if types.is_bool_dtype(dtype) and is_labels:
        values = values.map({"True": True, "False": False})
    elif types.is_numeric_dtype(dtype):
        values = pd.to_numeric(values, errors="coerce")
    elif not (types.is_object_dtype(dtype) and is_labels):
        return values  # dates, and numbers that were read from text
    # Gaps and fractions do not fit NumPy's whole numbers and booleans.
    if isinstance(dtype, np.dtype) and dtype.kind in "biu" and not (values.astype(float) % 1 == 0).all():
        return values.astype(float)
    return values.astype(dtype) if isinstance(dtype, np.dtype) else values
