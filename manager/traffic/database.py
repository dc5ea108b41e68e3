"""The store's file: its format, opening it, and standing in for it when it cannot be used."""

import itertools
import os
import sqlite3
import threading
from pathlib import Path

from manager.base.files import make_private_folder

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"MCPD")
INLINE_BYTES = 4000  # a longer text lies apart, so that scans and pages never wade through it

_TABLES = (
    # first_record and last_record narrow a search by server, at no cost for each record.
    """runs (id INTEGER PRIMARY KEY, server_key TEXT NOT NULL, server TEXT NOT NULL,
        first_record INTEGER NOT NULL, last_record INTEGER NOT NULL)""",
    # Ids have no gaps, follow the order of commits and are never used again.
    """records (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, time REAL, kind INTEGER,
        direction INTEGER, method TEXT, size INTEGER, is_error INTEGER, text TEXT)""",
    # One row for each request and each response. rpc_id is JSON, so that 1 and "1" differ.
    "exchanges (record INTEGER PRIMARY KEY, rpc_id TEXT, tool TEXT, partner INTEGER, seconds REAL)",
    "large_texts (record INTEGER PRIMARY KEY, summary TEXT NOT NULL, data BLOB NOT NULL)",
)
_memory_numbers = itertools.count()


class UnusableStore(Exception):
    """The end of a sentence that starts with the store's name."""


FAILURES = (sqlite3.Error, OSError, UnusableStore)


def is_busy(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


class Database:
    """Hands out connections: to the file, or after `give_up` to a store in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fault: str | None = None
        self.last_id = 0  # the highest seen; the store in memory counts on from it
        self._lock = threading.Lock()
        self._memory_uri = f"file:/traffic-{next(_memory_numbers)}?vfs=memdb"
        self._memory: sqlite3.Connection | None = None  # the store lasts as long as a connection

    def connect(self, wait_seconds: float) -> sqlite3.Connection:
        if self.fault:
            return _open(self._memory_uri, wait_seconds)
        with self._lock:
            # Closing a descriptor drops this process's locks on the file, so never open one in use.
            if not self.path.exists():
                make_private_folder(self.path.parent)
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = _open(self.path.absolute().as_uri(), wait_seconds)
        try:
            if _is_blank(connection):
                connection.execute("PRAGMA page_size = 16384")
                connection.execute("PRAGMA journal_mode = WAL")
                _create(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = FAST")
            connection.execute("PRAGMA journal_size_limit = 16000000")
        except BaseException:
            connection.close()
            raise
        return connection

    def give_up(self, error: Exception) -> None:
        with self._lock:
            if self.fault:
                return
            self._memory = _open(self._memory_uri, 0)
            _create(self._memory)
            self._memory.execute("INSERT INTO sqlite_sequence VALUES ('records', ?)", (self.last_id,))
            self.fault = f"The traffic store {self.path} {_explain(error)}"

    def close(self) -> None:
        if self._memory:
            self._memory.close()


def _open(uri: str, wait_seconds: float) -> sqlite3.Connection:
    return sqlite3.connect(uri, wait_seconds, isolation_level=None, check_same_thread=False, uri=True)


def _is_blank(connection: sqlite3.Connection) -> bool:
    """Raises for a file that is neither blank nor a store of this format."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if version > FORMAT_VERSION:
        raise UnusableStore("was written by a newer MCP Deck. Upgrade to use it.")
    if tables and (application, version) != (APPLICATION_ID, FORMAT_VERSION):
        raise UnusableStore("holds another program's data. Move it away to start afresh.")
    return not tables


def _create(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if _is_blank(connection):  # another process may have come first
        for table in _TABLES:
            connection.execute(f"CREATE TABLE {table}")
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    connection.execute("COMMIT")


def _explain(error: Exception) -> str:
    if isinstance(error, UnusableStore):
        return str(error)
    if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "is damaged. Move it away to start afresh."
    if _code(error) == sqlite3.SQLITE_FULL:
        return "cannot grow: the disk is full. Free some space, then start MCP Deck again."
    return f"cannot be written: {getattr(error, 'strerror', None) or error}."
