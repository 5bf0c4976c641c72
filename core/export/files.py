"""Writing files that other programs will open."""

import codecs
import os
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..data.readers.dialect import separator_of
from ..data.table import Text
from ..errors import InputError
from ..execution import CORES
from ..experiment import Reading
from ..text import quoted

# A spreadsheet runs a cell that starts like this, unless all of it is a number.
_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^\s*(?:[-+][$€£¥]?\s?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?\s?[%$€£¥]?|-+)\s*$"
LINE_END = "\r\n"
BLOCK_CELLS = 500_000  # written at a time, so that little is held beside the result


def to_csv(table: pd.DataFrame, reading: Reading | None = None) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula.

    The delimiter and the decimal mark are those of `reading`. Arrow's own writer would quote all text.
    """
    reading = reading or Reading()
    separator = separator_of(reading.delimiter or ",")
    decimal = "," if reading.decimal == "comma" else "."
    names = pd.DataFrame([[str(name) for name in table.columns]], dtype=object)
    step = max(BLOCK_CELLS // table.shape[1], 1)
    blocks = [names, *(table.iloc[start : start + step] for start in range(0, len(table), step))]
    with ThreadPoolExecutor(CORES) as pool:  # Arrow lets go of the GIL
        parts = list(pool.map(lambda block: _lines(block, separator, decimal), blocks))
    # Excel reads UTF-8 only after a byte-order mark, which ASCII does not need.
    mark = b"" if all(part.isascii() for part in parts) else codecs.BOM_UTF8
    return b"".join([mark, *parts])


def _lines(table: pd.DataFrame, separator: str, decimal: str) -> bytes:
    blanks_vanish = separator == " " or table.shape[1] == 1
    fields = [_quoted(_spelled(column, decimal), separator, blanks_vanish) for _, column in table.items()]
    fields[-1] = pc.binary_join_element_wise(fields[-1], LINE_END, "")
    return _joined(pc.binary_join_element_wise(*fields, separator))


def _spelled(column: pd.Series[Any], decimal: str) -> Text:
    is_number = column.dtype.kind in "fiu"
    values = pa.array(column if is_number else column.astype("str"))
    text = pa.chunked_array(values if isinstance(values, pa.ChunkedArray) else [values]).combine_chunks()
    text = text.cast(pa.string()).fill_null("")
    if not is_number:
        return _defused(text)
    return text if decimal == "." else pc.replace_substring(text, ".", decimal)


def _defused(text: Text) -> Text:
    # Plain numbers are set aside first, as that is far quicker than a pattern.
    doubtful = pc.invert(pc.is_in(pc.ascii_rtrim(text, "0123456789.,"), pa.array(["", "-"])))
    cells = text.filter(doubtful)
    risky = pc.match_substring_regex(cells, _FORMULA)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _NUMBER))
    if not pc.any(risky).as_py():
        return text
    defused = pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
    return pc.replace_with_mask(text, doubtful, defused)


def _quoted(text: Text, separator: str, blanks_vanish: bool) -> Text:
    special = f'{separator}"\r\n'
    contents = _joined(text)
    if not blanks_vanish and not any(mark in contents for mark in special.encode()):
        return text
    pattern = f"[{re.escape(special)}]|^$" if blanks_vanish else f"[{re.escape(special)}]"
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, pattern), in_quotes, text)


def _joined(text: Text) -> bytes:
    """All the cells end to end, which is how Arrow stores them."""
    _, offsets, contents = text.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return bytes(contents[start:end]) if end > start else b""


def write_file(path: str | os.PathLike[str], contents: bytes) -> None:
    """All or nothing: a failed write leaves an existing file as it was."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(contents)  # a pipe or a device cannot be replaced
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{quoted(path, 200)} cannot be written ({error.strerror}); choose another place."
        ) from None
