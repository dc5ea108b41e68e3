"""Looks at files and remembers what it saw, so that "has anything changed?" costs one stat each."""

import os
import stat
import time
from pathlib import Path
from typing import NamedTuple

# File times move in ticks, so a second write this soon after the first may leave them as they are.
_TICK_NS = 30_000_000


class Stamp(NamedTuple):
    is_file: bool
    inode: int
    size: int = 0
    modified: int = 0
    changed: int = 0

    @property
    def is_fresh(self) -> bool:
        return abs(time.time_ns() - self.modified) < _TICK_NS


def stamp_of(path: str | Path) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    is_file = stat.S_ISREG(status.st_mode)
    if not is_file and not stat.S_ISDIR(status.st_mode):  # a pipe can be read only once
        return Stamp(False, status.st_ino)
    return Stamp(is_file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, never raises on a loop of links


class Disk:
    def __init__(self) -> None:
        self._seen: dict[str, Stamp | None] = {}
        self.settled = True  # False asks for another look, whatever the stamps say

    def stamp(self, path: Path) -> Stamp | None:
        stamp = stamp_of(path)
        self._seen.setdefault(str(path), stamp)
        if stamp and stamp.is_fresh:
            self.settled = False
        return stamp

    def names_in(self, folder: Path) -> list[str]:
        try:
            return sorted(os.listdir(folder)) if self.stamp(folder) else []  # noqa: PTH208
        except OSError:
            return []

    def is_unchanged(self) -> bool:
        return self.settled and all(stamp_of(path) == stamp for path, stamp in self._seen.items())
