"""Keeps a server's tools for its next start, and knows how they differ from those of its last."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.client.replies import ServerInfo
from manager.workspace import last_seen
from manager.workspace.last_seen import LastSeen
from manager.workspace.listing import Listing
from manager.workspace.tool_changes import Change, compare
from manager.workspace.tools import Tool

if TYPE_CHECKING:
    from manager.workspace.server import Server

# A new list is shown first: work on another thread would slow that down.
PAUSE_SECONDS = 0.3

# One thread, so that a run reads what the run before it wrote. Python waits for it on the way out.
_disk = ThreadPoolExecutor(1, thread_name_prefix="last-seen")


class Comparison(NamedTuple):
    changes: dict[str, Change]
    since: float | None = None  # when the last run listed; None if this run is compared with its own start
    fault: str = ""  # why nothing is compared, or kept


class ToolMemory:
    def __init__(self, tools: Listing[Tool], listings: Sequence[Listing[Any]]) -> None:
        self.comparison: Comparison | None = None  # once this run's tools have been looked at
        self.last_count: int | None = None  # of tools, for a server that has not run since the app opened
        self._begun = False
        self._tools = tools
        self._listings = listings

    @property
    def tool_count(self) -> int | None:
        """As listed, or else as last seen."""
        tools = self._tools
        if tools.items is not None:
            return len(tools.items)
        return None if self._begun else self.last_count

    def begin(self, info: ServerInfo, server_key: str, masker: Masker) -> asyncio.Task[None]:
        """The run cancels the task."""
        self.comparison, self._begun = None, True
        return spawn(self._follow(info, _Keeper(server_key, masker)))

    async def _follow(self, info: ServerInfo, keeper: "_Keeper") -> None:
        due, kept = asyncio.Event(), None
        for listing in self._listings:
            listing.changed.connect(due.set)
        try:
            while True:
                await asyncio.sleep(PAUSE_SECONDS)
                due.clear()
                if (seen := self._seen(info)) and seen != kept:
                    kept = seen
                    self.comparison = await asyncio.shield(asyncio.wrap_future(keeper.keep(seen)))
                    self._tools.changed.emit()
                await due.wait()
        finally:
            for listing in self._listings:
                listing.changed.disconnect(due.set)
            if (seen := self._seen(info)) and seen != kept:
                keeper.keep(seen)

    def _seen(self, info: ServerInfo) -> LastSeen | None:
        tools = self._tools
        if tools.items is None or not tools.fresh or (tools.error and not tools.items):
            return None
        # A list that was not asked for counts if the server declares it.
        had = {listing.capability for listing in self._listings if listing.items or not listing.fresh}
        return LastSeen(
            0, tools.items, len(tools.items), info.capabilities, "resources" in had, "prompts" in had
        )


class _Keeper:
    """One run's dealings with the disk."""

    def __init__(self, server_key: str, masker: Masker) -> None:
        self._path = last_seen.path_of(server_key)
        self._masker = masker
        self._before: LastSeen | None = None
        self._since: float | None = None

    def keep(self, seen: LastSeen) -> Future[Comparison]:
        return _disk.submit(self._keep, seen)

    def _keep(self, seen: LastSeen) -> Comparison:
        seen = replace(seen, time=time.time(), tools=last_seen.masked(seen.tools, self._masker))
        try:
            if not self._before:
                stored = last_seen.read_file(self._path)
                self._before, self._since = stored or seen, stored.time if stored else None
            last_seen.write_file(self._path, seen, self._masker)
        except DeckError as error:
            return Comparison({}, fault=str(error))
        if not (seen.complete and self._before.complete):
            return Comparison({}, fault="The tool list is too large to keep for comparing.")
        return Comparison(compare(self._before.tools, seen.tools), self._since)


async def recall_counts(servers: "Sequence[Server]") -> None:
    """Finds how many tools each server had when it last ran."""
    counts = await asyncio.to_thread(last_seen.tool_counts, [server.key for server in servers])
    for server in servers:
        if server.key in counts and server.tools.items is None:
            server.offerings.memory.last_count = counts[server.key]
            server.tools.changed.emit()
