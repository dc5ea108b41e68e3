"""The watchdog process. It sleeps on its socket until the app is gone, then ends what is left."""

# ruff: noqa: E402
import sys

assert sys.platform != "win32"  # mypy reads no further when it checks for Windows

import os
import signal
import socket
from collections.abc import Iterator

from manager.process.tree import GRACE_SECONDS, Tree, end_trees


class Watched:
    def __init__(self, tree: Tree, pipes: list[int]) -> None:
        self.tree = tree
        self.stdin = pipes[:1]
        self.outputs = pipes[1:]  # open to the end, so that a server can log as it shuts down


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    servers: dict[tuple[int, float], Watched] = {}
    pipes: list[int] = []
    for line in _lines(socket.socket(fileno=0), pipes):
        verb, root, born, *rest = line.split()
        key = int(root), float(born)
        if verb == b"watch":
            servers[key] = Watched(Tree(*key), [pipes.pop(0) for _ in range(int(rest[0]))])
        elif verb == b"ending":
            server = servers[key]
            server.tree.is_ending = True
            server.tree.members = dict(zip(map(int, rest[::2]), map(float, rest[1::2]), strict=True))
            _close(server.stdin)
        elif forgotten := servers.pop(key, None):
            _close(forgotten.stdin + forgotten.outputs)
    for server in servers.values():
        server.tree.look()
        _close(server.stdin)
    end_trees([server.tree for server in servers.values()], GRACE_SECONDS)


def _lines(channel: socket.socket, pipes: list[int]) -> Iterator[bytes]:
    """Adds the pipes that come with a line to `pipes` before it yields that line."""
    pending = b""
    while True:
        data, received, _, _ = socket.recv_fds(channel, 65536, 64)
        if not data:
            return
        pipes += received
        *lines, pending = (pending + data).split(b"\n")
        yield from lines


def _close(pipes: list[int]) -> None:
    while pipes:
        os.close(pipes.pop())
