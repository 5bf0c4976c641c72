"""The envelope of a model file: its format, its checksum, and the way from older formats to this one."""

import hashlib
from typing import Any

import msgspec

from ..errors import InputError
from ..text import quoted
from . import format_1

FORMAT = "clflab-model"
VERSION = 2
MIGRATIONS = {1: format_1.migrated}  # each gives the next format
DAMAGED = "This model file is damaged; save the model again."


def packed(model: dict[str, Any], holds_rows: bool) -> bytes:
    head = {"format": FORMAT, "version": VERSION, "holds_training_rows": holds_rows}
    return msgspec.json.encode(head | {"sha256": _checksum(model), "model": model})


def unpacked(contents: bytes) -> dict[str, Any]:
    """The model's plain values, in the current format."""
    try:
        file = msgspec.json.decode(contents)
        foreign = file["format"] != FORMAT
    except ValueError, TypeError, KeyError, RecursionError:
        foreign = True
    if foreign:
        raise InputError("This is not a Classifier Lab model file, or it is damaged; save the model again.")
    version = file.get("version")
    if version not in (*MIGRATIONS, VERSION):
        raise InputError(f"This model file has format {quoted(version)}; upgrade Classifier Lab to open it.")
    model: dict[str, Any] = file["model"]
    if _checksum(model) != file["sha256"]:
        raise InputError(DAMAGED)
    for older in range(version, VERSION):
        model = MIGRATIONS[older](model)
    return model


def _checksum(plain: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(plain)).hexdigest()
