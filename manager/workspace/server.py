"""One configured server, through all its runs."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from manager.base.errors import DeckError, ServerError
from manager.base.events import Event
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.client.remote.sign_in.errors import SignInCalledOff
from manager.client.remote.sign_in.preset import Preset, SignInLaunch
from manager.client.sdk import Era
from manager.config.model import ServerDefinition
from manager.workspace import sign_in, source_watch
from manager.workspace.call import Call, Lost
from manager.workspace.context import Context
from manager.workspace.crash_restart import CrashRestart
from manager.workspace.offerings import Offerings
from manager.workspace.states import (
    Failed,
    NeedsSignIn,
    Running,
    SigningIn,
    Starting,
    State,
    Stopped,
    Stopping,
)
from manager.workspace.tools import Tool
from manager.workspace.unattended import without_person

if TYPE_CHECKING:
    from manager.client.connection import Connection
    from manager.process.server_process import ServerProcess
    from manager.workspace.run import Run

MARKS_SECONDS = 5


class Server:
    def __init__(self, definition: ServerDefinition, context: Context) -> None:
        self.definition = definition
        self.removed = False  # its entry is gone; it stays listed while it runs
        self.run: Run | None = None  # the current one, or else the last
        self.changed: Event[[Server]] = Event()
        self.offerings = Offerings(eager=context.live)
        self.tools = self.offerings.tools
        for listing in self.offerings.listings:
            listing.changed.connect(self._tell)
        self.confirmed: set[str] = set()  # destructive tools that the person has agreed to run
        self.last_calls: dict[str, Call] = {}  # by tool
        self.context = context
        self.preset = Preset()  # for signing in; it outranks the entry and the settings, and is not stored
        self.crash_restart = CrashRestart(self)
        self._signing_in: SigningIn | None = None
        self._unfinished: set[Run] = set()  # a crashed run may still be ending its children
        self._clearing: asyncio.Task[None] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._wanted = False  # started by the person, and not stopped by them since

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def key(self) -> str:
        return self.definition.key

    @property
    def state(self) -> State:
        return self._signing_in or (self.run.state if self.run else Stopped())

    @property
    def active(self) -> bool:
        return not isinstance(self.state, Stopped | Failed | NeedsSignIn)

    @property
    def stoppable(self) -> bool:
        return isinstance(self.state, Starting | Running) or self.crash_restart.pending

    @property
    def outdated(self) -> bool:
        """It runs by an entry that has changed since."""
        return bool(self.run and self.active and not self.run.definition.same_launch(self.definition))

    @property
    def process(self) -> "ServerProcess | None":
        return self.run.connection.link.process if self.run else None

    @property
    def masker(self) -> Masker:
        return self.run.masker if self.run else Masker()

    @property
    def era(self) -> Era:
        era: Era = self.setting("protocol", "auto")
        return era

    @property
    def restarts_on_change(self) -> bool:
        return bool(self.setting("watch", bool(self.definition.watch)))

    def setting(self, name: str, default: Any = None) -> Any:
        return self.context.settings.of_server(self.key).get(name, default)

    def choose(self, name: str, value: object) -> None:
        self.context.settings.set_for_server(self.key, name, value)
        self._tell()

    def choose_era(self, era: Era) -> None:
        self.choose("protocol", era)

    def restart_on_change(self, wanted: bool) -> None:
        if wanted and self.run:
            source_watch.watched_globs(self.run.definition, self.run.launch)  # raises if there are none
        self.choose("watch", wanted)
        self._watch_sources()

    def stderr_tail(self) -> list[str]:
        return self.run.recorder.stderr_tail() if self.run else []

    async def start(self, era: Era | None = None) -> None:
        """Returns once it runs, has failed or was called off. A second start joins the first."""
        if isinstance(self.state, Stopping):
            await self._end_runs()
        if self._signing_in or not self.active:
            await self._begin(era, signing_in=False)
        if self.run:
            await self.run.settled.wait()

    async def start_unattended(self) -> None:
        """Returns once it is spawned. Where a start would ask the person, it raises DeckError instead."""
        if not self.active and (not self._clearing or self._clearing.done()):
            await self._begin(None, signing_in=False, attended=False)

    async def sign_in(self, era: Era | None = None) -> None:
        """Signs in afresh, then starts. It returns as `start` does, or raises `SignInFailed`."""
        await self._begin(era, signing_in=True)
        if self.run:
            await self.run.settled.wait()

    async def sign_out(self) -> str:
        """Stops it and forgets its tokens. Says what became of them."""
        from manager.workspace.clearance import clear_for_start

        await self.stop()
        launch = await clear_for_start(self.definition, self.context, self.preset, allowed=True)
        if launch is None:
            return f"{self.name} was left signed in."
        return await sign_in.sign_out(self.definition, self.context, self._for_sign_in(launch))

    def retire(self) -> None:
        """Calls off whatever would start it: an open question, a watch on its files, a crash."""
        self.crash_restart.call_off()
        self._wanted = False
        self._watch_sources()
        if self._clearing:
            self._clearing.cancel()

    async def stop(self) -> None:
        """Also cancels a start. Returns when no process is left."""
        self.retire()
        if self._signing_in and self._clearing:
            await asyncio.wait([self._clearing])
        await self._end_runs()

    async def restart(self) -> None:
        wanted = self._wanted
        await self._end_runs()
        if self._wanted or not wanted:  # unless the person pressed Stop meanwhile
            await self.start()

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools.items or () if tool.name == name), None)

    def marked_secret(self, tool_name: str) -> frozenset[str]:
        return tool.marked_secret if (tool := self.tool(tool_name)) else frozenset()

    def learn_marked(self, call: Call) -> None:
        if call.method == "tools/call" and (marked := self.marked_secret(call.params.get("name", ""))):
            self.masker.learn(call.params.get("arguments"), marked)

    async def await_marks(self) -> None:
        """Waits for the tool list, which marks secrets. One that fails or never comes stops no call."""
        with suppress(TimeoutError, DeckError):
            await asyncio.wait_for(self.tools.get(), MARKS_SECONDS)

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Call:
        self.last_calls[name] = call = Call(
            "tools/call", {"name": name, "arguments": arguments}, self.tool(name)
        )
        self.context.called.emit(self, self.perform(call))
        return call

    def perform(self, call: Call) -> Call:
        """Any request, with progress, Cancel and the server's questions. It does not enter the history."""
        if self.run and isinstance(self.state, Running):
            self.learn_marked(call)
            self.run.perform(call)
        else:
            call.finish(Lost("The server is not running.", "\n".join(self.stderr_tail())))
        return call

    @property
    def connection(self) -> "Connection":
        if not (self.run and isinstance(self.state, Running)):
            raise ServerError(f"{self.name} is not running.")
        return self.run.connection

    async def _begin(self, era: Era | None, *, signing_in: bool, attended: bool = True) -> None:
        if attended:
            self.crash_restart.call_off()
        if not self._clearing or self._clearing.done():
            self._clearing = asyncio.ensure_future(self._clear_and_run(era or self.era, signing_in, attended))
        clearing = self._clearing
        await asyncio.wait([clearing])
        if not clearing.cancelled():
            clearing.result()

    def _for_sign_in(self, launch: Launch) -> SignInLaunch:
        if isinstance(launch, SignInLaunch):
            return launch
        if launch.transport == "stdio":
            raise DeckError(f"{self.name} runs on this machine. Only remote servers have a sign-in.")
        raise DeckError(
            f"{self.name} has no sign-in: its entry sends its own credentials, or turns OAuth off."
        )

    async def _sign_in(self, launch: SignInLaunch) -> bool:
        await self._end_runs()
        self._signing_in = SigningIn()
        self._tell()
        try:
            await sign_in.sign_in(self.definition, self.context, launch)
        except SignInCalledOff:
            return False
        finally:
            self._signing_in = None
            self._tell()
        return True

    async def _clear_and_run(self, era: Era, signing_in: bool, attended: bool) -> None:
        from manager.workspace.clearance import clear_for_start

        definition, context = self.definition, self.context
        allowed = bool(self._wanted and self.run and self.run.definition.disabled == definition.disabled)
        asked = context if attended else without_person(context)
        launch = await clear_for_start(definition, asked, self.preset, allowed=allowed)
        if launch is None or (signing_in and not await self._sign_in(self._for_sign_in(launch))):
            return
        from manager.workspace.run import Run  # late: the window paints without it

        self.run = run = Run(definition, launch, era, context, self.offerings, self._tell)
        self._unfinished.add(run)
        run.task.add_done_callback(lambda _: self._unfinished.discard(run))
        self._wanted = True
        self._watch_sources()
        self._tell()

    async def _end_runs(self) -> None:
        await asyncio.gather(*(run.stop() for run in self._unfinished))

    def _watch_sources(self) -> None:
        """It goes on after a failed start, so that saving the fix starts the server."""
        if self._watching:
            self._watching.cancel()
            self._watching = None
        if self._wanted and self.run and self.restarts_on_change and self.context.live:
            self._watching = spawn(self._restart_on_changes(self.run))

    async def _restart_on_changes(self, run: "Run") -> None:
        async for path in source_watch.changes(source_watch.watched_globs(run.definition, run.launch)):
            run.recorder.event("restarting", f"{path.name} changed")
            spawn(self.restart())

    def _tell(self) -> None:
        self.crash_restart.follow()
        self.changed.emit(self)
