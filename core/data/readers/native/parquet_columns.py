"""A Parquet file's columns, through Arrow, each as numbers or as text."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ....limits import enforce_shape
from ..allowance import Allowance

PANDAS_INDEX = "__index_level_"  # row numbers that pandas saved without a name
UNITS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
LIST_ITEM_FLOATS = 8  # an item of a list becomes a Python object, which takes the room of this many floats


def load_columns(data: bytes, allowance: Allowance) -> list[tuple[str, Any]]:
    """Each name with its values. Repeated text is left as a dictionary, which takes no room to send."""
    metadata = parquet.read_metadata(pa.BufferReader(data))
    enforce_shape(metadata.num_rows, metadata.num_columns)
    _enforce_declared_size(metadata, allowance)
    leaves = [metadata.schema.column(position) for position in range(metadata.num_columns)]
    repeated = [
        leaf.path
        for position, leaf in enumerate(leaves)
        if leaf.physical_type == "BYTE_ARRAY" and _is_dictionary_encoded(metadata, position)
    ]
    file = parquet.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=repeated)
    table = file.read(use_threads=False)
    table.validate(full=True)

    columns = []
    text_bytes = 0
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not name.startswith(PANDAS_INDEX):
            column = _numbers_or_text(column)
            text_bytes += _text_bytes(column)
            allowance.enforce(text_bytes)
            columns.append((name, column))
    return columns


def _chunks(metadata: Any, position: int) -> list[Any]:
    return [metadata.row_group(group).column(position) for group in range(metadata.num_row_groups)]


def _is_dictionary_encoded(metadata: Any, position: int) -> bool:
    return all(chunk.has_dictionary_page for chunk in _chunks(metadata, position))


def _enforce_declared_size(metadata: Any, allowance: Allowance) -> None:
    """A file that understates its size is stopped by the child's memory cap instead."""
    chunks = [chunk for position in range(metadata.num_columns) for chunk in _chunks(metadata, position)]
    cells = metadata.num_rows * metadata.num_columns
    list_items = max(sum(chunk.num_values for chunk in chunks) - cells, 0)
    size = sum(chunk.total_uncompressed_size for chunk in chunks)
    allowance.enforce(size, numbers=cells + LIST_ITEM_FLOATS * list_items)


def _numbers_or_text(column: Any) -> Any:
    kind = column.type
    if pa.types.is_dictionary(kind):
        parts = [_dictionary_of_text(chunk) for chunk in column.chunks]
        return pa.chunked_array(parts, pa.dictionary(kind.index_type, pa.string()))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column
    if pa.types.is_duration(kind):
        return pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), UNITS_PER_SECOND[kind.unit])
    return _text(column)


def _dictionary_of_text(chunk: Any) -> Any:
    return pa.DictionaryArray.from_arrays(chunk.indices, _text(chunk.dictionary))


def _text(values: Any) -> Any:
    if pa.types.is_boolean(values.type):
        return pc.utf8_capitalize(values.cast(pa.string()))
    if not isinstance(values.type, pa.BaseExtensionType):
        try:
            return values.cast(pa.string())
        except pa.ArrowInvalid, pa.ArrowNotImplementedError:
            pass  # bytes that are no text, a list or a structure
    return pa.array([_spelled(value) for value in values.to_pylist()], pa.string())


def _spelled(value: object) -> str | None:
    if value is None:
        return None
    return value.hex() if isinstance(value, bytes) else str(value)


def _text_bytes(column: Any) -> int:
    """The room that a column's text will take when each row has its own copy."""
    if pa.types.is_dictionary(column.type):
        lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
        return sum(pc.sum(length).as_py() or 0 for length in lengths)
    return int(column.nbytes) if column.type == pa.string() else 0
