"""A server's processes on Linux and macOS. The methods block, except `nudge` and `unread`."""

# ruff: noqa: E402
import sys

assert sys.platform != "win32"  # mypy reads no further when it checks for Windows

import fcntl
import os
import subprocess
import termios
import threading
from contextlib import suppress
from typing import IO

from manager.process import watchdog
from manager.process.lookout import LOOKOUT
from manager.process.lookup import Command
from manager.process.tree import Tree, end_trees

PIPE_BYTES = 256 * 1024  # one read's worth; more would use up the person's allowance of pipe memory


class Child:
    def __init__(self, command: Command) -> None:
        watchdog.start()
        self.popen = subprocess.Popen(
            [command.program, *command.args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=command.cwd,
            env=command.env,
            start_new_session=True,
        )
        pipes = [pipe.fileno() for pipe in (self.popen.stdin, self.popen.stdout, self.popen.stderr) if pipe]
        self._tree = Tree.of(self.popen.pid, [os.fstat(pipe).st_ino for pipe in pipes])
        watchdog.watch(self._tree, pipes)
        if sys.platform == "linux":
            for pipe in pipes:
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self._lock = threading.Lock()
        self._handed_over: dict[int, float] | None = None
        LOOKOUT.add(self.memory)

    def nudge(self) -> None:
        """The server is at work, so it may have made a child."""
        LOOKOUT.nudge(self.memory)

    def unread(self, pipe: IO[bytes]) -> int | None:
        return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)

    def memory(self) -> int:
        with self._lock:
            if not self._tree.is_ending:
                self._tree.look()
            return self._tree.memory

    def begin_ending(self) -> None:
        """Call before stdin closes: once the server exits, its children can no longer be traced."""
        with self._lock:
            self._tree.look()
            self._tree.is_ending = True
        LOOKOUT.remove(self.memory)
        self._hand_over()

    def end(self, grace: float) -> None:
        end_trees([self._tree], grace, self._hand_over)
        watchdog.forget(self._tree)

    def _hand_over(self) -> None:
        if self._tree.members != self._handed_over:
            self._handed_over = self._tree.members
            watchdog.ending(self._tree)
