"""All the servers that one window or command knows."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from manager.base.events import Event
from manager.client.connection import load_sdk
from manager.config.catalog import load_catalog
from manager.config.model import Catalog
from manager.process.warm_up import warm_up
from manager.traffic.store import TrafficStore
from manager.workspace.person import Person
from manager.workspace.server import Server
from manager.workspace.settings import Settings


class Workspace:
    def __init__(self, folder: Path, config_files: Sequence[Path], person: Person) -> None:
        self.folder = folder
        self.config_files = config_files
        self.catalog = Catalog((), ())
        self.servers: list[Server] = []
        self.traffic = TrafficStore()
        self.settings = Settings()
        self.listed: Event[[]] = Event()
        self.server_changed: Event[[Server]] = Event()
        self._person = person

    async def load(self) -> None:
        self.catalog = await asyncio.to_thread(load_catalog, self.folder, self.config_files)
        self.servers = [
            Server(definition, self.traffic, self.settings, self._person)
            for definition in self.catalog.servers
        ]
        for server in self.servers:
            server.changed.connect(self.server_changed.emit)
        self.listed.emit()
        self.settings.load()

    def find(self, name: str) -> Server:
        key = self.catalog.find(name).key
        return next(server for server in self.servers if server.key == key)

    async def prepare(self) -> None:
        """Does the slow parts of a first start ahead of time."""
        await asyncio.gather(load_sdk(), warm_up())

    async def close(self) -> None:
        await asyncio.gather(*(server.stop() for server in self.servers))
        await asyncio.to_thread(self.traffic.close)
