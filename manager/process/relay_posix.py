"""The server behind a tap on Linux and macOS. It stays in the tap's process group and session."""

# ruff: noqa: E402
import sys

assert sys.platform != "win32"  # mypy reads no further when it checks for Windows

import errno
import fcntl
import os
import resource
import select
import signal
import subprocess
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress

from manager.process.own_python import IS_FROZEN

CHUNK_BYTES = 256 * 1024
_PR_SET_PDEATHSIG = 1
_ENDING = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
_PASSED_ON = _ENDING | {signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGABRT, signal.SIGWINCH}


class Server:
    def __init__(self, command: list[str]) -> None:
        self.was_signalled = False
        inherited = _inherited_descriptors()
        # Held until `wait`, and for good in the threads and the recorder that are started meanwhile.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _PASSED_ON)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # while it is ignored, exit statuses are thrown away
        die_with_tap = _death_pact()

        def prepare() -> None:
            die_with_tap()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

        (stdin, self.stdin), (self.stdout, stdout), (self.stderr, stderr) = os.pipe(), os.pipe(), os.pipe()
        try:
            self._popen = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=_given_environment(),
                close_fds=False,
                preexec_fn=prepare,
            )
        except OSError as error:
            raise _explained(command[0], error) from error
        self.pid = self._popen.pid
        for descriptor in (stdin, stdout, stderr, *inherited):
            os.close(descriptor)
        self._exited, self._announce_exit = os.pipe()

    def chunks(self, source: int, target: int) -> Iterator[bytes]:
        """Until the source ends, nobody reads the target, or all that the exited server wrote is out."""
        events = select.poll()
        events.register(source, select.POLLIN)
        events.register(target, 0)  # errors and hang-ups are always reported
        if source != 0:
            events.register(self._exited, select.POLLIN)
        while True:
            ready = dict(events.poll())
            if self._exited in ready:
                # What a grandchild writes from here on is not waited for.
                if unread := int.from_bytes(fcntl.ioctl(source, termios.FIONREAD, bytes(4)), sys.byteorder):
                    yield os.read(source, unread)
                return
            if source in ready:
                with suppress(BlockingIOError):
                    if not (chunk := os.read(source, CHUNK_BYTES)):
                        return
                    yield chunk
            elif ready.get(target) == select.POLLNVAL:  # macOS cannot poll a device
                events.unregister(target)
            else:
                return

    def wait(self) -> int:
        """Passes signals on until the server exits."""
        for number in _PASSED_ON:
            signal.signal(number, self._pass_on)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _PASSED_ON)
        if sys.platform == "linux":
            returncode = self._popen.wait()
        else:
            from manager.process import watchdog
            from manager.process.tree import Tree

            tree = Tree.of(self.pid)
            with suppress(OSError):
                watchdog.start()
            watchdog.watch(tree)
            returncode = self._popen.wait()
            watchdog.forget(tree)
        self.was_signalled |= returncode < 0
        os.close(self._announce_exit)
        return returncode

    def exit_alike(self) -> None:
        returncode = self._popen.returncode
        if returncode < 0:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the server's
            if -returncode != signal.SIGKILL:
                signal.signal(-returncode, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [-returncode])
            signal.raise_signal(-returncode)
        os._exit(returncode if returncode >= 0 else 128 - returncode)

    def _pass_on(self, number: int, _: object) -> None:
        if self._popen.returncode is None:
            self.was_signalled |= number in _ENDING
            with suppress(OSError):
                os.kill(self.pid, number)
        elif number in _ENDING:  # only our own last steps are left to end
            self.exit_alike()


def _inherited_descriptors() -> list[int]:
    """Those past the standard three. They are the server's, so we keep no copy open."""
    found = []
    with suppress(OSError):
        for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
            with suppress(OSError):  # the listing's own
                if number > 2 and os.get_inheritable(number):
                    found.append(number)
    return found


def _given_environment() -> dict[bytes, bytes] | None:
    """As the client gave it: where no locale is set, Python adds LC_CTYPE to its own."""
    if IS_FROZEN:  # its Python adds nothing, but /proc shows what its bootloader added
        return None
    try:
        with open("/proc/self/environ", "rb") as file:  # noqa: PTH123
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except OSError:
        return None
    return {name: value for name, equals, value in entries if name and equals}


def _death_pact() -> Callable[[], None]:
    """For the child to call: on Linux, a SIGKILL of the tap is then its own. Elsewhere, see `wait`."""
    if sys.platform != "linux":
        return lambda: None
    import ctypes

    prctl, tap = ctypes.CDLL(None).prctl, os.getpid()

    def agree() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != tap:
            os._exit(1)

    return agree


def _explained(program: str, error: OSError) -> Exception:
    import shutil
    from pathlib import Path

    from manager.process.errors import NotExecutable, ProgramNotFound

    found = shutil.which(program, os.F_OK)
    if error.errno not in (errno.ENOENT, errno.ENOTDIR):
        return NotExecutable(Path(found or program), str(error.strerror).lower())
    if found:
        return NotExecutable(Path(found), "its interpreter was not found")
    folders = [Path(program).absolute().parent] if "/" in program else map(Path, os.get_exec_path())
    return ProgramNotFound(program, tuple(folders))
