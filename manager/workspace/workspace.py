"""All the servers that one window or command knows."""

import asyncio
import importlib
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path

from manager.base.events import Event
from manager.base.masking import Masker
from manager.client.sdk import load_sdk
from manager.config.catalog import load_catalog
from manager.config.model import Catalog, ServerDefinition
from manager.traffic.settings import KEEP_TRAFFIC, TRAFFIC_MAX_BYTES
from manager.workspace.context import Context
from manager.workspace.group_start import START_ON_LAUNCH, GroupStart
from manager.workspace.history.drafts import Drafts
from manager.workspace.history.store import History
from manager.workspace.server import Server
from manager.workspace.tool_memory import recall_counts

# A stat of each file: unlike a watch on folders, it needs no care for files and folders that are yet to
# be made, links, network drives or editors that save by renaming.
POLL_SECONDS = 1
STOP_GAP_SECONDS = 0.02  # a stop starts threads, and waits for each; all at once would hold up the loop


class Workspace:
    def __init__(self, context: Context, config_files: Sequence[Path] = ()) -> None:
        self.context = context
        self.config_files = config_files
        self.catalog = Catalog()
        self.servers: list[Server] = []
        self.traffic = context.traffic
        self.settings = context.settings
        self.history = History()
        self.drafts = Drafts(self.history)
        context.called.connect(self.history.record)
        self.listed: Event[[]] = Event()
        self.server_changed: Event[[Server]] = Event()
        self._group_start = GroupStart()
        self._trials: list[Server] = []
        self._guests: dict[str, ServerDefinition] = {}
        self._reading = asyncio.Lock()
        self._before_closing = ExitStack()
        self._before_closing.callback(context.taps.close)

    @property
    def folder(self) -> Path:
        return self.context.folder

    @property
    def keeps_on_disk(self) -> bool:
        return self.settings.get(KEEP_TRAFFIC) is not False

    def keep_on_disk(self, wanted: bool) -> None:
        """Covers traffic, calls and form values, in taps too. What is stored stays until cleared."""
        self.settings.set(KEEP_TRAFFIC, wanted)
        self.traffic.on_disk = self.history.keep_on_disk = wanted

    def limit_traffic(self, most_bytes: int) -> None:
        self.settings.set(TRAFFIC_MAX_BYTES, most_bytes)
        self.traffic.max_bytes = most_bytes

    @property
    def stoppable(self) -> bool:
        return self._group_start.pending or any(server.stoppable for server in self.servers)

    async def start_all(self) -> str:
        """Asks nothing. Says what it started, and what it left stopped."""
        return await self._group_start.start(self.servers)

    async def start_chosen(self) -> str:
        """As `start_all`, for those marked to start on launch. Says nothing if there are none."""
        chosen = [server for server in self.servers if server.setting(START_ON_LAUNCH) and not server.run]
        return await self._group_start.start(chosen, watched_too=True) if chosen else ""

    async def stop_all(self) -> None:
        self._group_start.call_off()
        for server in self.servers:
            server.retire()
        turns = accumulate((STOP_GAP_SECONDS * server.active for server in self.servers), initial=0)
        await asyncio.gather(*map(_stop_after, self.servers, turns))

    def maskers(self) -> list[Masker]:
        return [server.masker for server in self.servers if server.run]

    async def load(self) -> None:
        await self._read(afresh=True)
        self.settings.load()
        self.history.keep_on_disk = self.keeps_on_disk
        if self.context.live:
            await self.drafts.load()

    async def reload(self) -> None:
        await self._read(afresh=False)

    async def follow_configs(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await self.reload()

    async def follow_traffic(self) -> None:
        """Notices taps, and marks problems, until cancelled."""
        from manager.workspace.problems.watch import ProblemWatch

        problems = ProblemWatch(self.traffic)
        problems.start()
        self._before_closing.callback(problems.close)
        await self.context.taps.follow()

    async def open_folder(self, folder: Path) -> None:
        """The last folder's servers stay listed while they run."""
        self.context.folder, self.config_files = folder.resolve(), ()
        self._guests.clear()
        self._group_start.call_off()
        await self._read(afresh=True)
        self.settings.note_folder(self.folder)

    def find(self, name: str) -> Server:
        key = self.catalog.find(name).key
        return next(server for server in self.servers if server.key == key)

    def trial(self, definition: ServerDefinition) -> Server:
        """An unlisted server, for a URL or for trying an entry before it is saved."""
        self._trials.append(Server(definition, self.context))
        return self._trials[-1]

    def guest(self, definition: ServerDefinition) -> Server:
        """Lists a server that is in none of the configs, until the window closes or opens another folder."""
        if all(configured.key != definition.key for configured in self.catalog.servers):
            self._guests[definition.qualified_name] = definition
            self._list()
        return next(server for server in self.servers if server.key == definition.key)

    async def prepare(self) -> None:
        """Does the slow parts of a first start and a first call ahead of time."""
        for module in ("run", "clearance"):
            await asyncio.to_thread(importlib.import_module, f"manager.workspace.{module}")
        from manager.process.warm_up import warm_up

        await asyncio.gather(recall_counts(self.servers), load_sdk(), warm_up())
        await asyncio.to_thread(importlib.import_module, "jsonschema")
        from manager.base import scratch

        await asyncio.to_thread(scratch.sweep)

    async def close(self) -> None:
        await asyncio.gather(self.stop_all(), *(server.stop() for server in self._trials))
        self.drafts.flush()
        await asyncio.to_thread(self._before_closing.close)
        await asyncio.gather(asyncio.to_thread(self.traffic.close), self.history.file.close())

    async def _read(self, *, afresh: bool) -> None:
        async with self._reading:
            previous = None if afresh else self.catalog
            catalog = await asyncio.to_thread(load_catalog, self.folder, self.config_files, previous)
            if catalog is not self.catalog:
                self.catalog = catalog
                self._list()

    def _list(self) -> None:
        known = {server.key: server for server in self.servers}
        self.servers = []
        configured = {definition.key for definition in self.catalog.servers}
        by_key = {guest.key: guest for guest in self._guests.values() if guest.key not in configured}
        guests = sorted(by_key.values(), key=lambda guest: guest.source.id)
        for definition in (*self.catalog.servers, *guests):
            server = known.pop(definition.key, None) or self._new_server(definition)
            server.definition, server.removed = definition, False
            self.servers.append(server)
        for server in known.values():
            server.removed = True
            if server.active:
                self.servers.insert(self._place_for(server), server)
            else:
                server.retire()
        self.context.taps.match_to(self.catalog.servers)
        self.listed.emit()

    def _place_for(self, orphan: Server) -> int:
        sources = [server.definition.source for server in self.servers]
        return sources.index(orphan.definition.source) if orphan.definition.source in sources else 0

    def _new_server(self, definition: ServerDefinition) -> Server:
        server = Server(definition, self.context)
        server.changed.connect(self._on_server_changed)
        return server

    def _on_server_changed(self, server: Server) -> None:
        self.server_changed.emit(server)
        if server.removed and not server.active and server in self.servers:
            self._list()


async def _stop_after(server: Server, seconds: float) -> None:
    await asyncio.sleep(seconds)
    await server.stop()
