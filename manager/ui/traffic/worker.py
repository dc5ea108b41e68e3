"""Reads the store off the UI thread, one job at a time. A new job ends the one before."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from manager.base.errors import DeckError
from manager.traffic.store import TrafficStore

if TYPE_CHECKING:
    from manager.traffic.reader import Reader

T = TypeVar("T")

PACE_SECONDS = 0.05  # the least time between two deliveries, and so between two repaints
POLL_SECONDS = 0.1  # other processes write without telling us
REFRESH_MS = 400  # the rest between two sums of the same thing


@dataclass
class _Job:
    work: Callable[[Reader], Iterator[Any]]
    deliver: Callable[[list[Any]], None]
    results: deque[Any] = field(default_factory=deque)
    ended: threading.Event = field(default_factory=threading.Event)


class Worker(QObject):
    failed = Signal(str)
    _produced = Signal()

    def __init__(self, store: TrafficStore, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self._job: _Job | None = None
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="traffic-view", daemon=True)
        self._pause = QTimer(self, singleShot=True, interval=round(PACE_SECONDS * 1000))
        self._pause.timeout.connect(self._deliver)
        self._produced.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, work: Callable[[Reader], Iterator[T | None]], deliver: Callable[[list[T]], None]) -> None:
        """`work` yields results, or None to wait for more records. `deliver` gets them on the UI thread."""
        if self._closed:
            return
        self.cancel()
        self._job = _Job(work, deliver)
        self._jobs.put(self._job)
        if self._thread.ident is None:
            self._store.committed.connect(self._on_committed)
            self._thread.start()

    def cancel(self) -> None:
        if self._job:
            self._job.ended.set()
            self._wake.set()
        self._job = None
        self._pause.stop()

    def shut_down(self) -> None:
        self._closed = True
        self.cancel()
        if self._thread.is_alive():
            self._store.committed.disconnect(self._on_committed)
            self._jobs.put(None)
            self._thread.join()

    def _on_committed(self) -> None:
        self._wake.set()

    def _serve(self) -> None:
        while job := self._jobs.get():
            try:
                if not job.ended.is_set():
                    self._run(job)
            except DeckError as error:
                self.failed.emit(str(error))

    def _run(self, job: _Job) -> None:
        was_idle = False  # then one wait does for both the pace and the poll
        with closing(self._store.reader()) as reader:
            for result in job.work(reader):
                if result is not None:
                    job.results.append(result)
                    self._produced.emit()
                    was_idle = False
                elif was_idle or not job.ended.wait(PACE_SECONDS):
                    self._wake.wait(POLL_SECONDS if was_idle else POLL_SECONDS - PACE_SECONDS)
                    was_idle = not self._wake.is_set()
                    self._wake.clear()
                if job.ended.is_set():
                    return

    def _deliver(self) -> None:
        if (job := self._job) and job.results and not self._pause.isActive():
            self._pause.start()
            job.deliver([job.results.popleft() for _ in range(len(job.results))])


class Summing(Generic[T]):
    """Keeps one result up to date. A sum that is under way is finished first, or a flood would starve it."""

    def __init__(
        self,
        worker: Worker,
        deliver: Callable[[T], None],
        work: Callable[[Reader], Iterator[T | None]] | None = None,
    ) -> None:
        self._worker = worker
        self._deliver = deliver
        self._work = work
        self._is_busy = self._is_stale = False
        self._rest = QTimer(worker, singleShot=True, interval=REFRESH_MS)
        self._rest.timeout.connect(self._rested)

    def start(self, work: Callable[[Reader], Iterator[T | None]]) -> None:
        """`work` yields None after each short step, then the result."""

        def steps(reader: Reader) -> Iterator[tuple[T, ...]]:
            return (() if result is None else (result,) for result in work(reader))

        self._rest.stop()
        self._work, self._is_busy, self._is_stale = work, True, False
        self._worker.start(steps, self._take)

    def refresh(self) -> None:
        self._is_stale = True
        if self._work and not self._is_busy:
            self.start(self._work)

    def stop(self) -> None:
        self._work = None
        self._worker.cancel()

    def _take(self, steps: list[tuple[T, ...]]) -> None:
        for result in steps[-1]:
            self._rest.start()
            self._deliver(result)

    def _rested(self) -> None:
        self._is_busy = False
        if self._is_stale:
            self.refresh()
