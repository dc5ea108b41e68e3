"""The history's file and the one thread that uses it. Memory stands in when the file cannot be used."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from manager.base.database import FAILURES, Format, explain, is_busy, open_uri

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]

FORMAT = Format(
    int.from_bytes(b"MCPH"),
    1,
    (
        """CREATE TABLE calls (id INTEGER PRIMARY KEY AUTOINCREMENT, server_key TEXT NOT NULL,
            tool BLOB NOT NULL, time REAL NOT NULL, preview TEXT NOT NULL, status TEXT NOT NULL,
            seconds REAL, size INTEGER)""",
        "CREATE INDEX calls_of_server ON calls (server_key)",
        "CREATE INDEX calls_of_tool ON calls (server_key, tool)",
        # Arguments and results lie apart and in pieces, so that no one step holds the GIL for long.
        "CREATE TABLE pieces (call INTEGER NOT NULL, part TEXT NOT NULL, data BLOB NOT NULL)",
        "CREATE INDEX pieces_of_call ON pieces (call, part)",
        """CREATE TABLE drafts (server_key TEXT NOT NULL, tool BLOB NOT NULL, value BLOB NOT NULL,
            UNIQUE (server_key, tool))""",
    ),
)
FIRST_ID_IN_MEMORY = 2**48  # so that an id never means one call on disk and another in memory
BUSY_SECONDS = 0.5
LAST_WAIT_SECONDS = 5  # for another program's lock, once the app is closing


class HistoryFile:
    """Jobs run in the order given. Nothing is opened before the first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.keep_on_disk = True
        self.closing = threading.Event()
        self._failure: str | None = None
        self._locked_out = False
        self._disk: sqlite3.Connection | None = None
        self._memory: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "history")

    @property
    def fault(self) -> str | None:
        cause = self._failure or ("is locked by another program." if self._locked_out else None)
        return cause and f"The history {self.path} {cause}"

    def is_memory(self, connection: sqlite3.Connection) -> bool:
        return connection is self._memory

    def submit(self, job: Job[T]) -> Future[T]:
        """The job may be run again after a failure. After `close` the future comes back cancelled."""
        if not self.closing.is_set():
            return self._thread.submit(self._run, job, self.keep_on_disk)
        refused: Future[T] = Future()
        refused.cancel()
        return refused

    async def ask(self, job: Job[T]) -> T:
        return await asyncio.wrap_future(self.submit(job))

    async def erase(self, job: Job[None]) -> None:
        """Runs a job that deletes, in memory and on disk, and leaves no trace of what it deleted."""

        def erase_in(connection: sqlite3.Connection) -> None:
            with connection:
                job(connection)
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        def everywhere() -> None:
            self._run(erase_in, on_disk=False)
            if os.access(self.path, os.F_OK):
                self._run(erase_in, on_disk=True)

        await asyncio.wrap_future(self._thread.submit(everywhere))

    async def close(self) -> None:
        """Finishes the jobs that were given."""
        if not self.closing.is_set():
            self.closing.set()
            self._thread.submit(self._disconnect)
        await asyncio.to_thread(self._thread.shutdown)

    def _run(self, job: Job[T], on_disk: bool) -> T:
        began = time.monotonic()
        while on_disk and not self._failure:
            try:
                if not self._disk:
                    self._disk = FORMAT.connect(self.path, BUSY_SECONDS)
                    self._disk.execute("PRAGMA secure_delete = ON")  # in freed pages too
                with self._disk:
                    result = job(self._disk)
            except FAILURES as error:
                late = time.monotonic() - began > LAST_WAIT_SECONDS
                leaving = self.closing.is_set() or not threading.main_thread().is_alive()
                if not is_busy(error) or (late and leaving):
                    self._failure = explain(error)
                else:
                    self._locked_out = late
                    time.sleep(0.01)  # some locks are refused without a wait
            else:
                self._locked_out = False
                return result
        if not self._memory:
            self._memory = open_uri(":memory:", 0)
            FORMAT.create(self._memory)
            self._memory.execute("INSERT INTO sqlite_sequence VALUES ('calls', ?)", (FIRST_ID_IN_MEMORY,))
        with self._memory:
            return job(self._memory)

    def _disconnect(self) -> None:
        for connection in filter(None, (self._disk, self._memory)):
            with suppress(*FAILURES):
                connection.close()


def stored_name(tool_name: str) -> bytes:
    """A server may put half a surrogate pair in a name, which SQLite refuses as text."""
    return tool_name.encode(errors="surrogatepass")


def read_name(stored: bytes) -> str:
    return stored.decode(errors="surrogatepass")
