"""A server's process, with everything that passes through its pipes recorded."""

import asyncio
import time

from manager.base.errors import ServerError
from manager.base.launch import Launch
from manager.base.tasks import spawn
from manager.client.router import Router
from manager.process.exit import Exit
from manager.process.server_process import ServerProcess
from manager.traffic.recorder import Recorder

CATCH_UP_SECONDS = 0.005


class StdioLink:
    def __init__(self, recorder: Recorder, router: Router) -> None:
        self._recorder = recorder
        self._router = router
        self._began = time.monotonic()
        self._held = False
        self.process: ServerProcess | None = None
        self.lifetime = 0.0  # seconds, once it has exited
        self.refusal: ServerError | None = None  # why we cut the server off, if we did
        self.stopping = False

    async def open(self, launch: Launch) -> asyncio.Task[Exit]:
        """Returns the task that ends with the process."""
        self.process = await ServerProcess.spawn(launch, self._read, self._read_stderr)
        self._recorder.event("started", f"pid {self.process.pid}")
        return spawn(self._watch(self.process))

    def write(self, line: bytes) -> None:
        if self.process and not self.stopping:
            self.process.write(line)
            self._recorder.to_server(line)

    async def close(self) -> None:
        self.stopping = True
        if self.process:
            await self.process.stop()

    def _read(self, chunk: bytes) -> None:
        if self.refusal:
            return
        try:
            self._router.route(self._recorder.from_server(chunk))
        except ServerError as error:
            self.refusal = error
            self._router.close()
            spawn(self.close())
        self._keep_pace()

    def _read_stderr(self, chunk: bytes) -> None:
        self._recorder.stderr(chunk)
        self._keep_pace()

    def _keep_pace(self) -> None:
        """A flood that outruns the disk is slowed down, so that none of it is dropped."""
        if self.process and not self._held and self._recorder.is_behind:
            self._held = True
            spawn(self._hold(self.process))

    async def _hold(self, process: ServerProcess) -> None:
        process.hold_output(True)
        while self._recorder.is_behind:
            await asyncio.sleep(CATCH_UP_SECONDS)
        self._held = False
        process.hold_output(False)

    async def _watch(self, process: ServerProcess) -> Exit:
        status = await process.wait()
        self.lifetime = time.monotonic() - self._began
        self._recorder.close()
        if self.stopping:
            self._recorder.event("stopped", str(status))
        else:
            self._recorder.event("exited", str(status), error=status.code != 0)
        self.stopping = True
        self._router.close()
        return status
