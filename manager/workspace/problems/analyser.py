"""Brings the store's problems up to date, run by run, and notes how far it got."""

from collections.abc import Callable, Iterator

from manager.traffic.records import RunInfo
from manager.traffic.store import TrafficStore
from manager.workspace.problems.follower import Follower

RECORDS_PER_SAVE = 2000
MOST_FOLLOWED = 64  # a run that is forgotten is read again from its start


class Analyser:
    """For one thread. `rest` is called between small steps, and returns True to give up for good."""

    def __init__(self, store: TrafficStore, rest: Callable[[], bool] = bool) -> None:
        self._store = store
        self._reader = store.reader()
        self._rest = rest
        self._followers: dict[int, Follower] = {}
        self._generation = 0

    def steps(self) -> Iterator[None]:
        """The newest runs first. It may be left at any step, and the next call goes on from there."""
        extent = self._reader.extent()
        if extent.generation != self._generation:
            self._generation = extent.generation
            self._followers.clear()
        behind = [run for run in self._reader.runs() if run.analysed < run.last_id]
        for run in sorted(behind, key=lambda run: -run.last_id):
            follower = self._followers.pop(run.id, None) or Follower(self._reader, self._rest)
            self._followers[run.id] = follower
            if len(self._followers) > MOST_FOLLOWED:
                del self._followers[next(iter(self._followers))]
            if follower.through < extent.dropped_through:
                follower.lost_lines()
            for number, _ in enumerate(follower.follow(run, run.analysed), 1):
                if self._rest():  # the last check may have been cut short
                    return
                if number % RECORDS_PER_SAVE == 0:
                    self._save(run, follower)
                yield
            self._save(run, follower)
            if follower.has_ended:
                del self._followers[run.id]

    def close(self) -> None:
        self._reader.close()

    def _save(self, run: RunInfo, follower: Follower) -> None:
        if self._reader.extent().generation != self._generation:  # its records may have changed
            return
        if follower.found:
            self._store.add_problems(follower.found)
            follower.found = []
        self._store.mark_analysed(run.id, follower.through)
