"""Which release this is."""

import tomllib
from importlib import metadata
from pathlib import Path


def version() -> str:
    project = Path(__file__).parents[1] / "pyproject.toml"
    if project.exists():  # a plain checkout, which need not be installed
        return str(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"])
    return metadata.version("clflab")
