"""The thread that commits what the recorders capture."""

import contextlib
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from weakref import WeakKeyDictionary

from manager.base.text import count
from manager.traffic.capture import Capture, Run, ending
from manager.traffic.database import Database, is_busy
from manager.traffic.records import EVENT, NO_DIRECTION
from manager.traffic.tables import Batch, RunRow
from manager.traffic.upkeep import drop_oldest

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
    def __init__(
        self,
        database: Database,
        max_bytes: int,
        before_commit: Callable[[], None],
        on_commit: Callable[[], None],
    ) -> None:
        self._database = database
        self.max_bytes = max_bytes
        self._before_commit = before_commit
        self._on_commit = on_commit
        self._changed = threading.Condition()
        self._queue: deque[tuple[Capture, int]] = deque()
        self._weight = 0
        self._accepted = self._finished = 0
        self._lost: dict[Run, int] = {}
        self._is_closed = False
        self._is_unsettled = False  # a lowered limit is reached in steps, so that others write in between
        self._changes = 0
        self._may_leave_file = False
        self._waiting_since: float | None = None
        self._thread: threading.Thread | None = None
        # The rest belongs to the thread.
        self._connection: sqlite3.Connection | None = None
        self._is_in_memory = False
        self._runs: WeakKeyDictionary[Run, RunRow] = WeakKeyDictionary()
        self._open_runs: set[Run] = set()  # kept, so that closing can end them

    @property
    def is_behind(self) -> bool:
        return self._weight > BEHIND_WEIGHT and self._seconds_waited() < _PATIENT_SECONDS

    @property
    def is_locked_out(self) -> bool:
        return self._seconds_waited() > LOCKED_SECONDS

    @property
    def _is_leaving_file(self) -> bool:
        """Only one that has none of its runs: a run must be whole in one place."""
        return self._may_leave_file and self.is_locked_out and not self._runs and not self._is_in_memory

    def put(self, capture: Capture) -> None:
        """Never waits. Past MAX_WEIGHT lines are counted and not kept."""
        with self._changed:
            if self._is_closed:
                return
            if self._weight > MAX_WEIGHT:
                self._lost[capture.run] = self._lost.get(capture.run, 0) + len(capture.lines)
                return
            self._enqueue(capture)
            self._wake()

    def settle(self) -> None:
        """Applies a change of `max_bytes` or of the place, without waiting for a record."""
        with self._changed:
            if not self._is_closed:
                self._is_unsettled = True
                self._changes += 1
                self._wake()

    def flush(self, *, or_to_memory: bool) -> None:
        with self._changed:
            self._may_leave_file |= or_to_memory
            self._report_losses()
            goal = self._accepted
            while (not self.is_locked_out or self._is_leaving_file) and (
                self._finished < goal or (self._is_unsettled and not self._is_closed)
            ):
                self._changed.wait(_PATIENT_SECONDS)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join()

    def _wake(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="traffic writer", daemon=True)
            self._thread.start()
        self._changed.notify_all()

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
        if self._open_runs:
            self._store([*map(ending, self._open_runs)])
        self._disconnect()

    def _write_next(self) -> bool:
        captures: list[Capture] = []
        weight = 0
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._is_closed or self._is_unsettled)
            while self._queue and (not captures or weight + self._queue[0][1] <= BATCH_WEIGHT):
                capture, its_weight = self._queue.popleft()
                captures.append(capture)
                weight += its_weight
            if not captures and self._is_closed:
                return False
            changes = self._changes
        has_room = self._store(captures)
        try:
            self._on_commit()
        except Exception as error:  # a listener's fault is reported, and recording goes on
            details = (type(error), error, error.__traceback__, self._thread)
            threading.excepthook(threading.ExceptHookArgs(details))
        with self._changed:
            self._is_unsettled = not has_room or changes != self._changes
            self._weight -= weight
            self._finished += len(captures)
            if self._weight <= MAX_WEIGHT:
                self._report_losses()
            self._changed.notify_all()
        return True

    def _store(self, captures: list[Capture]) -> bool:
        """False if more must be dropped."""
        while not (self._is_closed and self.is_locked_out):
            try:
                return self._commit(captures)
            except Exception as error:  # whatever it is, connections and `flush` must go on
                if is_busy(error) and not self._is_leaving_file:
                    self._waiting_since = self._waiting_since or time.monotonic()
                    time.sleep(0.001)
                    continue
                self._waiting_since = None
                if self._is_in_memory:
                    self._runs.clear()
                    break
                self._database.give_up(error)
        return True

    def _commit(self, captures: list[Capture]) -> bool:
        self._before_commit()
        self._follow_database()
        captures = [capture for capture in captures if capture.lines or self._has_begun(capture, captures)]
        if not captures and self._is_in_memory not in self._database.places:
            return True
        connection = self._connection or self._database.connect(_BUSY_SECONDS, self._is_in_memory)
        self._connection = connection
        # In memory there is no WAL: exclusive now, or the commit could find a reader in its way.
        connection.execute("BEGIN EXCLUSIVE")
        self._waiting_since = None
        with connection:
            batch = Batch(connection)
            for capture in captures:
                if capture.run not in self._runs:
                    self._runs[capture.run] = RunRow()
                batch.add(capture, self._runs[capture.run])
            batch.write()
            for run in {capture.run for capture in captures}:
                self._open_runs.discard(run)
                if self._runs[run].ended is None:
                    self._open_runs.add(run)
            room = min(self.max_bytes, MAX_BYTES_IN_MEMORY) if self._is_in_memory else self.max_bytes
            has_room = drop_oldest(connection, room)
        self._database.last_id = batch.last_id
        return has_room

    def _has_begun(self, end: Capture, captures: list[Capture]) -> bool:
        return end.run in self._runs or any(other.lines and other.run is end.run for other in captures)

    def _follow_database(self) -> None:
        """Moves between disk and memory. The runs end in the one and go on in the other."""
        if self._database.is_in_memory == self._is_in_memory:
            return
        if self._connection and not self._database.fault:
            ids = [(time.time(), row.id) for row in self._runs.values()]
            self._connection.executemany("UPDATE runs SET ended = coalesce(ended, ?) WHERE id = ?", ids)
        self._disconnect()
        self._is_in_memory = not self._is_in_memory
        self._runs.clear()

    def _disconnect(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None
