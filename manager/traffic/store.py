"""The traffic store, which the window, commands and taps share."""

from pathlib import Path

from manager.base.events import Event
from manager.base.folders import data_folder
from manager.base.masking import Masker
from manager.traffic.database import Database
from manager.traffic.reader import Reader
from manager.traffic.recorder import Recorder
from manager.traffic.tables import Run
from manager.traffic.writer import Writer

FILE_NAME = "traffic.sqlite"
MAX_BYTES = 2_000_000_000


class TrafficStore:
    """Touches the file only when something is first recorded or read."""

    def __init__(self, path: Path | None = None, max_bytes: int = MAX_BYTES) -> None:
        self.path = path or data_folder() / FILE_NAME
        self.committed: Event[[]] = Event()  # emitted on the writer's thread
        self._database = Database(self.path)
        self._writer = Writer(self._database, max_bytes, self.committed.emit)

    @property
    def fault(self) -> str | None:
        """Why the file is not being written. Meanwhile new traffic is held in memory."""
        if self._writer.is_locked_out:
            return f"The traffic store {self.path} is locked by another program."
        return self._database.fault

    def recorder(self, server_key: str, server_name: str, masker: Masker) -> Recorder:
        """For one run of a server."""
        return Recorder(self._writer, Run(server_key, server_name, masker))

    def reader(self) -> Reader:
        return Reader(self._database)

    def flush(self) -> None:
        """Waits until what was recorded is committed, or the store proves to be locked."""
        self._writer.flush()

    def close(self) -> None:
        """Commits what was recorded. Later records are ignored."""
        self._writer.close()
        self._database.close()
