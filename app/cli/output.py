"""Where the commands' messages and files go."""

import signal
import sys
from pathlib import Path

from clflab.core.errors import InputError
from clflab.core.export.files import write_file
from clflab.core.text import printable, quoted


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def write(path: str, contents: bytes) -> None:
    """Ctrl-C raises its exception here, so that a half-written draft is removed."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        write_file(path, contents)
    finally:
        signal.signal(signal.SIGINT, handler)


def check_outputs(outputs: list[str | None], inputs: list[str | None]) -> None:
    """Before any work, so that a slip of the keyboard costs neither the wait nor the data."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if (place := Path(path).resolve()) in taken:
            raise InputError(
                f"{quoted(path, 200)} is already an input or another output; choose another name."
            )
        if place.is_dir() or not place.parent.is_dir():
            raise InputError(
                f"{quoted(path, 200)} cannot be written; give a file name in a folder that exists."
            )
        taken.add(place)
