"""The thread that takes a secret out of the records that were stored before it was known."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from manager.base.echoes import Echo, Echoes, SharedSecrets
from manager.base.errors import DeckError
from manager.traffic import upkeep
from manager.traffic.database import Database
from manager.traffic.writer import Writer

REST_SECONDS = 0.2
RETRY_SECONDS = 5.0
REST_FACTOR = 5  # times the length of the last search, for a client whose every call has a new secret


class Remasker:
    """Its thread lasts only as long as there is work."""

    def __init__(
        self, database: Database, writer: Writer, secrets: SharedSecrets, on_change: Callable[[], None]
    ) -> None:
        self._database, self._writer, self._secrets, self._on_change = database, writer, secrets, on_change
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._sought: set[Echo] = set()
        self._has_traces = False  # the file or its log may still hold what the records no longer do
        secrets.added.connect(self._wake)

    def close(self) -> None:
        """Finishes its work, unless the store is locked."""
        with self._lock:
            self._closed.set()
            thread = self._thread
        if thread:
            thread.join()

    def _wake(self) -> None:
        with self._lock:
            if not self._thread and not self._closed.is_set():
                self._thread = threading.Thread(target=self._work, name="traffic remasker", daemon=True)
                self._thread.start()

    def _work(self) -> None:
        rest, was_last = REST_SECONDS, False
        while True:
            is_last = self._closed.wait(rest)  # secrets come in groups
            with self._lock:
                known = set(self._secrets.copy().values())
                if was_last or self._database.fault or (known <= self._sought and not self._has_traces):
                    self._thread = None
                    return
            began, was_last = time.monotonic(), is_last
            self._writer.flush(or_to_memory=False)  # it may hold lines that it masked without them
            if not self._writer.is_locked_out:
                with suppress(DeckError):  # locked or full: try again
                    self._remask(Echoes(known - self._sought))
                    self._sought = known
            pause = REST_SECONDS if known == self._sought else RETRY_SECONDS
            rest = max(pause, REST_FACTOR * (time.monotonic() - began))

    def _remask(self, echoes: Echoes) -> None:
        from manager.traffic import remasking  # late: most runs have no secret

        in_memory = self._database.is_in_memory
        if echoes and in_memory in self._database.places:
            step = partial(remasking.remask, echoes, partial(self._note_change, in_memory))
            upkeep.perform(self._database, in_memory, [step])
        if self._has_traces:
            upkeep.perform(self._database, False, [remasking.rebuild_if_small, upkeep.cut_log])
            self._has_traces = False

    def _note_change(self, in_memory: bool) -> None:
        self._has_traces |= not in_memory
        self._on_change()
