"""Lets a plain checkout be imported as `clflab`, the name that it has when installed."""

from pathlib import Path

__path__ = [str(Path(__file__).parent)]
