"""A visitor's choices, written into an address."""

import base64
import hmac
import zlib

import msgspec
from msgspec.structs import replace
lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from clflab.core.errors import InputError
from clflab.core.experiment import Data, Source, validated

from ..choices import Choices, uploads, with_new_data

FIRST_VERSION, VERSION = "1", "2"
MAX_BYTES = 600_000  # unpacked
# Proxies refuse a request line of more than 8 kB, as nginx does by default.
MAX_CHARACTERS = 7_500
MAX_SOURCE_CHARACTERS = 5_500  # which leaves room for the other choices

DAMAGED = "This link is damaged, perhaps cut short; ask for the whole link again."


class Link(Choices, frozen=True):
    upload: bool = False  # it was made while a file was open, which an address never holds
    sealed: bytes = b""  # the choices that were made about that file


def encode(choices: Choices, seal_key: bytes | None = None) -> str:
    """Addresses end up in histories and logs, so not even a column's or a class's name goes in unsealed."""
    if not uploads(choices.experiment.data):
        return _text(Link(choices.experiment, choices.view, choices.thresholds))
    link = Link(with_new_data(choices.experiment, Data()), upload=True)
    if seal_key:
        whole = _text(replace(link, sealed=_seal(choices, seal_key)))
        if len(whole) <= MAX_CHARACTERS:
            return whole
    return _text(link)


def fits_an_address(source: Source) -> bool:
    return len(_text(source)) <= MAX_SOURCE_CHARACTERS


def _packed(value: msgspec.Struct) -> bytes:
    # Defaults are written out, so that a link keeps its meaning if they change.
    return zlib.compress(msgspec.json.encode(value, order="deterministic"), 9)


def _text(value: msgspec.Struct) -> str:
    return f"{VERSION}.{base64.urlsafe_b64encode(_packed(value)).decode().rstrip('=')}"


def _unpacked(packed: bytes) -> object:
    unpacker = zlib.decompressobj()
    try:
        plain = msgspec.json.decode(unpacker.decompress(packed, MAX_BYTES))
    except ValueError, zlib.error, RecursionError:
        raise InputError(DAMAGED) from None
    if not unpacker.eof:
        raise InputError(DAMAGED)
    return plain


def decode(text: str) -> Link:
    version, _, body = text.partition(".")
    if version not in (FIRST_VERSION, VERSION):
        newer = "This link was made by a newer Classifier Lab; upgrade this one to open it."
        raise InputError(newer if version.isdecimal() and body else DAMAGED)
    try:
        packed = base64.urlsafe_b64decode(body + "==")
    except ValueError:
        raise InputError(DAMAGED) from None
    plain = _unpacked(packed)
    try:
        link = validated(plain, Link)
    except InputError as error:
        raise InputError(f"This link cannot be opened. {error}") from None
    # A fingerprint is no proof of having the file, so a link may not name one.
    if uploads(link.experiment.data):
        raise InputError("This link names an uploaded file, which only a shared link can carry; ask for one.")
    return link


def is_first_version(text: str) -> bool:
    return text.partition(".")[0] == FIRST_VERSION


def seal_key(contents: bytes) -> bytes:
    """Only the file itself gives this. Its SHA-256 would not do, since a shared result holds that."""
    return hmac.digest(b"clflab address", contents, "sha256")


def _seal(choices: Choices, key: bytes) -> bytes:
    # This mode needs no nonce, so the same choices always give the same address.
    return AESSIV(key).encrypt(_packed(choices), None)


def unseal(sealed: bytes, key: bytes) -> Choices | None:
    """None if they were made about another file."""
    try:
        return validated(_unpacked(AESSIV(key).decrypt(sealed, None)), Choices)
    except InvalidTag:
        return None
