"""Runs a command's work on a started server, and leaves nothing behind."""

import asyncio
import gc
import shlex
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from manager.base import keychain
from manager.base.errors import DeckError, ServerError
from manager.cli.connected import ERAS, Options, Target
from manager.cli.output import warn
from manager.cli.script import NOT_KEPT, Script, wants_login
from manager.client.diagnosis import Diagnosis
from manager.client.remote.sign_in.errors import SignInNeeded
from manager.config.addresses import COMMAND_LINE
from manager.workspace.context import Context
from manager.workspace.presets import may_sign_in
from manager.workspace.server import Server
from manager.workspace.states import Failed, NeedsSignIn
from manager.workspace.workspace import Workspace

START_SECONDS = 120
SUSPECT_EVERY_SECONDS = 0.25

Work = Callable[[Server], Awaitable[int]]
Job = Callable[[Workspace], Awaitable[int]]
OnFailure = Callable[[Server, Diagnosis], int]


def run_on_server(target: Target, work: Work, on_failure: OnFailure | None) -> int:
    return run_in_workspace(target, lambda workspace: _start_and_work(workspace, target, work, on_failure))


def run_in_workspace(options: Options, work: Job) -> int:
    """Whatever servers the work starts are stopped when it ends, fails or is interrupted."""
    gc.set_threshold(100_000)  # importing the SDK would otherwise spend a tenth of its time collecting
    try:
        return asyncio.run(_run(options, work))
    finally:
        gc.freeze()  # and as long again on the way out


async def _run(options: Options, work: Job) -> int:
    workspace = Workspace(Context(Path.cwd(), Script(options), options.inputs), options.config_files)

    async def load_and_work() -> int:
        await workspace.load()
        workspace.catalog.require_readable()
        return await work(workspace)

    job = asyncio.ensure_future(load_and_work())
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
        keychain.stop_waiting()
        for fault in filter(None, (workspace.traffic.fault, workspace.history.fault)):
            warn(fault)


async def _start_and_work(
    workspace: Workspace, target: Target, work: Work, on_failure: OnFailure | None
) -> int:
    server = target.server_in(workspace)
    deadline = deadline_of(target)
    if on_failure is None:
        await start(server, target)
    elif diagnosis := await _start(server, target, patient=False):
        return on_failure(server, diagnosis)
    async with bounded(server, target, deadline):
        return await work(server)


def deadline_of(options: Options) -> float | None:
    return asyncio.get_running_loop().time() + options.timeout if options.timeout else None


async def start(server: Server, options: Options) -> None:
    if diagnosis := await _start(server, options, patient=True):
        late = f" did not start within {options.timeout or START_SECONDS:g} s" if server.active else ""
        raise ServerError(f"{server.name}{late}: {diagnosis}")


async def sign_in(server: Server, options: Options) -> None:
    """Also starts the server. The wait for the browser has a limit of its own."""
    signing = asyncio.ensure_future(server.sign_in(ERAS[options.protocol] if options.protocol else None))
    try:
        async with asyncio.timeout(options.timeout):
            while not signing.done() and not server.run:
                await asyncio.wait([signing], timeout=SUSPECT_EVERY_SECONDS)
        await asyncio.wait_for(signing, options.timeout or START_SECONDS)
    except TimeoutError:
        raise ServerError(f"The sign-in to {server.name} did not end in time.") from None
    finally:
        signing.cancel()


def require_running(server: Server) -> None:
    """Raises why it is not, if that is known."""
    if isinstance(server.state, Failed):
        raise ServerError(f"{server.name}: {server.state.diagnosis}") from None
    if isinstance(server.state, NeedsSignIn):
        name = server.definition.command_line if server.definition.source == COMMAND_LINE else server.name
        how = f"Sign in with `mcp-deck login {shlex.quote(name)}`."
        lines = [f"{server.name} needs a sign-in. {server.state.reason}", how]
        raise SignInNeeded("\n".join(lines if keychain.is_persistent() else [*lines, NOT_KEPT])) from None


@asynccontextmanager
async def bounded(server: Server, options: Options, deadline: float | None) -> AsyncIterator[None]:
    """Ends work on a server at the deadline, and gives its errors their cause and their masks."""
    try:
        async with asyncio.timeout_at(deadline):
            yield
    except TimeoutError:
        lines = [f"{server.name} did not answer within {options.timeout:g} s.", *server.stderr_tail()]
        raise ServerError("\n  ".join(lines)) from None
    except ServerError:
        require_running(server)
        raise
    except DeckError as error:
        error.args = (server.masker.mask(str(error)),)
        raise


async def _start(server: Server, options: Options, *, patient: bool) -> Diagnosis | None:
    """None once it runs. Unless `patient`, gives up as soon as it is plain that it never will."""
    if wants_login() and may_sign_in(server.definition) and not server.run:
        await sign_in(server, options)
    starting = asyncio.ensure_future(server.start(ERAS[options.protocol] if options.protocol else None))
    seconds = options.timeout or START_SECONDS
    deadline = time.monotonic() + seconds
    try:
        while not starting.done() and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([starting], timeout=left if patient else min(left, SUSPECT_EVERY_SECONDS))
            suspicion = server.run.suspicion() if server.run and not starting.done() else None
            if suspicion and suspicion.certain and not patient:
                return suspicion
        if starting.done():
            starting.result()
            if isinstance(server.state, Failed):
                return server.state.diagnosis
            require_running(server)
            for note in (*server.run.launch.notes, *server.run.connection.link.notes) if server.run else ():
                warn(note)
            return None
        if server.run:
            return server.run.stalled()
        raise ServerError(
            f"{server.name} did not start within {seconds:g} s: its variables could not be read."
        )
    finally:
        starting.cancel()
