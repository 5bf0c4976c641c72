"""Datasets, studies and planes for the tests of the lessons."""

import re

import pandas as pd

from clflab.core.boundaries.plane import make_plane
from clflab.core.boundaries.study import make_study
from clflab.core.data.dataset import build_dataset
from clflab.core.data.readers.reading import read_table
from clflab.core.data.sources import describe_upload, source_table
from clflab.core.experiment import Data, EvaluationProtocol, Reading


def dataset_of(source, **data):
    """`source` is a sample, a generator, points or a DataFrame."""
    if isinstance(source, pd.DataFrame):
        return build_dataset(read_table(source), Data(describe_upload("table", source), **data))
    return build_dataset(source_table(source, Reading(), {}), Data(source, **data))


def study_of(source, hold_out=True, **protocol):
    return make_study(dataset_of(source), EvaluationProtocol(**protocol), hold_out)


def plane_of(source, hold_out=True, **protocol):
    return make_plane(study_of(source, hold_out, **protocol), None)


def numbers_in(sentence):
    """The figures of a sentence in order, with percentages as shares."""
    figures = re.findall(r"(\d[\d,]*(?:\.\d+)?)(%?)", sentence)
    return [float(digits.replace(",", "")) / (100 if sign else 1) for digits, sign in figures]
