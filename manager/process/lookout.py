"""One thread that keeps every server's descendants known, since a crash gives no warning."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from manager.process import table, watchdog

IDLE_SECONDS = 1.0
BUSY_SECONDS = 0.01
QUIET_ROUNDS = 10  # with no new process on the machine, trees are looked at only this seldom

Look = Callable[[], object]


class _Lookout:
    def __init__(self) -> None:
        self._looked_at: dict[Look, bytes | None] = {}  # the machine's newest pid at each tree's last look
        self._nudged: set[Look] = set()
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def add(self, look: Look) -> None:
        with self._lock:
            self._looked_at[look] = None
            if not self._thread:
                self._thread = threading.Thread(target=self._work, name="lookout", daemon=True)
                self._thread.start()
        self.nudge(look)

    def remove(self, look: Look) -> None:
        with self._lock:
            self._looked_at.pop(look, None)
        self._wake.set()

    def nudge(self, look: Look) -> None:
        self._nudged.add(look)
        self._wake.set()

    def _work(self) -> None:
        due, newest, quiet = 0.0, None, 0
        while looks := self._watched():
            self._wake.clear()
            now = table.newest_pid()
            if time.monotonic() >= due:
                due = time.monotonic() + IDLE_SECONDS
                quiet = quiet + 1 if now is not None and now == newest else 0
                newest = now
                # Once more after the last new process: one that detaches itself does so a moment later.
                if quiet <= 1 or quiet % QUIET_ROUNDS == 0:
                    self._look(list(looks), now)
                with suppress(OSError):
                    watchdog.start()  # in case somebody killed it
            if self._nudged:
                nudged = [self._nudged.pop() for _ in range(len(self._nudged))]
                now = table.newest_pid()
                self._look([look for look in nudged if now is None or looks.get(look) != now], now)
                time.sleep(BUSY_SECONDS)
            self._wake.wait(due - time.monotonic())

    def _look(self, looks: list[Look], newest: bytes | None) -> None:
        for look in looks:
            look()
            with self._lock:
                if look in self._looked_at:
                    self._looked_at[look] = newest

    def _watched(self) -> dict[Look, bytes | None]:
        with self._lock:
            if not self._looked_at:
                self._thread = None
                self._nudged.clear()
            return dict(self._looked_at)


LOOKOUT = _Lookout()
