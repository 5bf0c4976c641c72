"""One table in a gzip, bzip2, xz or zip file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from ...errors import InputError
from ...text import listed, quoted
from .allowance import Allowance

CHUNK_BYTES = 2**22
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# zipfile unpacks a piece in any other method all at once, however large it becomes.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,  # a password, or a feature that zipfile lacks
    OverflowError,
    ValueError,
)
_DOCUMENTATION = re.compile(
    r"(?i)^(read_?me|licen[cs]e|citation|index$)|\.(names|info|md|rst|pdf|docx?|html?|json|png|jpe?g)$"
)


def _damaged() -> InputError:
    return InputError(
        "This is not a workbook or archive that can be read: it is damaged, cut short or protected; "
        "save it again, or unpack it first."
    )


def is_workbook(data: bytes, allowance: Allowance) -> bool:
    """Whether a zip file is an xlsx, xlsb or ods workbook. One that would unpack too far is refused."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except DAMAGE:
        raise _damaged() from None
    names = {part.filename for part in parts}
    if names & WORKBOOK_PARTS:
        allowance.enforce(sum(part.file_size for part in parts))
        return True
    if "[Content_Types].xml" in names:
        raise InputError("This is an Office document, not a workbook; save its table as xlsx or CSV.")
    return False


def unpacked(data: bytes, method: str) -> bytes:
    """The size that a file declares may be false, so what comes out is counted as it comes."""
    source = io.BytesIO(data)
    contents = io.BytesIO()
    try:
        with OPENERS[method](source) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                contents.write(chunk)
                Allowance(source.tell()).enforce(contents.tell())  # against the part read so far
    except InputError:
        raise
    except DAMAGE:
        raise _damaged() from None
    return contents.getvalue()


def _open_only_table(file: io.BytesIO) -> Any:
    archive = zipfile.ZipFile(file)
    files = [part for part in archive.infolist() if _is_users_file(part.filename)]
    tables = [part for part in files if not _DOCUMENTATION.search(PurePosixPath(part.filename).name)] or files
    if not tables:
        raise InputError("The archive is empty; pack the table again.")
    if len(tables) > 1:
        names = listed(quoted(part.filename) for part in tables)
        raise InputError(f"The archive holds several files ({names}); unpack it and choose one.")
    if tables[0].compress_type not in BOUNDED_METHODS:
        raise InputError("The archive is packed with an unusual method; unpack it first.")
    return archive.open(tables[0])


def _is_users_file(path: str) -> bool:
    """Neither a folder, nor what macOS and Windows add to one."""
    name = PurePosixPath(path).name
    is_added = name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini")
    return not (path.endswith("/") or path.startswith("__MACOSX/") or is_added)


OPENERS: dict[str, Callable[[io.BytesIO], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zip": _open_only_table,
}
