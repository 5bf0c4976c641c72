"""Classifier Lab's computation. Nothing in here knows about a user interface.

The public names load on first use, so that a child process that only opens a file starts quickly.
"""

lazy from . import theory
lazy from .api.comparing import compare
lazy from .data.builtin.generators import generated_frame
lazy from .data.builtin.samples import sample_frame
lazy from .errors import InputError
lazy from .export.model_file import load_model, refit
lazy from .export.saved_model import SavedModel
lazy from .judging.comparison import Comparison
lazy from .result import Result

__all__ = [
    "Comparison",
    "InputError",
    "Result",
    "SavedModel",
    "compare",
    "generated_frame",
    "load_model",
    "refit",
    "sample_frame",
    "theory",
]
