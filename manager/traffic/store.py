"""The traffic store, which the window, commands and taps share."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from manager.base.echoes import SharedSecrets
from manager.base.errors import DeckError
from manager.base.events import Event
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.traffic import upkeep
from manager.traffic.capture import Run
from manager.traffic.database import Database
from manager.traffic.records import Entry
from manager.traffic.remasker import Remasker
from manager.traffic.writer import Writer

if TYPE_CHECKING:
    from manager.traffic.reader import Reader
    from manager.traffic.recorder import Recorder

FILE_NAME = "traffic.sqlite"
MAX_BYTES = 2_000_000_000


class TrafficStore:
    """Touches the file only when something is first recorded or read.

    `pin`, `clear`, `add_problems`, `mark_analysed` and `import_records` wait for the disk and for other
    writers, so the window calls them on another thread. They raise DeckError.
    """

    def __init__(self, path: Path | None = None, max_bytes: int = MAX_BYTES, *, on_disk: bool = True) -> None:
        self.path = path or data_folder() / FILE_NAME
        self.committing: Event[[]] = Event()  # emitted on the writer's thread
        self.committed: Event[[]] = Event()  # emitted on the thread that made the change
        self._database = Database(self.path, on_disk)
        self._writer = Writer(self._database, max_bytes, self.committing.emit, self.committed.emit)
        self.secrets = SharedSecrets()  # of all that it records
        self._remasker = Remasker(self._database, self._writer, self.secrets, self.committed.emit)

    @property
    def fault(self) -> str | None:
        """Why the file is not being written. Meanwhile new traffic is held in memory."""
        if self.is_locked_out:
            return f"The traffic store {self.path} is locked by another program."
        return self._database.fault if self.on_disk else None

    @property
    def is_locked_out(self) -> bool:
        return self._writer.is_locked_out

    @property
    def on_disk(self) -> bool:
        """While false, traffic goes to memory and readers see only that. The file stays until `clear`."""
        return self._database.on_disk

    @on_disk.setter
    def on_disk(self, on_disk: bool) -> None:
        if on_disk != self.on_disk:
            self._database.on_disk = on_disk
            self._writer.settle()

    @property
    def max_bytes(self) -> int:
        return self._writer.max_bytes

    @max_bytes.setter
    def max_bytes(self, max_bytes: int) -> None:
        if max_bytes != self.max_bytes:
            self._writer.max_bytes = max_bytes
            self._writer.settle()

    def recorder(self, server_key: str, server_name: str, masker: Masker, *, tap: bool = False) -> "Recorder":
        """For one run of a server. Its secrets are also masked in other runs, and in what is stored."""
        from manager.traffic.recorder import Recorder  # late: a launch records nothing

        masker.share(self.secrets)
        return Recorder(self._writer, Run(server_key, server_name, masker, time.time(), tap))

    def reader(self) -> "Reader":
        from manager.traffic.reader import Reader  # late: a tap reads nothing

        return Reader(self._database)

    def pin(self, ids: Iterable[int], pinned: bool = True) -> None:
        upkeep.pin(self._database, ids, pinned)
        self.committed.emit()

    def clear(self) -> None:
        """Erases all but the pinned records, in the file and in memory, and gives the space back."""
        self.flush()
        upkeep.clear(self._database)
        self.committed.emit()

    def add_problems(self, rows: Iterable[tuple[int, str, str, str]]) -> None:
        """Each is (record id, kind, sentence, fix). Repeats, and those of dropped records, are ignored."""
        upkeep.add_problems(self._database, rows)
        self.committed.emit()

    def mark_analysed(self, run: int, through: int) -> None:
        """Moves the run's `analysed` forward."""
        upkeep.mark_analysed(self._database, run, through)

    def import_records(self, entries: Iterable[Entry]) -> None:
        """Stores them with their own times. Those of one server and run number make one run."""
        from manager.traffic.importing import captures_of

        for capture in captures_of(entries):
            self._writer.put(capture)
            if self._writer.is_behind:
                self.flush()
        self.flush()
        if self.fault:
            raise DeckError(self.fault)

    def flush(self, *, or_to_memory: bool = False) -> None:
        """Waits until what was recorded is committed, or the store proves to be locked.

        `or_to_memory` gives up for good a file that was locked all along, as if it were unwritable.
        """
        self._writer.flush(or_to_memory=or_to_memory)

    def close(self) -> None:
        """Commits what was recorded and ends its runs. Later records are ignored."""
        self._writer.close()
        self._remasker.close()
        self._database.close()
