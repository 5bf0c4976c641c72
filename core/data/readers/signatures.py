"""Which format a file has, by its first bytes. Its name is not asked, since names are often wrong."""

import re
from typing import Literal

from ...errors import InputError

Format = Literal["text", "xls", "zip", "gzip", "bzip2", "xz", "Parquet"]

SIGNATURE_BYTES = 300_000  # an ARFF file may open with pages of comments
LIBSVM_LINES = 20

_READABLE: dict[Format, bytes] = {
    "xls": rb"\xd0\xcf\x11\xe0",
    "zip": rb"PK(\x03\x04|\x05\x06)",  # xlsx and ods too
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "Parquet": rb"PAR1(?![ -~\s]{8})",  # not a column of that name
}
_EXPORT = "export the table from it as CSV or xlsx"
_UNPACK = "unpack it first"
_UNREADABLE = [
    (rb"\$FL[23]@|.{0,500}SPSS PORT FILE", "an SPSS file", _EXPORT),
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\0\x01]", "a Stata file", _EXPORT),
    (rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\*", "a SAS file", _EXPORT),
    (rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", _EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", _EXPORT),
    (rb"\x89HDF\r\n", "an HDF5 file", _EXPORT),
    (rb"\x93NUMPY", "a NumPy file", _EXPORT),
    (rb"\x80[\x04\x05]\x95", "a Python pickle, which could run code", _EXPORT),
    (rb"ARROW1\0\0|FEA1\0", "an Arrow (Feather) file", "save it as Parquet"),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (
        rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ][ 0][ 0]",
        "a 7z, RAR, zstd or tar archive",
        _UNPACK,
    ),
    (
        rb"""(?i)(\xef\xbb\xbf)?\s*+(%pdf|<\?xml|<!doctype|<html|<table|\{"|\[\{|[{\[]\r?\n)""",
        "a document (PDF, HTML, XML or JSON), not a table",
        "export it as CSV or xlsx",
    ),
]
_ARFF_START = re.compile(rb"(?i)(\s++|%[^\r\n]*+)*+@relation\s")
_LIBSVM_LABEL = rb"(?:[-+]?[\d.]++(?:[eE][-+]?\d++)?(?:,\d++)*+|\w++)"  # a number, several, or a word
_LIBSVM_LINE = re.compile(rb"\s*+" + _LIBSVM_LABEL + rb"(\s++(?:qid|\d++):[-+.\w]++)*+\s*+(?:#.*+)?")


def format_of(data: bytes) -> Format:
    """Raises `InputError`, with the format's name, for one that is known but not read."""
    start = data[:SIGNATURE_BYTES]
    for name, signature in _READABLE.items():
        if re.match(signature, start):
            return name
    for signature, description, advice in _UNREADABLE:
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {description}; {advice}.")
    return "text"


def is_arff(utf8: bytes) -> bool:
    return bool(_ARFF_START.match(utf8[:SIGNATURE_BYTES]))


def is_libsvm(utf8: bytes) -> bool:
    """Whether each line is a label and then `index:value` pairs."""
    start = utf8[:SIGNATURE_BYTES]
    lines = [line for line in start.splitlines() if line.strip() and not line.startswith(b"#")]
    if len(start) == SIGNATURE_BYTES and lines:
        lines[-1] = lines[-1].rpartition(b" ")[0]  # it may be cut inside a pair
    matches = [_LIBSVM_LINE.fullmatch(line) for line in lines[:LIBSVM_LINES]]
    return all(matches) and any(match and match[1] for match in matches)
