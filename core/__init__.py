"""Classifier Lab's computation. Nothing in here knows about a user interface."""

from .api import compare
from .errors import InputError
from .evaluation.comparison import Comparison

__all__ = ["Comparison", "InputError", "compare"]
