"""The app's side of the watchdog: one small process that ends the servers if the app is killed.

It is sent copies of our ends of each server's pipes. So when the app dies, a server sees neither the end of
its input nor a broken pipe until the watchdog has noted its descendants. Messages and pipes wait in the
socket, so nobody waits for the watchdog to boot.
"""

import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from manager.process.own_python import python_command
from manager.process.tree import Tree

_lock = threading.RLock()
_running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
_watched: set[Tree] = set()


def start() -> None:
    """Does nothing if it runs. If somebody killed it, its successor takes over the trees."""
    global _running
    with _lock:
        if _running:
            if _running[0].poll() is None:
                return
            _running[1].close()
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                python_command("manager.process.watchdog_main"),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        _running = process, ours
        for tree in tuple(_watched):
            watch(tree)


def watch(tree: Tree, pipes: Sequence[int] = ()) -> None:
    """`pipes` are our ends of stdin, stdout and stderr."""
    with _lock:
        _watched.add(tree)
        _send(f"watch {tree.root} {tree.born} {len(pipes)}", pipes)


def ending(tree: Tree) -> None:
    """Hands over members that may soon be untraceable, and has the watchdog let go of stdin."""
    members = " ".join(f"{pid} {born}" for pid, born in tree.members.items())
    _send(f"ending {tree.root} {tree.born} {members}")


def forget(tree: Tree) -> None:
    with _lock:
        _watched.discard(tree)
        _send(f"forget {tree.root} {tree.born}")


def _send(line: str, pipes: Sequence[int] = ()) -> None:
    data = f"{line}\n".encode()
    with _lock, suppress(OSError):  # it was killed: see `start`
        if sys.platform != "win32" and _running:
            sent = socket.send_fds(_running[1], [data], pipes) if pipes else 0
            if rest := data[sent:]:
                _running[1].sendall(rest)
