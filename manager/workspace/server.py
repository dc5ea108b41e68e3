"""One configured server, through all its runs."""

import asyncio
from typing import Any

from manager.base.events import Event
from manager.client.connection import Era
from manager.config import trust
from manager.config.model import ServerDefinition
from manager.config.resolve import resolve
from manager.process.server_process import ServerProcess
from manager.traffic.store import TrafficStore
from manager.workspace.call import Call, Lost
from manager.workspace.listing import Listing
from manager.workspace.person import Person
from manager.workspace.run import Run
from manager.workspace.settings import Settings
from manager.workspace.states import Failed, Running, State, Stopped, Stopping
from manager.workspace.tools import Tool


class Server:
    def __init__(
        self, definition: ServerDefinition, traffic: TrafficStore, settings: Settings, person: Person
    ) -> None:
        self.definition = definition
        self.run: Run | None = None  # the current one, or else the last
        self.changed: Event[[Server]] = Event()
        self.tools = Listing("tools/list", "tools", Tool)
        self.tools.changed.connect(self._tell)
        self.drafts: dict[str, dict[str, Any]] = {}  # by tool: what its form holds
        self.last_calls: dict[str, Call] = {}  # by tool
        self._traffic = traffic
        self._settings = settings
        self._person = person
        self._unfinished: set[Run] = set()  # a crashed run may still be ending its children

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def key(self) -> str:
        return self.definition.key

    @property
    def state(self) -> State:
        return self.run.state if self.run else Stopped()

    @property
    def active(self) -> bool:
        return not isinstance(self.state, Stopped | Failed)

    @property
    def process(self) -> ServerProcess | None:
        return self.run.connection.link.process if self.run else None

    @property
    def era(self) -> Era:
        era: Era = self._settings.of_server(self.key).get("protocol", "auto")
        return era

    def choose_era(self, era: Era) -> None:
        self._settings.set_for_server(self.key, "protocol", era)
        self._tell()

    def stderr_tail(self) -> list[str]:
        return self.run.recorder.stderr_tail() if self.run else []

    async def start(self, era: Era | None = None) -> None:
        """Returns once it runs, has failed or was cancelled. A second start joins the first."""
        if isinstance(self.state, Stopping):
            await self.stop()
        definition = self.definition
        if not self.active and not (trust.is_trusted(definition) or await self._person.trusts(definition)):
            return
        if not (self.run and self.active):
            launch = resolve(definition)
            self.run = run = Run(definition, launch, era or self.era, self._traffic, self.tools, self._tell)
            self._unfinished.add(run)
            run.task.add_done_callback(lambda _: self._unfinished.discard(run))
            self._tell()
        await self.run.settled.wait()

    async def stop(self) -> None:
        """Also cancels a start. Returns when no process is left."""
        await asyncio.gather(*(run.stop() for run in self._unfinished))

    async def restart(self) -> None:
        await self.stop()
        await self.start()

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Call:
        self.last_calls[name] = call = Call("tools/call", {"name": name, "arguments": arguments})
        if self.run and isinstance(self.state, Running):
            self.run.perform(call)
        else:
            call.finish(Lost("The server is not running.", "\n".join(self.stderr_tail())))
        return call

    def _tell(self) -> None:
        self.changed.emit(self)
