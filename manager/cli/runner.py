"""Runs a command's work on a started server, and leaves nothing behind."""

import asyncio
import gc
import signal
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from manager.base.errors import DeckError, ServerError
from manager.cli.connected import ERAS, Target
from manager.cli.output import warn
from manager.cli.script import Script
from manager.client.diagnosis import Diagnosis
from manager.workspace.context import Context
from manager.workspace.server import Server
from manager.workspace.states import Failed
from manager.workspace.workspace import Workspace

START_SECONDS = 120
SUSPECT_EVERY_SECONDS = 0.25

Work = Callable[[Server], Awaitable[int]]
OnFailure = Callable[[Server, Diagnosis], int]


def run_on_server(target: Target, work: Work, on_failure: OnFailure | None) -> int:
    gc.set_threshold(100_000)  # importing the SDK would otherwise spend a tenth of its time collecting
    try:
        return asyncio.run(_run(target, work, on_failure))
    finally:
        gc.freeze()  # and as long again on the way out


async def _run(target: Target, work: Work, on_failure: OnFailure | None) -> int:
    workspace = Workspace(Context(Path.cwd(), Script(target), target.inputs), target.config_files)
    job = asyncio.ensure_future(_start_and_work(workspace, target, work, on_failure))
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
    workspace: Workspace, target: Target, work: Work, on_failure: OnFailure | None
) -> int:
    await workspace.load()
    workspace.catalog.require_readable()
    server = workspace.find(target.server_name)
    seconds = target.timeout or START_SECONDS
    deadline = asyncio.get_running_loop().time() + seconds
    diagnosis = await _start(server, target, seconds, patient=on_failure is None)
    if diagnosis and on_failure:
        return on_failure(server, diagnosis)
    if diagnosis:
        late = f" did not start within {seconds:g} s" if server.active else ""
        raise ServerError(f"{server.name}{late}: {diagnosis}")
    for note in server.run.launch.notes if server.run else ():
        warn(note)
    try:
        async with asyncio.timeout_at(deadline if target.timeout else None):
            return await work(server)
    except TimeoutError:
        lines = [f"{server.name} did not answer within {seconds:g} s.", *server.stderr_tail()]
        raise ServerError("\n  ".join(lines)) from None
    except ServerError:
        if isinstance(server.state, Failed):
            raise ServerError(f"{server.name}: {server.state.diagnosis}") from None
        raise
    except DeckError as error:
        error.args = (server.masker.mask(str(error)),)
        raise


async def _start(server: Server, target: Target, seconds: float, *, patient: bool) -> Diagnosis | None:
    """None once it runs. Unless `patient`, gives up as soon as it is plain that it never will."""
    starting = asyncio.ensure_future(server.start(ERAS[target.protocol] if target.protocol else None))
    deadline = time.monotonic() + seconds
    try:
        while not starting.done() and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([starting], timeout=left if patient else min(left, SUSPECT_EVERY_SECONDS))
            suspicion = server.run.suspicion() if server.run and not starting.done() else None
            if suspicion and suspicion.certain and not patient:
                return suspicion
        if starting.done():
            starting.result()
            return server.state.diagnosis if isinstance(server.state, Failed) else None
        if server.run:
            return server.run.stalled()
        raise ServerError(
            f"{server.name} did not start within {seconds:g} s: its variables could not be read."
        )
    finally:
        starting.cancel()
