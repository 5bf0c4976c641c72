"""Classifier Lab's computation. Nothing in here knows about a user interface.

The public names load on first use, so that a child process that only opens a file starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import theory
    from .api.comparing import compare
    from .data.builtin.generators import generated_frame
    from .data.builtin.samples import sample_frame
    from .errors import InputError
    from .evaluation.comparison import Comparison
    from .export.model_file import load_model, refit
    from .export.saved_model import SavedModel
    from .result import Result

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

_MODULES = {
    "Comparison": ".evaluation.comparison",
    "InputError": ".errors",
    "Result": ".result",
    "SavedModel": ".export.saved_model",
    "compare": ".api.comparing",
    "generated_frame": ".data.builtin.generators",
    "load_model": ".export.model_file",
    "refit": ".export.model_file",
    "sample_frame": ".data.builtin.samples",
}

if not TYPE_CHECKING:  # a type checker would otherwise accept any name

    def __getattr__(name: str) -> Any:
        if name == "theory":
            return import_module(".theory", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
