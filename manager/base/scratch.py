"""Temporary folders that do not pile up when the app is killed."""

import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PREFIX = "mcp-deck-scratch-"
_IN_USE = "in-use"


class ScratchFolder:
    """Private, and locked for as long as it is in use. It goes at `remove`, or else at exit."""

    def __init__(self) -> None:
        sweep()
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        lock = _lock_of(self.path)
        lock.acquire()
        (self.path / _IN_USE).touch()  # only now, so that no sweep takes a folder that is being made
        self.remove = weakref.finalize(self, _remove, self.path, lock)


def sweep() -> None:
    """Deletes the folders whose process has ended. Blocks."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # in use, or another user's
            if not folder.is_symlink() and (folder / _IN_USE).exists():
                lock = _lock_of(folder)
                lock.acquire(blocking=False)
                _remove(folder, lock)


def _lock_of(folder: Path) -> "BaseFileLock":
    from filelock import FileLock  # late: it imports asyncio

    return FileLock(folder / "lock", mode=0o600, thread_local=False)


def _remove(folder: Path, lock: "BaseFileLock") -> None:
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # it is gone, unless Windows kept a file that is open: leave that to a sweep
        (folder / _IN_USE).touch()
