"""Runs a command's work on a started server, and leaves nothing behind."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path

from manager.base.errors import ServerError
from manager.cli.connected import ERAS, Target
from manager.cli.output import warn
from manager.config.model import ServerDefinition
from manager.config.trust import UntrustedError
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running
from manager.workspace.workspace import Workspace

START_SECONDS = 120


class Script:
    """Answers for the person, from the command's options."""

    def __init__(self, target: Target) -> None:
        self._target = target

    async def trusts(self, definition: ServerDefinition) -> bool:
        if not self._target.trust:
            raise UntrustedError(definition)
        return True


def run_on_server(target: Target, work: Callable[[Server], Awaitable[int]]) -> int:
    gc.set_threshold(100_000)  # importing the SDK would otherwise spend a tenth of its time collecting
    try:
        return asyncio.run(_run(target, work))
    finally:
        gc.freeze()  # and as long again on the way out


async def _run(target: Target, work: Callable[[Server], Awaitable[int]]) -> int:
    workspace = Workspace(Path.cwd(), target.config_files, Script(target))
    job = asyncio.ensure_future(_start_and_work(workspace, target, work))
    loop = asyncio.get_running_loop()
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        loop.call_soon_threadsafe(job.cancel)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    try:
        await asyncio.wait([job])
        return 128 + received[0] if job.cancelled() else job.result()
    finally:
        await workspace.close()
        if workspace.traffic.fault:
            warn(workspace.traffic.fault)


async def _start_and_work(
    workspace: Workspace, target: Target, work: Callable[[Server], Awaitable[int]]
) -> int:
    await workspace.load()
    workspace.catalog.require_readable()
    server = workspace.find(target.server_name)
    seconds = target.timeout or START_SECONDS
    try:
        async with asyncio.timeout(seconds) as limit:
            await server.start(ERAS[target.protocol] if target.protocol else None)
            _require_running(server)
            if target.timeout is None:
                limit.reschedule(None)
            try:
                return await work(server)
            except ServerError:
                _require_running(server)
                raise
    except TimeoutError:
        what = "answer" if isinstance(server.state, Running) else "start"
        lines = [f"{server.name} did not {what} within {seconds:g} s.", *server.stderr_tail()]
        raise ServerError("\n  ".join(lines)) from None


def _require_running(server: Server) -> None:
    if isinstance(server.state, Failed):
        raise ServerError(f"{server.name}: {server.state.diagnosis}")
