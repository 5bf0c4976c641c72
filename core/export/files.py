"""Writing files that other programs will open."""

import os
import secrets
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..text import quoted

# A spreadsheet runs a cell that starts like this, unless all of it is a number.
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_NUMBER = r"\s*(?:[-+][$€£¥]?\s?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?\s?[%$€£¥]?|-+)\s*"


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = table.copy(deep=False)
    for position, kind in enumerate(table.dtypes):
        if kind.kind not in "fiub":
            safe.isetitem(position, _defused(table.iloc[:, position].astype("str")))  # type: ignore[arg-type]
    safe.columns = pd.Index(_defused(pd.Series(table.columns, dtype="str")))
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel reads UTF-8 only after a byte-order mark, which ASCII does not need.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")


def _defused(texts: "pd.Series[str]") -> "pd.Series[str]":
    risky = texts.str.match(f"(?:{_FORMULA})", na=False) & ~texts.str.fullmatch(_NUMBER, na=False)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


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
