"""Garbage collection on the UI thread alone.

Python collects on whichever thread happens to allocate, and a Qt object destroyed there crashes the app.
"""

import asyncio
import ctypes
import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

EVERY_MS = 500
YOUNG_OBJECTS = 5_000
YOUNG_PASSES_PER_FULL = 20
M_ARENA_MAX = -8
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
            _ask_glibc("mallopt", M_ARENA_MAX, 1)  # it cannot trim the heaps that it makes for other threads

    def begin(self) -> None:
        """Call once start-up is over. What it loaded stays for good, and is never walked."""
        gc.freeze()
        self.start()

    def _collect(self) -> None:
        young, passes, _ = gc.get_count()
        if young > YOUNG_OBJECTS:
            gc.collect(2 if passes >= YOUNG_PASSES_PER_FULL else 0)

    def _trim_after_work(self) -> None:
        """glibc keeps what was freed, so every burst of work would leave the process larger."""
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        is_busy = self._cpu_seconds - before > BUSY_CPU_SECONDS
        if self._was_busy and not is_busy:
            asyncio.get_event_loop().run_in_executor(None, _ask_glibc, "malloc_trim", 0)
        self._was_busy = is_busy


def _ask_glibc(name: str, *values: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*values)
