"""A running server: its pipes, its exit, and stopping it with everything that it started."""

import asyncio
import errno
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from manager.base import tasks
from manager.base.launch import Launch
from manager.process.errors import NotExecutable, SpawnError
from manager.process.exit import Exit
from manager.process.lookup import Command, resolve
from manager.process.threads import in_own_thread
from manager.process.tree import GRACE_SECONDS

if sys.platform == "win32":
    from manager.process.windows import Child
else:
    from manager.process.posix import Child

Receiver = Callable[[bytes], None]

_UNCOUNTED_DRAIN_SECONDS = 0.25


class ServerProcess:
    def __init__(self, command: Command, child: Child, on_stdout: Receiver, on_stderr: Receiver) -> None:
        self.pid: int = child.popen.pid
        self.program: Path = command.program
        self.on_login_path: bool = command.on_login_path
        self.cwd: Path = command.cwd
        self._child = child
        self._outputs = (
            _Output(child, child.popen.stdout, on_stdout),
            _Output(child, child.popen.stderr, on_stderr),
        )
        self._stdin: asyncio.WriteTransport
        self._input = _Pipe()
        self._exit: asyncio.Future[Exit] = asyncio.get_running_loop().create_future()
        self._stopping: asyncio.Task[Exit] | None = None

    @classmethod
    async def spawn(cls, launch: Launch, on_stdout: Receiver, on_stderr: Receiver) -> "ServerProcess":
        """The callbacks get raw chunks on the loop's thread, possibly before this returns."""
        command = await in_own_thread(lambda: resolve(launch))
        starting = asyncio.ensure_future(cls._start(command, on_stdout, on_stderr))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            await asyncio.shield(tasks.spawn(cls._abandon(starting)))
            raise

    @property
    def has_exited(self) -> bool:
        return self._child.popen.returncode is not None

    def write(self, data: bytes) -> None:
        if not self._stopping and not self._stdin.is_closing():
            self._stdin.write(data)

    def hold_output(self, held: bool) -> None:
        """While it is held, the server waits in its own write."""
        for output in self._outputs:
            output.hold(held)

    async def wait(self) -> Exit:
        """Returns once the server itself has exited and all that it wrote was delivered."""
        return await asyncio.shield(self._exit)

    async def closed_pipe(self) -> str:
        """Waits until stdin or stdout is closed, as both are at an exit too, and names it."""
        pipes = {"stdout": self._outputs[0], "stdin": self._input}
        await asyncio.wait([pipe.closed for pipe in pipes.values()], return_when=asyncio.FIRST_COMPLETED)
        return next(name for name, pipe in pipes.items() if pipe.closed.done())

    async def stop(self) -> Exit:
        """Returns once the whole tree is gone. The stop goes on if the caller is cancelled."""
        return await asyncio.shield(self._begin_stop(GRACE_SECONDS))

    def memory(self) -> int:
        """Resident bytes of the whole tree. Blocks."""
        return self._child.memory()

    @classmethod
    async def _start(cls, command: Command, on_stdout: Receiver, on_stderr: Receiver) -> "ServerProcess":
        try:
            child = await in_own_thread(lambda: Child(command))
        except OSError as error:
            raise _explain(error, command) from error
        process = cls(command, child, on_stdout, on_stderr)
        loop = asyncio.get_running_loop()
        process._stdin, _ = await loop.connect_write_pipe(lambda: process._input, child.popen.stdin)
        for output in process._outputs:
            await output.connect()
        tasks.spawn(process._await_exit())
        return process

    @staticmethod
    async def _abandon(starting: "asyncio.Future[ServerProcess]") -> None:
        with suppress(SpawnError):
            await (await starting)._begin_stop(grace=0)

    async def _await_exit(self) -> None:
        returncode = await in_own_thread(self._child.popen.wait)
        self._begin_stop(GRACE_SECONDS)  # now, while what it left behind can still be traced
        await self._finish(Exit.from_returncode(returncode))

    async def _finish(self, outcome: Exit) -> None:
        for output in self._outputs:
            await output.drain()
        if not self._exit.done():
            self._exit.set_result(outcome)

    def _begin_stop(self, grace: float) -> asyncio.Task[Exit]:
        if not self._stopping:
            self._stopping = tasks.spawn(self._stop(grace))
        return self._stopping

    async def _stop(self, grace: float) -> Exit:
        await in_own_thread(self._child.begin_ending)
        self._stdin.close()  # after what is still buffered
        await in_own_thread(lambda: self._child.end(grace))
        await asyncio.wait([self._exit], timeout=GRACE_SECONDS)
        returncode = self._child.popen.returncode
        await self._finish(Exit() if returncode is None else Exit.from_returncode(returncode))
        if self._stdin.get_write_buffer_size():
            self._stdin.abort()
        for output in self._outputs:
            await output.close()
        return self._exit.result()


class _Pipe(asyncio.Protocol):
    def __init__(self) -> None:
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)


class _Output(_Pipe):
    """The loop reads one chunk a turn and nothing is queued, so a flood waits in the server's own write."""

    def __init__(self, child: Child, pipe: Any, receiver: Receiver) -> None:
        super().__init__()
        self._child = child
        self._pipe = pipe
        self._receiver = receiver
        self._transport: asyncio.ReadTransport
        self._delivered = 0
        self._progress = asyncio.Event()

    async def connect(self) -> None:
        self._transport, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: self, self._pipe)

    def hold(self, held: bool) -> None:
        if held:
            self._transport.pause_reading()
        else:
            self._transport.resume_reading()

    def data_received(self, data: bytes) -> None:
        self._delivered += len(data)
        self._progress.set()
        self._child.nudge()
        self._receiver(bytes(data))  # Windows hands over a bytearray

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._progress.set()

    async def drain(self) -> None:
        """Waits for what is in the pipe now. Its end may never come: a grandchild can hold it open."""
        if self.closed.done():
            return
        if (unread := self._child.unread(self._pipe)) is None:
            await asyncio.wait([self.closed], timeout=_UNCOUNTED_DRAIN_SECONDS)
            return
        goal = self._delivered + unread
        while self._delivered < goal and not self.closed.done():
            self._progress.clear()
            await self._progress.wait()

    async def close(self) -> None:
        self._transport.close()
        await asyncio.wait([self.closed])


def _explain(error: OSError, command: Command) -> SpawnError:
    if error.errno == errno.ENOEXEC:
        return NotExecutable(command.program, "it is neither a program for this system nor a script with #!")
    if error.errno == errno.ENOENT and error.filename == command.program:
        return NotExecutable(command.program, _missing_interpreter(command.program))
    return SpawnError(f"Cannot start {command.program} in {command.cwd}: {error.strerror}.")


def _missing_interpreter(program: Path) -> str:
    line = b""
    with suppress(OSError), program.open("rb") as file:
        line = file.readline(512)
    if not line.startswith(b"#!"):
        return "the loader that it was built for is missing"
    if line.endswith(b"\r\n"):
        return "its #! line has a Windows line ending"
    return f"its interpreter {line[2:].strip().decode(errors='replace')} was not found"
