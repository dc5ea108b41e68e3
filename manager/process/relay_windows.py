"""The server behind a tap on Windows. Its job ends with the tap, however the tap ends."""

# ruff: noqa: E402
import sys

assert sys.platform == "win32"  # mypy reads on only when it checks for Windows

import ctypes
import msvcrt
import os
import signal
import subprocess
from collections.abc import Iterator

from manager.base.launch import Launch
from manager.process.job import Job
from manager.process.lookup import resolve

CHUNK_BYTES = 64 * 1024


class Server:
    """The same members as `relay_posix.Server`."""

    was_signalled = False

    def __init__(self, command: list[str]) -> None:
        for descriptor in (0, 1, 2):
            msvcrt.setmode(descriptor, os.O_BINARY)
        self._job = Job(resolve(Launch(command=command[0], args=tuple(command[1:]))), subprocess.Popen)
        popen = self._job.popen
        assert popen.stdin and popen.stdout and popen.stderr
        self.stdin, self.stdout, self.stderr = (
            popen.stdin.fileno(),
            popen.stdout.fileno(),
            popen.stderr.fileno(),
        )
        self.pid = popen.pid

    def chunks(self, source: int, target: int) -> Iterator[bytes]:
        return iter(lambda: os.read(source, CHUNK_BYTES), b"")

    def wait(self) -> int:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # the server has no console to get Ctrl+C from
        returncode = self._job.popen.wait()
        self._job.terminate()  # so that no grandchild holds the pipes; what is in them can still be read
        return returncode

    def exit_alike(self) -> None:
        os._exit(ctypes.c_int(self._job.popen.returncode).value)
