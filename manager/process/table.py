"""The system's process table. Linux is read directly: psutil would double the watchdog's size."""

import os
import sys
from collections import namedtuple

# `born` tells a process from a later one with the same pid.
Entry = namedtuple("Entry", "parent session born memory is_zombie")

if sys.platform == "linux":
    _PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")

    def pids() -> set[int]:
        return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208

    def entry(pid: int) -> Entry | None:
        if not (fields := _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()):
            return None
        is_zombie = fields[0] in b"ZX" and int(fields[17]) <= 1  # Z with threads: only the first has ended
        return Entry(
            int(fields[1]), int(fields[3]), int(fields[19]), int(fields[21]) * _PAGE_BYTES, is_zombie
        )

    def newest_pid() -> bytes | None:
        """Changes whenever a process is made. None where the system does not tell."""
        return _read("/proc/loadavg").rpartition(b" ")[2] or None

    def standard_pipes(pid: int) -> set[int]:
        """The inodes of the pipes that are a process's stdin, stdout and stderr."""
        inodes = set()
        for number in range(3):
            try:
                target = os.readlink(f"/proc/{pid}/fd/{number}")  # noqa: PTH115
            except OSError:
                continue
            if target.startswith("pipe:["):
                inodes.add(int(target[6:-1]))
        return inodes

    def _read(path: str) -> bytes:
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(4096)
        except OSError:
            return b""

else:
    import psutil

    def pids() -> set[int]:
        return set(psutil.pids())

    def entry(pid: int) -> Entry | None:
        if sys.platform == "win32":
            raise NotImplementedError("Windows has jobs, and no sessions")
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                is_zombie = process.status() == psutil.STATUS_ZOMBIE
                memory = process.as_dict(["memory_info"])["memory_info"]
                resident = memory.rss if memory else 0
                return Entry(process.ppid(), os.getsid(pid), process.create_time(), resident, is_zombie)
        except (psutil.Error, OSError):
            return None

    def newest_pid() -> bytes | None:
        return None

    def standard_pipes(pid: int) -> set[int]:
        return set()
