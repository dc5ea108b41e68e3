"""One start of a server, up to the end of its last process."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace

from manager.base.errors import DeckError
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.client.calling import CallEnded
from manager.client.connection import Connection, ServerExited
from manager.client.diagnosis import Case, Diagnosis, diagnose
from manager.client.remote.sign_in.errors import SignInNeeded
from manager.client.replies import BrokenReply, RequestRefused, member, members
from manager.client.sdk import Era
from manager.config.model import ServerDefinition
from manager.workspace.call import Answered, Call, Cancelled, Lost, Progress, Refused
from manager.workspace.context import Context
from manager.workspace.hosting import host_for
from manager.workspace.offerings import Offerings
from manager.workspace.settings import PREFER_TASKS
from manager.workspace.sign_in import auth_for
from manager.workspace.states import Failed, NeedsSignIn, Running, Starting, State, Stopped, Stopping

# Running waits this long for the tools, so that both usually appear in one step.
TOOLS_GRACE_SECONDS = 0.5


class Run:
    def __init__(
        self,
        definition: ServerDefinition,
        launch: Launch,
        era: Era,
        context: Context,
        offerings: Offerings,
        on_change: Callable[[], None],
    ) -> None:
        self.definition = definition
        self.launch = launch
        self.state: State = Starting()
        self.began = time.monotonic()
        self.settled = asyncio.Event()  # no longer starting
        self.masker = Masker.for_launch(launch)
        self.recorder = context.traffic.recorder(definition.key, definition.name, self.masker)
        self.connection = Connection(
            launch,
            self.recorder,
            self.masker,
            offerings.notice,
            host_for(definition, context, self.masker),
            partial(auth_for, definition, context, self.recorder, self.masker),
        )
        self.connection.reconnecting.connect(self._show_reconnecting)
        self.connection.renewed.connect(self._catch_up)
        self._reconnecting = ""
        self._settings = context.settings
        self._traffic = context.traffic
        self._answered = False
        self._offerings = offerings
        self._on_change = on_change
        self._chores: list[asyncio.Task[None]] = []
        self._calls: set[Call] = set()
        self._heard: tuple[tuple[str, ...], float] = ((), self.began)  # its output, and since when
        for note in launch.notes:
            self.recorder.event("note", note)
        self.task = spawn(self._live(era))
        self.task.add_done_callback(lambda _: self._wind_up())

    async def stop(self) -> None:
        if isinstance(self.state, Starting | Running):
            self._end_work(Lost("The server was stopped before it answered."))
            self._enter(Stopping())
            self.task.cancel()
        await asyncio.wait([self.task])

    def suspicion(self) -> Diagnosis | None:
        """What seems wrong with a start that is still waiting."""
        if not isinstance(self.state, Starting) or self.connection.link.stopping or self._answered:
            return None
        from manager.client.diagnosis import waiting

        case, now = self._case(), time.monotonic()
        if case.output != self._heard[0]:
            self._heard = (case.output, now)
        return waiting.suspect(case, now - self.began, now - self._heard[1])

    def stalled(self) -> Diagnosis:
        """For a start that has run out of time."""
        from manager.client.diagnosis import waiting

        return waiting.time_out(self._case(), time.monotonic() - self.began)

    def _case(self) -> Case:
        process = self.connection.link.process
        stderr, stdout = tuple(self.recorder.stderr_tail()), tuple(self.recorder.stdout_noise())
        return Case(self.launch, self.masker, stderr, stdout, process.program if process else None)

    def perform(self, call: Call) -> None:
        self._calls.add(call)
        call.task = spawn(self._perform(call))
        call.task.add_done_callback(partial(self._forget, call))

    def _forget(self, call: Call, task: asyncio.Task[None]) -> None:
        self._calls.discard(call)
        call.finish(Cancelled() if task.cancelled() else Lost("MCP Deck met an error of its own."))

    async def _perform(self, call: Call) -> None:
        try:
            result = await self.connection.call(
                call.method,
                await self._params_of(call),
                lambda notice: call.report(Progress(notice.done, notice.total, notice.message or "")),
                lambda status: call.set_status(self.masker.mask(status)),
            )
        except RequestRefused as refusal:
            call.finish(Refused(refusal.code, refusal.message, refusal.error))
        except (CallEnded, BrokenReply) as end:
            call.finish(Lost(self.masker.mask(str(end)), server_is_well=True))
        except DeckError as error:
            call.finish(self._lost(error))
        else:
            call.finish(Answered(result, member(members(result), "isError", bool, False)))

    async def _params_of(self, call: Call) -> dict[str, Any]:
        """In the handshake era it is the client that asks for a task."""
        info, tools = self.connection.info, self._offerings.tools
        if call.method == "tools/call" and self.connection.mirrors_arguments and info.offers("tools"):
            await tools.settled.wait()
        if call.method != "tools/call" or info.stateless or not info.offers("tasks"):
            return call.params
        tool = call.tool
        if tool is None:  # the list may still be on its way
            await tools.settled.wait()
            tool = next((each for each in tools.items or () if each.name == call.params.get("name")), None)
        support = tool.get("execution", dict, {}).get("taskSupport") if tool else None
        preferred = self._settings.of_server(self.definition.key).get(PREFER_TASKS)
        as_task = support == "required" or (support == "optional" and preferred)
        return {**call.params, "task": {}} if as_task else call.params

    async def _send_log_level(self) -> None:
        with suppress(DeckError):  # the traffic shows a refusal
            await self.connection.send_log_level()

    async def _live(self, era: Era) -> None:
        """The SDK needs a connection to open and close in one task: this one."""
        try:
            async with self.connection.open(era):
                self._answered = True
                await self._begin_serving()
                error: DeckError = await self.connection.ended()
                self._fail(error, diagnose(error, self._case(), answered=True))  # not after the clean-up
        except DeckError as fault:
            self._fail(fault, await asyncio.to_thread(diagnose, fault, self._case(), answered=False))

    async def _begin_serving(self) -> None:
        self._chores = [spawn(self._send_log_level()), *self._offerings.begin(self.connection)]
        self._chores.append(
            self._offerings.memory.begin(
                self.connection.info, self.definition.key, self.masker, lambda: self._traffic.on_disk
            )
        )
        with suppress(TimeoutError):
            async with asyncio.timeout(TOOLS_GRACE_SECONDS):
                await self._offerings.tools.settled.wait()
        if not self.connection.link.stopping:
            self._enter(Running(self.connection.info, reconnecting=self._reconnecting))

    def _show_reconnecting(self, sentence: str) -> None:
        self._reconnecting = sentence
        if isinstance(self.state, Running):
            self._enter(replace(self.state, reconnecting=sentence))

    def _catch_up(self) -> None:
        """A server that has restarted may offer other things, and has forgotten what it was asked."""
        if self._chores and isinstance(self.state, Starting | Running):
            self._chores = [chore for chore in self._chores if not chore.done()]
            self._chores += [spawn(self._send_log_level()), *self._offerings.renew(self.connection)]
        if isinstance(self.state, Running):
            self._enter(replace(self.state, info=self.connection.info))

    def _fail(self, error: DeckError, diagnosis: Diagnosis) -> None:
        self._end_work(self._lost(error))
        if isinstance(error, SignInNeeded):
            self._enter(NeedsSignIn(self.masker.mask(str(error))))
            return
        if not isinstance(error, ServerExited):
            self.recorder.event("failed", diagnosis.cause, error=True)
        elif isinstance(self.state, Running) and error.status.code == 0:
            self._enter(Stopped(diagnosis.summary))
            return
        self._enter(Failed(diagnosis))

    def _lost(self, error: DeckError) -> Lost:
        return Lost(self.masker.mask(str(error)), "\n".join(self.recorder.stderr_tail()))

    def _end_work(self, outcome: Lost) -> None:
        for call in tuple(self._calls):
            call.finish(outcome)
        for chore in self._chores:
            chore.cancel()

    def _wind_up(self) -> None:
        if not self.connection.link.process:
            self.recorder.close()  # or else its exit did
        if not isinstance(self.state, Stopped | Failed | NeedsSignIn):
            self._end_work(Lost("The connection ended."))
            self._enter(Stopped())

    def _enter(self, state: State) -> None:
        self.state = state
        self.settled.set()
        self._on_change()
