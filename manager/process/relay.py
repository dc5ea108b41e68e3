"""A tap's relay: runs a server on pipes, and passes this process's standard streams to and from it."""

import os
import select
import sys
import threading
import time
from contextlib import suppress

from manager.process.relay_feed import EXITED, FAILED, STARTED, STDERR, STDIN, STDOUT, Feed

if sys.platform == "win32":
    from manager.process.relay_windows import Server
else:
    from manager.process.relay_posix import Server

NOT_FOUND, NOT_RUNNABLE = 127, 126  # as in a shell
LAST_OUTPUT_SECONDS = 1.0


def relay(command: list[str], feed: Feed) -> None:
    """Ends this process as the server ends."""
    while (nothing := os.open(os.devnull, os.O_RDWR)) <= STDERR:
        pass  # a standard stream was closed, and no pipe of ours may take its number
    try:
        server = Server(command)
    except Exception as error:  # a SpawnError, whose module is too slow to import ahead
        _fail(error, feed)
        return
    feed.add(STARTED, server.pid)

    def pump(kind: int, source: int, target: int) -> None:
        with suppress(OSError):
            for chunk in server.chunks(source, target):
                feed.add(kind, chunk)
                _write(target, chunk)
                feed.send()
        for end in (source, target):  # passes an end of input on, and a broken pipe back
            os.dup2(nothing, end)

    routes = ((STDIN, 0, server.stdin), (STDOUT, server.stdout, 1), (STDERR, server.stderr, 2))
    pumps = [threading.Thread(target=pump, args=route, daemon=True) for route in routes]
    for thread in pumps:
        thread.start()
    feed.start()
    feed.send()
    returncode = server.wait()
    # A client that told the server to end may have stopped reading.
    deadline = time.monotonic() + LAST_OUTPUT_SECONDS
    for thread in pumps[1:]:
        thread.join(deadline - time.monotonic() if server.was_signalled else None)
    feed.add(EXITED, returncode)
    feed.close()
    server.exit_alike()


def _write(target: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(target, data) :]
        except BlockingIOError:  # the client's choice, which is not ours to change
            select.select((), (target,), ())


def _fail(error: Exception, feed: Feed) -> None:
    from manager.base.text import printable
    from manager.process.errors import ProgramNotFound

    with suppress(OSError):
        _write(STDERR, f"mcp-deck tap: {printable(str(error))}\n".encode(errors="replace"))
    feed.add(FAILED, str(error))
    feed.start()
    feed.close()
    os._exit(NOT_FOUND if isinstance(error, ProgramNotFound) else NOT_RUNNABLE)
