"""Carries copies of what a tap relays to its recorder.

The recorder is a process of its own: it shares no GIL with the relay, cannot crash it, and finishes its
commits after the tap has exited or was killed.
"""

import marshal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from manager.process.own_python import python_command

TYPE_CHECKING = False  # importing typing would delay the server
if TYPE_CHECKING:
    from typing import Any

# The kinds of note, and their values: three of bytes, a pid, a return code, a cause, a number of bytes.
STDIN, STDOUT, STDERR, STARTED, EXITED, FAILED, DROPPED = range(7)
Note = tuple[float, int, bytes | int | str]

BEHIND_BYTES = 16_000_000
MAX_BYTES = 128_000_000
STALLED_SECONDS = 0.5
GATHER_SECONDS = 0.01  # so that a busy relay wakes this thread and the recorder seldom
LAST_SECONDS = 1.0
_BATCH_BYTES = 256_000
_NOTE_BYTES = 150  # what a note takes in memory besides its value


class Feed:
    def __init__(self, module: str, options: dict[str, object]) -> None:
        """`module` has a `main` that calls `receive`, and closes its stdout once the tap may exit."""
        self._module, self._options = module, options
        self._lock = threading.Lock()
        self._notes: deque[tuple[Note, int]] = deque()
        self._bytes = self._dropped = 0
        self._is_open = True
        self._moved_at = time.monotonic()
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def add(self, kind: int, value: bytes | int | str) -> None:
        """Never waits. Call it before bytes are passed on, or their answer could be noted first."""
        length = len(value) if isinstance(value, bytes) else 0
        with self._lock:
            if not self._is_open:
                return
            # Half must clear before a gap ends, so that there is one gap and not thousands.
            if length and self._bytes > (MAX_BYTES // 2 if self._dropped else MAX_BYTES):
                self._dropped += length
                return
            if self._dropped:
                self._notes.append(((time.time(), DROPPED, self._dropped), 0))
                self._dropped = 0
            self._notes.append(((time.time(), kind, value), length + _NOTE_BYTES))
            self._bytes += length + _NOTE_BYTES

    def send(self) -> None:
        """Slows a flood to the pace of a recorder that is at work, but does not wait for one that stalls."""
        if not self._wake.is_set():
            self._wake.set()
        while self._bytes > BEHIND_BYTES and self._has_moved_within(STALLED_SECONDS):
            time.sleep(0.001)

    def close(self) -> None:
        with self._lock:
            self._is_open = False
        self._moved_at = time.monotonic()
        self._wake.set()
        while self._has_moved_within(LAST_SECONDS):
            self._thread.join(0.05)

    def _has_moved_within(self, seconds: float) -> bool:
        return self._thread.is_alive() and time.monotonic() - self._moved_at < seconds

    def _work(self) -> None:
        with suppress(OSError):
            self._serve(_spawn(self._module))
        with self._lock:
            self._is_open = False
            self._notes.clear()

    def _serve(self, recorder: "subprocess.Popen[bytes]") -> None:
        assert recorder.stdin and recorder.stdout
        with recorder.stdin as pipe:
            marshal.dump(self._options, pipe)
            is_last = False
            while not is_last:
                self._wake.wait()
                self._moved_at = time.monotonic()
                time.sleep(GATHER_SECONDS if self._is_open else 0)
                self._wake.clear()
                is_last = not self._is_open
                while batch := self._take():
                    marshal.dump(batch, pipe)
                    self._moved_at = time.monotonic()
                pipe.flush()
        recorder.stdout.read()

    def _take(self) -> list[Note]:
        batch, taken = [], 0
        while self._notes and taken < _BATCH_BYTES:
            note, weight = self._notes.popleft()
            batch.append(note)
            taken += weight
        with self._lock:
            self._bytes -= taken
        return batch


def _spawn(module: str) -> "subprocess.Popen[bytes]":
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        python_command(module),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # a client that kills the tap's group leaves it to finish
        creationflags=flags,
    )


def receive() -> "tuple[dict[str, Any], Iterator[Note]]":
    """In the recorder: the tap's options, and its notes until it closes the feed or dies."""

    def notes() -> Iterator[Note]:
        with suppress(EOFError):
            while True:
                yield from marshal.load(sys.stdin.buffer)

    return marshal.load(sys.stdin.buffer), notes()
