"""Keeps a server's tools for its next start, and knows how they differ from those of its last."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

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
        self._keeper: _Keeper | None = None
        self._tools = tools
        self._listings = listings

    @property
    def tool_count(self) -> int | None:
        """As listed, or else as last seen."""
        tools = self._tools
        if tools.items is not None:
            return len(tools.items)
        return None if self._begun else self.last_count

    def begin(
        self, info: ServerInfo, server_key: str, masker: Masker, on_disk: Callable[[], bool]
    ) -> asyncio.Task[None]:
        """The run cancels the task."""
        self.comparison, self._begun = None, True
        self._keeper = self._keeper or _Keeper(server_key)
        return spawn(self._follow(info, self._keeper.for_run(masker, on_disk)))

    async def _follow(self, info: ServerInfo, keep: "Callable[[LastSeen], Future[Comparison]]") -> None:
        due, kept = asyncio.Event(), None
        for listing in self._listings:
            listing.changed.connect(due.set)
        try:
            while True:
                await asyncio.sleep(PAUSE_SECONDS)
                due.clear()
                if (seen := self._seen(info)) and seen != kept:
                    kept = seen
                    self.comparison = await asyncio.shield(asyncio.wrap_future(keep(seen)))
                    self._tools.changed.emit()
                await due.wait()
        finally:
            for listing in self._listings:
                listing.changed.disconnect(due.set)
            if (seen := self._seen(info)) and seen != kept:
                keep(seen)

    def _seen(self, info: ServerInfo) -> LastSeen | None:
        tools = self._tools
        if tools.items is None or not tools.fresh or (tools.error and not tools.items):
            return None
        return LastSeen(
            0, tools.items, len(tools.items), info.capabilities, self._has("resources"), self._has("prompts")
        )

    def _has(self, capability: str) -> bool | None:
        listings = [listing for listing in self._listings if listing.capability == capability]
        if any(listing.fresh and listing.items for listing in listings):
            return True
        return False if all(listing.fresh for listing in listings) else None


class _Keeper:
    """One server's dealings with the disk. While nothing is kept there, its last list stays in memory."""

    def __init__(self, server_key: str) -> None:
        self._path = last_seen.path_of(server_key)
        self._held: LastSeen | None = None
        self._before: LastSeen | None = None
        self._since: float | None = None

    def for_run(
        self, masker: Masker, on_disk: Callable[[], bool]
    ) -> Callable[[LastSeen], Future[Comparison]]:
        _disk.submit(self._begin_run)
        return lambda seen: _disk.submit(self._keep, seen, masker, on_disk())

    def _begin_run(self) -> None:
        self._before = None

    def _keep(self, seen: LastSeen, masker: Masker, on_disk: bool) -> Comparison:
        seen = replace(seen, time=time.time(), tools=last_seen.masked(seen.tools, masker))
        try:
            if not self._before:
                stored = last_seen.read_file(self._path) if on_disk else self._held
                self._before, self._since = stored or seen, stored.time if stored else None
            if seen.has_resources is None:
                seen = replace(seen, has_resources=self._before.has_resources or None)
            if seen.has_prompts is None:
                seen = replace(seen, has_prompts=self._before.has_prompts or None)
            self._held = None if on_disk else seen
            if on_disk:
                last_seen.write_file(self._path, seen, masker)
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
