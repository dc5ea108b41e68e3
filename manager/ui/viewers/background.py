"""Work on a thread of its own, whose result comes back to the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer

T = TypeVar("T")

POLL_MS = 5


class Background(QObject):
    """One job at a time: a new one abandons the last. The thread never sees a widget."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: tuple[Future[Any], Callable[[Any], object]] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(self, work: Callable[[], T], done: Callable[[T], object], after_ms: int = 0) -> None:
        future: Future[T] = Future()
        self._job = future, done
        self._timer.start()
        thread = threading.Timer(after_ms / 1000, _work_for, (future, work))
        thread.daemon = True
        thread.start()

    def stop(self) -> None:
        self._job = None
        self._timer.stop()

    def _poll(self) -> None:
        if self._job and self._job[0].done():
            future, done = self._job
            self.stop()
            done(future.result())


def _work_for(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
