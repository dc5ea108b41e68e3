"""Starts a server again after it crashes, waiting longer each time, if the person chose that."""

import asyncio
import time
from typing import TYPE_CHECKING

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.workspace.states import Failed, Running, Starting, State, Stopped

if TYPE_CHECKING:
    from manager.workspace.server import Server

RESTART_ON_CRASH = "restart_on_crash"
WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
STEADY_SECONDS = 60  # a run this long begins the waits afresh


class CrashRestart:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._state: State = Stopped()
        self._attempts = 0
        self._waiting: asyncio.Task[None] | None = None

    @property
    def pending(self) -> bool:
        return self._waiting is not None

    def call_off(self) -> None:
        self._attempts = 0
        if self._waiting:
            self._waiting.cancel()
            self._waiting = None

    def follow(self) -> None:
        """A first start that fails is no crash: trying it again would only hide the cause."""
        server = self._server
        before, self._state = self._state, server.state
        if not (server.context.live and server.setting(RESTART_ON_CRASH)):
            self.call_off()
        elif isinstance(self._state, Failed) and not server.removed:
            if isinstance(before, Running) and time.monotonic() - before.since >= STEADY_SECONDS:
                self._attempts = 0
            if isinstance(before, Running) or (isinstance(before, Starting) and self._attempts):
                self._try_again()

    def _try_again(self) -> None:
        most = len(WAITS_SECONDS)
        if self._attempts == most:
            self._give_up(f"it failed again after each of {most} restarts")
            return
        wait = WAITS_SECONDS[self._attempts]
        self._attempts += 1
        self._waiting = spawn(self._start_after(wait))
        self._say("restarting", f"crashed. Restart {self._attempts} of {most} comes in {wait:g} s.")

    async def _start_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._waiting = None
        try:
            await self._server.start_unattended()
        except DeckError as error:
            self._give_up(str(error).rstrip("."))

    def _give_up(self, reason: str) -> None:
        self.call_off()
        self._say("note", f"is not restarted: {reason}.")

    def _say(self, event: str, words: str) -> None:
        server = self._server
        sentence = server.masker.mask(f"{one_line(server.name, 60)} {words}")
        if server.run:
            server.run.recorder.event(event, sentence)
        server.context.noticed.emit(server, sentence)
