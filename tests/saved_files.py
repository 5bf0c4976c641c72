"""Tables saved in each format that is read, and what reading them gives."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import xlwt
from pyarrow import parquet
from tables import csv

from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.experiment import Data, Reading


def read(contents, target="label", **reading):
    """The values that the models would be given, beside the labels."""
    dataset = build_dataset(read_table(contents, Reading(**reading)), Data(target=target))
    frame = dataset.features.frame(np.arange(len(dataset)))[dataset.columns]
    return frame.assign(**{target: np.take(dataset.classes, dataset.y)})


def same(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, rtol=1e-12, atol=0)


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def xlsx(sheets, active=0, hidden=(), merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.active = active
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def xls(frame):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for line, row in enumerate(rows_of(frame)):
        for column, value in enumerate(row):
            sheet.write(line, column, value)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(frame):
    frame.to_excel(saved := io.BytesIO(), engine="odf", index=False)
    return saved.getvalue()


def arff(frame):
    lines = ["% An export", "@RELATION 'a table'"]
    for name, column in frame.items():
        kind = "numeric" if column.dtype.kind in "fi" else "{" + ",".join(sorted(set(column))) + "}"
        lines.append(f"@attribute '{name}' {kind}")
    return "\n".join([*lines, "@data", ""]).encode() + csv(frame, header=False, na_rep="?")


def parquet_of(columns, **options):
    parquet.write_table(pa.table(columns), saved := io.BytesIO(), **options)
    return saved.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return saved.getvalue()


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


WRITERS = {
    "csv": csv,
    "semicolons": lambda frame: csv(frame, sep=";", decimal=","),
    "xlsx": lambda frame: xlsx({"Data": rows_of(frame)}),
    "xls": xls,
    "ods": ods,
    "parquet": lambda frame: frame.to_parquet(),
    "arff": arff,
    "gz": lambda frame: gzip.compress(csv(frame), mtime=0),
    "bz2": lambda frame: bz2.compress(csv(frame)),
    "xz": lambda frame: lzma.compress(csv(frame)),
    "zip": lambda frame: zipped({"table.csv": csv(frame)}),
}
