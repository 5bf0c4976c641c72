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
from pathlib import Path

import msgspec
import sqlalchemy as sql

from clflab.core.errors import InputError
from clflab.core.experiment import Experiment
from clflab.core.export.snapshot import Snapshot

from .links import View

VERSION = 1
WRITE_LOCK = 0x636C666C6162  # any number that other programs on the database do not use

SHARES = sql.Table(
    "clflab_shares",
    sql.MetaData(),
    sql.Column("id", sql.String(43), primary_key=True),
    sql.Column("version", sql.Integer, nullable=False),
    sql.Column("expires", sql.BigInteger, nullable=False),  # seconds since 1970
    sql.Column("size", sql.BigInteger, nullable=False),
    sql.Column("payload", sql.LargeBinary, nullable=False),
)


class Share(msgspec.Struct, frozen=True):
    """Results alone, unless the maker chose to add the experiment and its files."""

    snapshot: Snapshot
    experiment: Experiment | None = None
    view: View = {}
    files: dict[str, bytes] = {}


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


class Store:
    def __init__(self, url: str, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        waits = {"timeout": 30} if url.startswith("sqlite") else {"connect_timeout": 10}
        self._engine = sql.create_engine(
            url, poolclass=sql.NullPool, connect_args=waits, hide_parameters=True
        )
        with self._transaction(writing=True) as connection:
            SHARES.create(connection, checkfirst=True)

    @contextmanager
    def _transaction(self, writing: bool) -> Iterator[sql.Connection]:
        """Writers take turns, so that two of them cannot both fit into the last free space."""
        try:
            with self._engine.begin() as connection:
                if writing and connection.dialect.name == "sqlite":
                    connection.exec_driver_sql("PRAGMA secure_delete = ON")
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                elif writing:
                    connection.execute(sql.select(sql.func.pg_advisory_xact_lock(WRITE_LOCK)))
                yield connection
        except sql.exc.SQLAlchemyError:
            raise _unavailable() from None

    def add(self, share: Share, lifetime: timedelta) -> Receipt:
        payload = zlib.compress(msgspec.msgpack.encode(share), 1)
        now = datetime.now(UTC)
        receipt = Receipt(secrets.token_urlsafe(24), now + lifetime)
        row = {"id": _hashed(receipt.token), "version": VERSION, "expires": int(receipt.expires.timestamp())}
        with self._transaction(writing=True) as connection:
            connection.execute(SHARES.delete().where(SHARES.c.expires <= now.timestamp()))
            used = connection.scalar(sql.select(sql.func.sum(SHARES.c.size))) or 0
            if used + len(payload) > self._most_bytes:
                raise InputError(
                    "This server has no room for the share; share results only, or revoke an older link."
                )
            connection.execute(SHARES.insert().values(**row, size=len(payload), payload=payload))
        return receipt

    def open(self, token: str) -> tuple[Share, datetime]:
        with self._transaction(writing=False) as connection:
            row = connection.execute(SHARES.select().where(SHARES.c.id == _hashed(token))).first()
        if row is None:
            raise InputError(
                "This link was revoked, has expired or is mistyped; ask its sender for a new one."
            )
        expires = datetime.fromtimestamp(row.expires, UTC)
        if expires <= datetime.now(UTC):
            self._delete(token)
            raise InputError(f"This link expired on {expires:%d %B %Y}; ask its sender for a new one.")
        if row.version != VERSION:
            raise InputError("This link was made by a newer Classifier Lab; upgrade this one to open it.")
        try:
            return msgspec.msgpack.decode(zlib.decompress(row.payload), type=Share), expires
        except (ValueError, zlib.error):
            raise InputError("What this link points to is damaged; ask its sender for a new one.") from None

    def revoke(self, key: str) -> None:
        if not self._delete(_hashed(key.strip())):
            raise InputError("No live link has that key; check it, or the link may already be gone.")

    def _delete(self, token: str) -> bool:
        with self._transaction(writing=True) as connection:
            return connection.execute(SHARES.delete().where(SHARES.c.id == _hashed(token))).rowcount > 0


def _unavailable() -> InputError:
    logging.getLogger(__name__).exception("The share store failed")
    return InputError(
        "The store of shared links cannot be reached; try again later, or tell whoever runs this server."
    )


def store() -> Store:
    return _store(
        os.environ.get("CLFLAB_DATABASE_URL"), int(os.environ.get("CLFLAB_STORE_BYTES", 1_000_000_000))
    )


@cache
def _store(url: str | None, most_bytes: int) -> Store:
    try:
        if not url:
            folder = Path.home() / ".clflab"
            folder.mkdir(mode=0o700, exist_ok=True)
            url = f"sqlite:///{folder / 'shares.db'}"
        # Hosts hand out postgres://, which SQLAlchemy does not know.
        return Store(url.replace("postgres://", "postgresql://", 1), most_bytes)
    except (OSError, ImportError, sql.exc.SQLAlchemyError):
        raise _unavailable() from None
