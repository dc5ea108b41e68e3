"""A private SQLite file of ours, with a format version, that several processes may use at once."""

import os
import sqlite3
import threading
from dataclasses import dataclass
from pathlib import Path

from manager.base.files import make_private_folder

_making = threading.Lock()


class UnusableStore(Exception):
    """The end of a sentence that starts with the store's name."""


FAILURES = (sqlite3.Error, OSError, UnusableStore)


@dataclass(frozen=True)
class Format:
    application_id: int
    version: int
    statements: tuple[str, ...]  # they make its tables

    def connect(self, path: Path, wait_seconds: float) -> sqlite3.Connection:
        """Raises one of FAILURES, having changed nothing, for a file that is newer, damaged or not ours."""
        with _making:
            # Closing a descriptor drops this process's locks on the file, so never open one in use.
            if not path.exists():
                make_private_folder(path.parent)
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = open_uri(path.absolute().as_uri(), wait_seconds)
        try:
            if self._is_blank(connection):
                connection.execute("PRAGMA page_size = 16384")
                connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                connection.execute("PRAGMA journal_mode = WAL")
                self.create(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = FAST")
            connection.execute("PRAGMA journal_size_limit = 16000000")
        except BaseException:
            connection.close()
            raise
        return connection

    def create(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")
        if self._is_blank(connection):  # another process may have come first
            for statement in self.statements:
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {self.application_id}")
            connection.execute(f"PRAGMA user_version = {self.version}")
        connection.execute("COMMIT")

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """Raises for a file that is neither blank nor a store of this format."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if version > self.version:
            raise UnusableStore("was written by a newer MCP Deck. Upgrade to use it.")
        if tables and application != self.application_id:
            raise UnusableStore("holds another program's data. Move it away to start afresh.")
        if tables and version != self.version:
            raise UnusableStore("has an older format. Move it away to start afresh.")
        return not tables


def open_uri(uri: str, wait_seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, wait_seconds, isolation_level=None, check_same_thread=False, uri=True)
    connection.execute("PRAGMA temp_store = MEMORY")  # no copy of the data goes to a temporary file
    return connection


def is_busy(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)


def explain(error: Exception) -> str:
    """The end of a sentence that starts with the store's name."""
    if isinstance(error, UnusableStore):
        return str(error)
    if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "is damaged. Move it away to start afresh."
    if _code(error) == sqlite3.SQLITE_FULL:
        return "cannot grow: the disk is full. Free some space, then start MCP Deck again."
    return f"cannot be written: {getattr(error, 'strerror', None) or error}."


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
