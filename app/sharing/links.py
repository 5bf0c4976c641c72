"""An experiment and the pages' own controls, written into an address."""

import base64
import zlib
from typing import TypeAlias

import msgspec

from clflab.core.errors import InputError
from clflab.core.experiment import Data, Experiment, Frozen, Upload, validated

VERSION = "1"
MAX_BYTES = 60_000

View: TypeAlias = dict[str, str | float | bool]


class Link(Frozen, frozen=True):
    experiment: Experiment = msgspec.field(default_factory=Experiment)
    view: View = msgspec.field(default_factory=dict)
    upload: bool = False  # it was made while a file was open, which an address never holds


def encode(experiment: Experiment, view: View) -> str:
    link = Link(experiment, view)
    if isinstance(experiment.data.source, Upload) or experiment.data.test:
        # Addresses end up in histories and logs, so not even a column's or a class's name goes in.
        protocol = msgspec.structs.replace(
            experiment.protocol, positive=None, split=type(experiment.protocol.split)()
        )
        link = Link(Experiment(Data(), experiment.models, protocol), upload=True)
    # Defaults are written out, so that a link keeps its meaning if they change.
    packed = zlib.compress(msgspec.json.encode(link, order="deterministic"), 9)
    return f"{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def decode(text: str) -> Link:
    version, _, body = text.partition(".")
    if version != VERSION and version.isdecimal() and body:
        raise InputError("This link was made by a newer Classifier Lab; upgrade this one to open it.")
    try:
        unpacker = zlib.decompressobj()
        plain = msgspec.json.decode(unpacker.decompress(base64.urlsafe_b64decode(body + "=="), MAX_BYTES))
        whole = unpacker.eof and version == VERSION
    except (ValueError, zlib.error, RecursionError):
        whole = False
    if not whole:
        raise InputError("This link is damaged, perhaps cut short; ask for the whole link again.")
    try:
        link = validated(plain, Link)
    except InputError as error:
        raise InputError(f"This link cannot be opened. {error}") from None
    # A fingerprint is no proof of having the file, so a link may not name one.
    if isinstance(link.experiment.data.source, Upload) or link.experiment.data.test:
        raise InputError("This link names an uploaded file, which only a shared link can carry; ask for one.")
    return link
