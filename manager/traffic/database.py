"""The store's file: its format, opening it, and standing in for it when it is not to be used."""

import itertools
import sqlite3
import threading
from pathlib import Path

from manager.base.database import FAILURES, Format, explain, is_busy, open_uri
from manager.traffic.records import NOTIFICATION, STDERR

__all__ = ["FAILURES", "INLINE_BYTES", "Database", "is_busy"]

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"MCPD")
INLINE_BYTES = 4000  # a longer text lies apart, so that scans and pages never wade through it
BLOCK_BITS = 11  # a record's block is its id shifted by this

# SQLite uses a partial index only for a query that repeats its condition.
IS_PROTOCOL = (
    f"kind != {STDERR} AND NOT (kind = {NOTIFICATION}"
    " AND (method = 'notifications/message' OR method = 'notifications/progress'))"
)
IS_PENDING = "request = record AND response IS NULL AND cancellation IS NULL"
IS_CANCELLED = "cancellation IS NOT NULL"
IS_OPEN_TAP = "tap AND ended IS NULL"

_TABLES = (
    # One row. Up to dropped_through only records that were pinned are left; after it ids have no gaps.
    # clears also counts the times that a secret was taken out of stored records.
    "state (dropped_through INTEGER NOT NULL, clears INTEGER NOT NULL, marks INTEGER NOT NULL)",
    # pid and born name the recording process. Problems have been sought up to the record `analysed`.
    """runs (id INTEGER PRIMARY KEY AUTOINCREMENT, server_key TEXT NOT NULL, server TEXT NOT NULL,
        tap INTEGER NOT NULL, pid INTEGER, born TEXT, started REAL NOT NULL, client TEXT, ended REAL,
        first_record INTEGER NOT NULL, last_record INTEGER NOT NULL, analysed INTEGER NOT NULL DEFAULT 0)""",
    # Ids follow the order of commits and are never used again.
    """records (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, time REAL, kind INTEGER,
        direction INTEGER, method TEXT, size INTEGER, is_error INTEGER, text TEXT)""",
    # One row for each request, response and cancellation. rpc_id is JSON, so that 1 and "1" differ.
    """exchanges (record INTEGER PRIMARY KEY, request INTEGER, response INTEGER, cancellation INTEGER,
        rpc_id TEXT COLLATE NOCASE, tool TEXT, seconds REAL)""",
    "large_texts (record INTEGER PRIMARY KEY, summary TEXT NOT NULL, data BLOB NOT NULL)",
    # These two have a row for each stretch of records, so that a flood costs next to nothing.
    "progress (last INTEGER PRIMARY KEY, first INTEGER NOT NULL, request INTEGER NOT NULL)",
    "extras (last INTEGER PRIMARY KEY, first INTEGER NOT NULL, data BLOB NOT NULL)",
    # What each block may hold. A filter skips the others, and no index need be kept for each record.
    """blocks (block INTEGER, run INTEGER, kind INTEGER, direction INTEGER, method TEXT, tool TEXT,
        is_error INTEGER, min_size INTEGER, max_size INTEGER, min_time REAL, max_time REAL,
        min_seconds REAL, max_seconds REAL,
        PRIMARY KEY (block, run, kind, direction, method, tool, is_error)) WITHOUT ROWID""",
    "pins (record INTEGER PRIMARY KEY)",
    """problems (record INTEGER, kind TEXT, sentence TEXT, fix TEXT NOT NULL,
        PRIMARY KEY (record, kind, sentence)) WITHOUT ROWID""",
)
_INDEXES = (
    f"protocol ON records (run) WHERE {IS_PROTOCOL}",
    f"pending ON exchanges (record) WHERE {IS_PENDING}",
    f"cancelled ON exchanges (record) WHERE {IS_CANCELLED}",
    f"open_taps ON runs (id) WHERE {IS_OPEN_TAP}",
    "rpc_ids ON exchanges (rpc_id)",
    "progress_of ON progress (request)",
)
FORMAT = Format(
    APPLICATION_ID,
    FORMAT_VERSION,
    (
        *(f"CREATE TABLE {table}" for table in _TABLES),
        *(f"CREATE INDEX {index}" for index in _INDEXES),
        "INSERT INTO state VALUES (0, 0, 0)",
    ),
)
_memory_numbers = itertools.count()


class Database:
    """Hands out connections: to the file, or to a store in memory if told so or after `give_up`."""

    def __init__(self, path: Path, on_disk: bool) -> None:
        self.path = path
        self.on_disk = on_disk
        self.fault: str | None = None
        self.last_id = 0  # the highest seen; the store in memory counts on from it
        self._lock = threading.Lock()
        self._memory_uri = f"file:/traffic-{next(_memory_numbers)}?vfs=memdb"
        self._memory: sqlite3.Connection | None = None  # the store lasts as long as a connection

    @property
    def is_in_memory(self) -> bool:
        return bool(self.fault) or not self.on_disk

    @property
    def places(self) -> list[bool]:
        """`in_memory` for each place that holds records, in use or not."""
        has_file = not self.fault and self.path.exists()
        return [*([True] if self._memory else []), *([False] if has_file else [])]

    def connect(self, wait_seconds: float, in_memory: bool) -> sqlite3.Connection:
        if not in_memory:
            return FORMAT.connect(self.path, wait_seconds)
        with self._lock:
            if self._memory is None:
                self._memory = open_uri(self._memory_uri, 0)
                FORMAT.create(self._memory)
                self._memory.execute("INSERT INTO sqlite_sequence VALUES ('records', ?)", (self.last_id,))
                self._memory.execute("UPDATE state SET dropped_through = ?", (self.last_id,))
        return open_uri(self._memory_uri, wait_seconds)

    def give_up(self, error: Exception) -> None:
        self.fault = self.fault or self.explain(error)

    def explain(self, error: Exception) -> str:
        cause = "is locked by another program." if is_busy(error) else explain(error)
        return f"The traffic store {self.path} {cause}"

    def close(self) -> None:
        if self._memory:
            self._memory.close()
