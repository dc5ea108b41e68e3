"""The store's file: its format, opening it, and standing in for it when it cannot be used."""

import itertools
import sqlite3
import threading
from pathlib import Path

from manager.base.database import FAILURES, Format, explain, is_busy, open_uri

__all__ = ["FAILURES", "INLINE_BYTES", "Database", "is_busy"]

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
_FORMAT = Format(APPLICATION_ID, FORMAT_VERSION, tuple(f"CREATE TABLE {table}" for table in _TABLES))
_memory_numbers = itertools.count()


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
            return open_uri(self._memory_uri, wait_seconds)
        return _FORMAT.connect(self.path, wait_seconds)

    def give_up(self, error: Exception) -> None:
        with self._lock:
            if self.fault:
                return
            self._memory = open_uri(self._memory_uri, 0)
            _FORMAT.create(self._memory)
            self._memory.execute("INSERT INTO sqlite_sequence VALUES ('records', ?)", (self.last_id,))
            self.fault = f"The traffic store {self.path} {explain(error)}"

    def close(self) -> None:
        if self._memory:
            self._memory.close()
