"""Where shared results wait for their readers: an SQLite file, or PostgreSQL.

The maker's key gives the link's token, and the token gives the row's id, each by a one-way hash. So a
reader cannot revoke a link, and a copy of the ids opens none.
"""

import base64
import hashlib
import logging
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from ipaddress import ip_network
from pathlib import Path
from typing import NamedTuple

import msgspec
import sqlalchemy as sql

from clflab.core.diagnostics.thresholds import Goal
from clflab.core.errors import InputError
from clflab.core.experiment import Experiment
from clflab.core.export.snapshot import Snapshot

from ..choices import View
from ..jobs.queue import QUEUE

FIRST_VERSION = 1
VERSION = 2
WRITE_LOCK = 0x636C666C6162  # any number that other programs on the database do not use
LOCK_SECONDS = 3
CONNECT_SECONDS = 5

DEFAULT_CAPACITY = 1_000_000_000
MAKER_SHARE = 0.2  # of the capacity, for the links made from one address
MAX_QUOTA_BYTES = 900_000_000  # neither database holds a value of 1 GB
DATA_SHARE = 0.9  # the rest of the capacity is kept for results alone, which are small
MAKER_ID_LENGTH = 3
PIECE_BYTES = 64_000_000
COPIES = 3  # of a share's files, while it is packed and sent

GONE = "This link was revoked, has expired or is mistyped; ask its sender for a new one."

TABLES = sql.MetaData()
SHARES = sql.Table(
    "clflab_shares",
    TABLES,
    sql.Column("id", sql.String(43), primary_key=True),
    sql.Column("version", sql.Integer, nullable=False),
    sql.Column("expires", sql.BigInteger, nullable=False),  # seconds since 1970
    sql.Column("size", sql.BigInteger, nullable=False),
    sql.Column("payload", sql.LargeBinary, nullable=False),
)
MAKERS = sql.Table(
    "clflab_makers",
    TABLES,
    sql.Column("id", sql.String(43), primary_key=True),  # the share's
    sql.Column("maker", sql.String(MAKER_ID_LENGTH), nullable=False),
)


class ShareGone(InputError):
    """The link was revoked or has expired, as against the store being out of reach."""


class Share(msgspec.Struct, frozen=True):
    """Results alone, unless the maker chose to add the experiment and its files."""

    snapshot: Snapshot
    experiment: Experiment | None = None
    view: View = {}
    files: dict[str, bytes] = {}
    thresholds: dict[str, Goal] = {}
    version: int = VERSION  # of the format in which it was stored


class _Header(NamedTuple):
    version: int
    size: int
    expires: datetime


@dataclass(frozen=True)
class Receipt:
    key: str
    expires: datetime

    @property
    def token(self) -> str:
        return _hashed(self.key)


def _hashed(text: str) -> str:
    return (
        base64.urlsafe_b64encode(hashlib.sha256(text.encode(errors="replace")).digest()).decode().rstrip("=")
    )


def _maker_id(address: str | None) -> str:
    """Too short to tell which address it came from. One household has a whole /64 of IPv6 addresses."""
    network = ip_network((address, 64), strict=False) if address and ":" in address else address
    return _hashed(str(network))[:MAKER_ID_LENGTH]


