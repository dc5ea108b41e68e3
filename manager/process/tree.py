"""Which processes belong to a server on POSIX, and ending them. Used by the app and by the watchdog."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from manager.process import table

GRACE_SECONDS = 2.0


class Tree:
    """A session leader, its descendants, and whatever is in a session that one of them leads.

    While the root runs, a process that cuts these ties has detached itself and is let go. Once the tree is
    ending, ties break because parents die, so every member stays one. Not safe for threads.
    """

    def __init__(self, root: int, born: float, pipes: Iterable[int] = ()) -> None:
        self.root = root
        self.born = born
        self.is_ending = False
        self.members = {root: born}  # pid -> when it was born
        self.memory = 0
        self._sessions = {root: born}  # id -> when its leader was born
        self._pipes = set(pipes)
        self._seen: set[int] = set()

    @classmethod
    def of(cls, child: int, pipes: Iterable[int] = ()) -> "Tree":
        """For a child of ours that was not waited for yet. `pipes` are the inodes of its standard streams."""
        entry = table.entry(child)
        return cls(child, entry.born if entry else 0, pipes)

    def look(self) -> None:
        """Brings the members up to date. A stranger never becomes one, so it is read only once."""
        pids = table.pids()
        unread = (pids - self._seen) | self.members.keys()
        self._seen = pids
        alive = {pid: entry for pid in unread if (entry := table.entry(pid)) and not entry.is_zombie}
        if not self.is_ending and not is_running(self.root, self.born):
            self.is_ending = True
        kept = self.members | self._orphans_on_our_pipes(alive) if self.is_ending else {self.root: self.born}
        sessions = {
            session
            for session, born in (self._sessions if self.is_ending else kept).items()
            if (leader := table.entry(session)) is None or leader.born == born  # else the id was recycled
        }
        found = {pid for pid, born in kept.items() if pid in alive and alive[pid].born == born}
        while more := {
            pid
            for pid, entry in alive.items()
            if pid not in found
            and (entry.parent in found or entry.session in found or entry.session in sessions)
        }:
            found |= more
        # A member that just died may have forked after we listed the pids, so its session gets another look.
        occupied = {alive[pid].session for pid in found} | (sessions if kept.keys() - found else set())
        self.members = {pid: alive[pid].born for pid in found}
        self.memory = sum(alive[pid].memory for pid in found)
        leaders = self._sessions | self.members
        self._sessions = {session: born for session, born in leaders.items() if session in occupied}

    @property
    def is_gone(self) -> bool:
        return not self.members and not self._sessions

    def send(self, number: int) -> None:
        for pid, born in self.members.items():
            if is_running(pid, born):
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, number)

    def _orphans_on_our_pipes(self, alive: dict[int, table.Entry]) -> dict[int, float]:
        """Children in a session of their own whose parent made them and died since our last look."""
        return {
            pid: entry.born
            for pid, entry in alive.items()
            if entry.session == pid and self._pipes and self._pipes & table.standard_pipes(pid)
        }


def is_running(pid: int, born: float) -> bool:
    entry = table.entry(pid)
    return entry is not None and entry.born == born and not entry.is_zombie


def end_trees(trees: list[Tree], grace: float, on_look: Callable[[], object] = lambda: None) -> None:
    """Waits, sends SIGTERM, waits, sends SIGKILL. Returns as soon as all are gone."""
    if sys.platform == "win32":
        raise NotImplementedError("Windows has jobs, and no signals")

    def are_gone() -> bool:
        for tree in trees:
            tree.is_ending = True
            tree.look()
        on_look()
        return all(tree.is_gone for tree in trees)

    for number in (signal.SIGTERM, signal.SIGKILL):
        if any(are_gone() for _ in polls(grace)):
            return
        for tree in trees:
            tree.send(number)
    for _ in polls(GRACE_SECONDS):  # bounded: another user's process, or one stuck in the kernel, stays
        if are_gone():
            return
        for tree in trees:
            tree.send(signal.SIGKILL)  # again, for whatever was forked meanwhile


def polls(seconds: float) -> Iterator[None]:
    """Yields at once, then at growing intervals until the time is up."""
    deadline = time.monotonic() + seconds
    pause = 0.001
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, 0.025)
        yield
