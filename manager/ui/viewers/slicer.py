"""Long work on the window's thread, done a few milliseconds at a time."""

import time
from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer, Signal

SLICE_SECONDS = 0.006

_DONE = object()


class Slicer(QObject):
    """Runs generators, which yield wherever they can be paused. The newest goes first."""

    advanced = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: deque[Iterator[object]] = deque()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._advance)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def run(self, job: Iterator[object]) -> None:
        """Does the first slice now, so a small job is over on return."""
        self._jobs.appendleft(job)
        self._advance()

    def queue(self, job: Iterator[object]) -> None:
        self._jobs.appendleft(job)
        self._timer.start()

    def stop(self) -> None:
        self._jobs.clear()
        self._timer.stop()

    def _advance(self) -> None:
        deadline = time.perf_counter() + SLICE_SECONDS
        while self._jobs and time.perf_counter() < deadline:
            job = self._jobs[0]
            if next(job, _DONE) is _DONE and job in self._jobs:
                self._jobs.remove(job)
        if self._jobs:
            self._timer.start()
        self.advanced.emit()