class Store:
    def __init__(self, url: str, capacity: int) -> None:
        self._capacity = capacity
        self._engine = _engine(url)

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sql.Connection]:
        """Writers take turns, so that two of them cannot both fit into the last free space."""
        try:
            with self._engine.begin() as connection:
                if connection.dialect.name != "sqlite":
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
                    if writing:
                        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(WRITE_LOCK)))
                elif writing:
                    connection.exec_driver_sql("PRAGMA secure_delete = ON")
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                if writing:
                    TABLES.create_all(connection)  # every time, since the file may have been deleted
                yield connection
        except sql.exc.SQLAlchemyError:
            raise _unavailable() from None

    def add(self, share: Share, lifetime: timedelta, address: str | None = None) -> Receipt:
        """`address` is the maker's on the network, which is all that tells visitors apart."""
        QUEUE.budget.require(COPIES * sum(map(len, share.files.values())))
        payload = zlib.compress(msgspec.msgpack.encode(share), 1)
        now = datetime.now(UTC)
        receipt = Receipt(secrets.token_urlsafe(24), now + lifetime)
        share_id = _hashed(receipt.token)
        maker = _maker_id(address)
        with self._transaction(writing=True) as connection:
            _remove(connection, SHARES.c.expires <= now.timestamp())
            self._check_room(connection, len(payload), maker, with_data=bool(share.files))
            connection.execute(MAKERS.insert().values(id=share_id, maker=maker))
            connection.execute(
                SHARES.insert().values(
                    id=share_id,
                    version=share.version,
                    expires=int(receipt.expires.timestamp()),
                    size=len(payload),
                    payload=payload,
                )
            )
        return receipt

    def _check_room(self, connection: sql.Connection, size: int, maker: str, with_data: bool) -> None:
        total = sql.select(sql.func.coalesce(sql.func.sum(SHARES.c.size), 0))
        by_maker = total.join_from(SHARES, MAKERS, SHARES.c.id == MAKERS.c.id).where(MAKERS.c.maker == maker)
        quota = min(MAKER_SHARE * self._capacity, MAX_QUOTA_BYTES)
        if connection.scalar(by_maker) + size > quota:
            raise InputError(
                f"One visitor's links may store {quota / 1e6:,.3g} MB on this server, and this one would "
                "pass that; share results only, or revoke an older link."
            )
        room = DATA_SHARE * self._capacity if with_data else self._capacity
        if connection.scalar(total) + size > room:
            raise InputError(
                "This server has no room for the share; share results only, or revoke an older link."
            )

    def check(self, token: str) -> datetime:
        """When the link expires. It is refused if it has, or was revoked. No stored result is read."""
        return self._header(token).expires

    def open(self, token: str) -> tuple[Share, datetime]:
        header = self._header(token)
        if header.version > VERSION:
            raise InputError("This link was made by a newer Classifier Lab; upgrade this one to open it.")
        unpacker = zlib.decompressobj()
        unpacked = bytearray()
        try:
            for piece in self._pieces(token, header.size):
                while piece:
                    unpacked += unpacker.decompress(piece, PIECE_BYTES)
                    piece = unpacker.unconsumed_tail
                    QUEUE.budget.require(len(unpacked))  # for the copy that decoding makes
            unpacked += unpacker.flush()
            share = msgspec.msgpack.decode(unpacked, type=Share)  # format 1 has its version only in the row
            return msgspec.structs.replace(share, version=header.version), header.expires
        except msgspec.DecodeError, zlib.error:
            raise InputError("What this link points to is damaged; ask its sender for a new one.") from None

    def _header(self, token: str) -> _Header:
        query = sql.select(SHARES.c.version, SHARES.c.size, SHARES.c.expires).where(_named_by(token))
        with self._transaction(writing=False) as connection:
            exists = sql.inspect(connection).has_table(SHARES.name)
            row = connection.execute(query).first() if exists else None
        if row is None:
            raise ShareGone(GONE)
        expires = datetime.fromtimestamp(row.expires, UTC)
        if expires <= datetime.now(UTC):
            self._delete(token)
            raise ShareGone(f"This link expired on {expires:%d %B %Y}; ask its sender for a new one.")
        return _Header(row.version, row.size, expires)

    def _pieces(self, token: str, size: int) -> Iterator[bytes]:
        """PostgreSQL stores values of up to 1 GB, but cannot send one of over half that in one piece."""
        for start in range(0, size, PIECE_BYTES):
            piece = sql.func.substr(SHARES.c.payload, start + 1, PIECE_BYTES, type_=sql.LargeBinary)
            with self._transaction(writing=False) as connection:
                contents = connection.scalar(sql.select(piece).where(_named_by(token)))
            if contents is None:
                raise ShareGone(GONE)
            yield contents

    def revoke(self, key: str) -> None:
        if not self._delete(_hashed(key.strip())):
            raise InputError("No live link has that key; check it, or the link may already be gone.")

    def _delete(self, token: str) -> bool:
        with self._transaction(writing=True) as connection:
            return _remove(connection, _named_by(token)) > 0


def _named_by(token: str) -> sql.ColumnElement[bool]:
    return SHARES.c.id == _hashed(token)


def _remove(connection: sql.Connection, which: sql.ColumnElement[bool]) -> int:
    connection.execute(MAKERS.delete().where(MAKERS.c.id.in_(sql.select(SHARES.c.id).where(which))))
    return connection.execute(SHARES.delete().where(which)).rowcount


@cache
def _engine(url: str) -> sql.Engine:
    waits = {"timeout": LOCK_SECONDS} if url.startswith("sqlite") else {"connect_timeout": CONNECT_SECONDS}
    return sql.create_engine(url, poolclass=sql.NullPool, connect_args=waits, hide_parameters=True)


def _unavailable() -> InputError:
    logging.getLogger(__name__).exception("The share store failed")
    return InputError(
        "The store of shared links is busy or cannot be reached; try again later, or tell whoever runs this "
        "server."
    )


def store() -> Store:
    url = os.environ.get("CLFLAB_DATABASE_URL")
    capacity = int(os.environ.get("CLFLAB_STORE_BYTES", DEFAULT_CAPACITY))
    try:
        if not url:
            folder = Path.home() / ".clflab"
            folder.mkdir(mode=0o700, exist_ok=True)
            url = f"sqlite:///{folder / 'shares.db'}"
        # Hosts hand out postgres://, which SQLAlchemy does not know.
        return Store(url.replace("postgres://", "postgresql://", 1), capacity)
    except OSError, ImportError, sql.exc.SQLAlchemyError:
        raise _unavailable() from None
