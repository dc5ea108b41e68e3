"""Garbage collection on the UI thread alone.

Python collects on whichever thread happens to allocate, and a Qt object destroyed there crashes the app.
"""

import gc

from PySide6.QtCore import QObject, QTimer

EVERY_MS = 500
YOUNG_OBJECTS = 5_000
YOUNG_PASSES_PER_FULL = 20


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=EVERY_MS)
        gc.disable()
        self.timeout.connect(self._collect)

    def begin(self) -> None:
        """Call once start-up is over. What it loaded stays for good, and is never walked."""
        gc.freeze()
        self.start()

    def _collect(self) -> None:
        young, passes, _ = gc.get_count()
        if young > YOUNG_OBJECTS:
            gc.collect(2 if passes >= YOUNG_PASSES_PER_FULL else 0)
