"""Garbage collection on the UI thread alone.

Python collects on whichever thread happens to allocate, and a Qt object destroyed there crashes the app.
"""

import asyncio
import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

EVERY_MS = 500
YOUNG_OBJECTS = 5_000
YOUNG_PASSES_PER_FULL = 20
BUSY_CPU_SECONDS = 0.03  # between two ticks


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=EVERY_MS)
        gc.disable()
        self._cpu_seconds = 0.0
        self._was_busy = False
        self.timeout.connect(self._collect)
        if sys.platform == "linux":
            self.timeout.connect(self._trim_after_work)

    def begin(self) -> None:
        """Call once start-up is over. What it loaded stays for good, and is never walked."""
        gc.freeze()
        self.start()

    def _collect(self) -> None:
        young, passes, _ = gc.get_count()
        if young > YOUNG_OBJECTS:
            gc.collect(2 if passes >= YOUNG_PASSES_PER_FULL else 0)

    def _trim_after_work(self) -> None:
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        is_busy = self._cpu_seconds - before > BUSY_CPU_SECONDS
        if self._was_busy and not is_busy:
            asyncio.get_event_loop().run_in_executor(None, _trim)
        self._was_busy = is_busy


def _trim() -> None:
    """glibc keeps what each thread has freed, so every burst of work would leave the process larger."""
    import ctypes

    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
