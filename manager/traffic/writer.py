"""The thread that commits what the recorders capture."""

import contextlib
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from weakref import WeakKeyDictionary

from manager.base.text import count
from manager.traffic.database import Database, is_busy
from manager.traffic.records import EVENT, NO_DIRECTION
from manager.traffic.tables import Batch, Capture, Run, RunRow, drop_oldest

# A weight is about the bytes of memory that a capture holds while it waits.
_LINE_WEIGHT = 100
_MESSAGE_WEIGHT = 300
BATCH_WEIGHT = 4_000_000
BEHIND_WEIGHT = 8_000_000
MAX_WEIGHT = 400_000_000

MAX_BYTES_IN_MEMORY = 64_000_000
_BUSY_SECONDS = 0.004  # SQLite's own waits grow to 100 ms, in which other writers would get in again
_PATIENT_SECONDS = 0.2
LOCKED_SECONDS = 3.0


class Writer:
    def __init__(self, database: Database, max_bytes: int, on_commit: Callable[[], None]) -> None:
        self._database = database
        self._max_bytes = max_bytes
        self._on_commit = on_commit
        self._changed = threading.Condition()
        self._queue: deque[tuple[Capture, int]] = deque()
        self._weight = 0
        self._accepted = self._finished = 0
        self._lost: dict[Run, int] = {}
        self._is_closed = False
        self._waiting_since: float | None = None
        self._thread: threading.Thread | None = None
        # The rest belongs to the thread.
        self._connection: sqlite3.Connection | None = None
        self._is_in_memory = False
        self._runs: WeakKeyDictionary[Run, RunRow] = WeakKeyDictionary()

    @property
    def is_behind(self) -> bool:
        return self._weight > BEHIND_WEIGHT and self._seconds_waited() < _PATIENT_SECONDS

    @property
    def is_locked_out(self) -> bool:
        return self._seconds_waited() > LOCKED_SECONDS

    def put(self, capture: Capture) -> None:
        """Never waits. Past MAX_WEIGHT lines are counted and not kept."""
        with self._changed:
            if self._is_closed:
                return
            if self._weight > MAX_WEIGHT:
                self._lost[capture.run] = self._lost.get(capture.run, 0) + len(capture.lines)
                return
            self._enqueue(capture)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="traffic writer", daemon=True)
                self._thread.start()
            self._changed.notify_all()

    def flush(self) -> None:
        with self._changed:
            self._report_losses()
            goal = self._accepted
            while self._finished < goal and not self.is_locked_out:
                self._changed.wait(_PATIENT_SECONDS)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join()

    def _seconds_waited(self) -> float:
        since = self._waiting_since
        return 0.0 if since is None else time.monotonic() - since

    def _enqueue(self, capture: Capture) -> None:
        weight = sum(map(len, capture.lines))
        weight += _LINE_WEIGHT * len(capture.lines) + _MESSAGE_WEIGHT * len(capture.messages)
        self._queue.append((capture, weight))
        self._weight += weight
        self._accepted += 1

    def _report_losses(self) -> None:
        for run, lines in self._lost.items():
            text = f"dropped {count(lines, 'line')}: the store could not keep up".encode()
            self._enqueue(Capture(run, time.time(), EVENT, NO_DIRECTION, [text], (), "dropped", True))
        self._lost.clear()

    def _work(self) -> None:
        while self._write_next():
            pass
        self._disconnect()

    def _write_next(self) -> bool:
        captures: list[Capture] = []
        weight = 0
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._is_closed)
            while self._queue and (not captures or weight + self._queue[0][1] <= BATCH_WEIGHT):
                capture, its_weight = self._queue.popleft()
                captures.append(capture)
                weight += its_weight
        if not captures:
            return False
        self._store(captures)
        try:
            self._on_commit()
        except Exception as error:  # a listener's fault is reported, and recording goes on
            details = (type(error), error, error.__traceback__, self._thread)
            threading.excepthook(threading.ExceptHookArgs(details))
        with self._changed:
            self._weight -= weight
            self._finished += len(captures)
            if self._weight <= MAX_WEIGHT:
                self._report_losses()
            self._changed.notify_all()
        return True

    def _store(self, captures: list[Capture]) -> None:
        while not (self._is_closed and self.is_locked_out):
            try:
                self._commit(captures)
                return
            except Exception as error:  # whatever it is, connections and `flush` must go on
                if is_busy(error):
                    self._waiting_since = self._waiting_since or time.monotonic()
                    time.sleep(0.001)
                    continue
                self._waiting_since = None
                if self._is_in_memory:
                    self._runs.clear()
                    return
                self._database.give_up(error)

    def _commit(self, captures: list[Capture]) -> None:
        connection = self._connect()
        # In memory there is no WAL: exclusive now, or the commit could find a reader in its way.
        connection.execute("BEGIN EXCLUSIVE")
        self._waiting_since = None
        with connection:
            batch = Batch(connection)
            for capture in captures:
                if capture.run not in self._runs:
                    self._runs[capture.run] = batch.add_run(capture.run)
                batch.add(capture, self._runs[capture.run])
            batch.write()
            room = min(self._max_bytes, MAX_BYTES_IN_MEMORY) if self._is_in_memory else self._max_bytes
            drop_oldest(connection, room)
        self._database.last_id = batch.last_id

    def _connect(self) -> sqlite3.Connection:
        if self._database.fault and not self._is_in_memory:
            self._disconnect()
            self._is_in_memory = True
            self._runs.clear()
        if self._connection is None:
            self._connection = self._database.connect(_BUSY_SECONDS)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None
