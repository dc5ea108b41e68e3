"""Tells whether the process that recorded a run is still there."""

import sys
from functools import cache
from pathlib import Path


def is_alive(pid: int | None, born: str | None) -> bool:
    return pid is not None and born is not None and birth(pid) == born


if sys.platform == "linux":  # psutil would add a fifth to a tap's start

    def birth(pid: int) -> str | None:
        """What tells a process from a later one with its pid. None once it has ended."""
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            return None if not fields or fields[0] in b"ZX" else f"{_boot()} {int(fields[19])}"
        except OSError:
            return None

    @cache
    def _boot() -> str:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()

else:

    def birth(pid: int) -> str | None:
        import psutil

        try:
            process = psutil.Process(pid)
            return None if process.status() == psutil.STATUS_ZOMBIE else str(process.create_time())
        except (psutil.Error, OSError):
            return None
