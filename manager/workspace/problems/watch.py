"""Keeps the problems up to date on a thread of its own, in the pauses of the traffic."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from manager.base.errors import DeckError
from manager.traffic.store import TrafficStore

if TYPE_CHECKING:
    from manager.traffic.reader import Reader

QUIET_SECONDS = 0.4  # also how often the store is asked: other processes write to it too
LONGEST_WAIT_SECONDS = 5.0  # for traffic that never pauses
SHORTEST_TURN_SECONDS = 1.0  # before new traffic may interrupt the work
LOOK_EVERY_SECONDS = 0.05
WORK_SECONDS = 0.003
REST_SECONDS = 0.002


class ProblemWatch:
    def __init__(self, store: TrafficStore) -> None:
        self._store = store
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="problem watch", daemon=True)
        self._rested = 0.0

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Call it before the store closes. Work that is cut short is done again at the next start."""
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        if self._closed.wait(QUIET_SECONDS):
            return
        from manager.workspace.problems.analyser import Analyser  # not during the launch

        reader, analyser = self._store.reader(), Analyser(self._store, self._rest)
        done = None
        try:
            while (bounds := self._await_pause(reader, done)) is not None:
                done = None
                with suppress(DeckError):  # the store is locked or full: try again
                    done = bounds if self._take_turn(analyser.steps(), reader, bounds) else None
        finally:
            analyser.close()
            reader.close()

    def _take_turn(self, steps: Iterator[None], reader: "Reader", bounds: tuple[int, int]) -> bool:
        """False if it gave way to new traffic."""
        look_at = time.monotonic() + SHORTEST_TURN_SECONDS
        for _ in steps:
            if time.monotonic() > look_at:
                if reader.bounds() != bounds:
                    return False
                look_at = time.monotonic() + LOOK_EVERY_SECONDS
        return True

    def _await_pause(self, reader: "Reader", done: tuple[int, int] | None) -> tuple[int, int] | None:
        """The store's bounds, once they differ from `done` and stand still. None when closed."""
        before, waited = reader.bounds(), 0.0
        while not self._closed.wait(QUIET_SECONDS):
            bounds = reader.bounds()
            if bounds != done:
                waited += QUIET_SECONDS
                if bounds == before or waited > LONGEST_WAIT_SECONDS:
                    return bounds
            before = bounds
        return None

    def _rest(self) -> bool:
        """Leaves the GIL to the window every few milliseconds. True once closed."""
        if time.monotonic() - self._rested > WORK_SECONDS:
            self._closed.wait(REST_SECONDS)
            self._rested = time.monotonic()
        return self._closed.is_set()
