"""A server's processes on Windows."""

# ruff: noqa: E402
import sys

assert sys.platform == "win32"  # mypy reads on only when it checks for Windows

from asyncio import windows_utils
from contextlib import suppress
from typing import IO

import psutil

from manager.process.job import Job
from manager.process.lookup import Command
from manager.process.tree import GRACE_SECONDS, polls


class Child:
    """The same methods as `posix.Child`."""

    def __init__(self, command: Command) -> None:
        self._job = Job(command, windows_utils.Popen)  # its pipes suit a proactor loop
        self.popen = self._job.popen

    def nudge(self) -> None:
        """The job keeps track by itself."""

    def unread(self, pipe: IO[bytes]) -> int | None:
        return None  # the loop always has a read under way, whose bytes cannot be counted

    def memory(self) -> int:
        total = 0
        for pid in self._job.pids():
            with suppress(psutil.Error):
                total += psutil.Process(pid).memory_info().rss
        return total

    def begin_ending(self) -> None:
        """Nothing needs noting: a process stays in the job when its parent exits."""

    def end(self, grace: float) -> None:
        if all(self._job.pids() for _ in polls(grace)):
            self._job.terminate()
            all(self._job.pids() for _ in polls(GRACE_SECONDS))
        self._job.close()
