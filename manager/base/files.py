"""Writing a file so that a crash leaves the old content or the new."""

import glob
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_UNFINISHED = ".mcp-deck.tmp"


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def write_atomically(path: Path, data: bytes, last_check: Callable[[], None] | None = None) -> None:
    """Follows a symlink and keeps the owner and permissions of an existing file; a new file is 0600.

    `last_check` runs once the slow part is over, and may raise to leave the file as it is.
    """
    target = path.resolve()
    make_private_folder(target.parent)
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=_UNFINISHED)
    temporary = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            if target.exists():
                _copy_access(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if last_check:
            last_check()
        _replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def remove_unfinished(path: Path) -> None:
    """Deletes what killed writes of this file left beside it. No other write of it may be under way."""
    target = path.resolve()
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*{_UNFINISHED}"):
        leftover.unlink(missing_ok=True)


def _replace(temporary: Path, target: Path) -> None:
    """Windows refuses while any program, a virus scanner for one, has the target open."""
    for _ in range(20 if os.name == "nt" else 0):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.025)
    temporary.replace(target)


def _copy_access(original: Path, copy: Path) -> None:
    wanted, given = original.stat(), copy.stat()
    if (wanted.st_uid, wanted.st_gid) != (given.st_uid, given.st_gid):
        shutil.chown(copy, wanted.st_uid, wanted.st_gid)
    shutil.copystat(original, copy)  # on Linux, access lists too
    os.utime(copy)
