"""From an experiment's description of its data to its tables."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import InputError
from ..experiment import Data, Generated, Points, Reading, Sample, Source, Upload, fingerprint
from .builtin.generators import generated_frame, generator_of
from .builtin.samples import SAMPLES, sample_frame
from .readers.frames import as_text, number_columns
from .readers.reading import read_table
from .table import Table

Files = Mapping[str, bytes | pd.DataFrame]  # by SHA-256


def describe_upload(name: str, contents: bytes | pd.DataFrame) -> Upload:
    # A file name that is not UTF-8 arrives with halves of characters, which JSON cannot hold.
    name = name.encode(errors="replace").decode()
    if isinstance(contents, bytes):
        return Upload(name, hashlib.sha256(contents).hexdigest())
    digest = hashlib.sha256(repr(list(contents.columns)).encode())
    numeric = number_columns(contents)
    for column in contents.loc[:, numeric].to_numpy(np.float64, na_value=np.nan).T:
        digest.update(np.ascontiguousarray(column).data)
    for _, other in contents.loc[:, np.logical_not(numeric)].items():
        codes, distinct = pd.factorize(as_text(other))
        digest.update(codes.tobytes() + repr(distinct.tolist()).encode(errors="replace"))
    return Upload(name, digest.hexdigest())


def source_name(source: Source) -> str:
    match source:
        case Sample():
            return SAMPLES[source.name].name
        case Generated():
            return generator_of(source.name).name
        case Points():
            return "Edited points"
    return source.name


def source_fingerprint(source: Source) -> str:
    return source.sha256 if isinstance(source, Upload) else fingerprint(source)


def source_table(source: Source, reading: Reading, files: Files) -> Table:
    match source:
        case Sample():
            return read_table(sample_frame(source.name))
        case Generated():
            return read_table(generated_frame(source.name, source.params))
        case Points():
            return read_table(pd.DataFrame(list(source.rows), columns=["x1", "x2", "class"]))
    if source.sha256 not in files:
        raise InputError("The uploaded file is not here any more; upload it again.")
    return read_table(files[source.sha256], reading)


def test_table(data: Data, files: Files) -> Table | None:
    # Where the header is and which sheet to read belong to one file; how values are written does not.
    shared = Reading(data.reading.encoding, decimal=data.reading.decimal, dates=data.reading.dates)
    return source_table(data.test, shared, files) if data.test else None
