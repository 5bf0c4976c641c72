"""Classifier Lab's computation. Nothing in here knows about a user interface."""

from . import theory
from .api import compare
from .data.builtin.generators import generated_frame
from .data.builtin.samples import sample_frame
from .errors import InputError
from .evaluation.comparison import Comparison
from .export.model_file import SavedModel, load_model, refit

__all__ = [
    "Comparison",
    "InputError",
    "SavedModel",
    "compare",
    "generated_frame",
    "load_model",
    "refit",
    "sample_frame",
    "theory",
]
