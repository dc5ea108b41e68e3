"""A server's process, with everything that passes through its pipes recorded."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from manager.base.errors import ServerError
from manager.base.launch import Launch
from manager.base.tasks import spawn
from manager.client.link import Link, caught_up
from manager.client.router import Exchange, Router
from manager.process.exit import Exit
from manager.process.server_process import ServerProcess
from manager.schema.values import encode
from manager.traffic.recorder import Recorder

EXIT_SECONDS = 2  # for a server that has closed a pipe to exit by itself


class ServerExited(ServerError):
    def __init__(self, status: Exit, lifetime: float, *, asked: bool) -> None:
        ended = "exited with" if status.signal is None else "was ended by"
        super().__init__("The server was stopped." if asked else f"The server {ended} {status}.")
        self.status = status
        self.lifetime = lifetime


class StdioLink(Link):
    _exit: asyncio.Task[ServerError]

    def __init__(self, launch: Launch, recorder: Recorder, router: Router) -> None:
        self._launch = launch
        self._recorder = recorder
        self._router = router
        self._began = time.monotonic()
        self._held = False
        self._early: list[Callable[[], None]] = []  # output that came before the start was recorded
        self._refusal: ServerError | None = None  # why we cut the server off, if we did

    async def open(self) -> None:
        self.process = await ServerProcess.spawn(self._launch, self._read, self._read_stderr)
        self._recorder.event("started", f"pid {self.process.pid}")
        for read in self._early:
            read()
        self._early.clear()
        self._exit = spawn(self._watch(self.process))
        watching_pipes = spawn(self._watch_pipes(self.process))
        self._exit.add_done_callback(lambda _: watching_pipes.cancel())

    def write(self, line: bytes) -> None:
        self._router.note_aside()
        self._write(line)

    def send(self, message: dict[str, Any], exchange: Exchange | None = None) -> None:
        (self._write if exchange else self.write)(encode(message) + b"\n")

    async def ended(self) -> ServerError:
        return await asyncio.shield(self._exit)

    async def close(self) -> None:
        self.stopping = True
        if self.process:
            await self.process.stop()
            await self.ended()

    def _write(self, line: bytes) -> None:
        if self.process and not self.stopping:
            self.process.write(line)
            self._recorder.to_server(line)

    def _read(self, chunk: bytes) -> None:
        if not self.process:
            self._early.append(partial(self._read, chunk))
        if self._refusal or not self.process:
            return
        try:
            self._router.route(self._recorder.from_server(chunk), in_order=True)
        except ServerError as error:
            self._cut_off(error)
        self._keep_pace()

    def _cut_off(self, why: ServerError) -> None:
        self._refusal = why
        self._router.close()
        spawn(self.close())

    def _read_stderr(self, chunk: bytes) -> None:
        if not self.process:
            self._early.append(partial(self._read_stderr, chunk))
            return
        self._recorder.stderr(chunk)
        self._keep_pace()

    def _keep_pace(self) -> None:
        if self.process and not self._held and self._recorder.is_behind:
            self._held = True
            spawn(self._hold(self.process))

    async def _hold(self, process: ServerProcess) -> None:
        process.hold_output(True)
        await caught_up(self._recorder)
        self._held = False
        process.hold_output(False)

    async def _watch_pipes(self, process: ServerProcess) -> None:
        pipe = await process.closed_pipe()
        await asyncio.sleep(EXIT_SECONDS)
        if not self.stopping and not process.has_exited:
            self._cut_off(ServerError(f"The server closed its {pipe} but kept running, so it was stopped."))

    async def _watch(self, process: ServerProcess) -> ServerError:
        status = await process.wait()
        exited = ServerExited(status, time.monotonic() - self._began, asked=self.stopping)
        self._recorder.close()
        if self.stopping:
            self._recorder.event("stopped", str(status))
        else:
            self._recorder.event("exited", str(status), error=status.code != 0)
        self.stopping = True
        self._router.close()
        return self._refusal or exited
