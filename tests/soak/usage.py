"""What the window's process holds, and whether it has grown."""

import gc
import sys
from typing import NamedTuple

import psutil
from PySide6.QtCore import QObject

MEMORY_SLACK_MIB = 20  # SQLite's caches fill slowly, and the allocator keeps freed pages
BLOCKS_SLACK = 0.03
QT_OBJECTS_SLACK = 20


class Usage(NamedTuple):
    memory_mib: int
    python_blocks: int
    qt_objects: int
    open_files: int
    threads: int
    processes: int


def measure(window):
    gc.collect()
    process = psutil.Process()
    return Usage(
        memory_mib(),
        sys.getallocatedblocks(),
        len(window.findChildren(QObject)),
        open_files(process),
        process.num_threads(),
        len(process.children(recursive=True)),
    )


def open_files(process):
    """SQLite parks a closed connection's descriptor for the next, so a connection counts by its log file."""
    databases = sum(file.path.endswith(".sqlite") for file in process.open_files())
    return (process.num_handles() if sys.platform == "win32" else process.num_fds()) - databases


def memory_mib():
    return psutil.Process().memory_info().rss >> 20


def cpu_seconds():
    """Of this process and of the servers that have ended."""
    return sum(psutil.Process().cpu_times()[:4])


def growth(before, after):
    slack = Usage(MEMORY_SLACK_MIB, before.python_blocks * BLOCKS_SLACK, QT_OBJECTS_SLACK, 0, 0, 0)
    return [
        f"{name} grew from {first:,} to {last:,}"
        for name, first, last, allowed in zip(Usage._fields, before, after, slack, strict=True)
        if last > first + allowed
    ]
