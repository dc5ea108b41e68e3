"""A client cannot tell a tapped server from the server itself."""

import os
import signal
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import is_gone, run_deck
from tests.tapping import ECHO, PIPES, eventually, exchange, finished_traffic, python, run, tapped

if sys.platform == "win32":  # a mark would come too late: the cases below name signals that it lacks
    pytest.skip("POSIX signals and descriptors", allow_module_level=True)

BOTH = "import os\nwhile data := os.read(0, 65536): os.write(1, data); os.write(2, data)"
WAITS = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"
PIECES = st.sampled_from(
    [b"\n", b"\r\n", b"\xe2\x82", b"\x1a\0", b'{"jsonrpc":"2.0","id":1', b',"result":{}}']
)
CHUNKS = st.lists(st.binary(min_size=1) | PIECES | st.integers(1, 300_000).map(b"\xfe".__mul__), max_size=12)


@settings(max_examples=25)
@given(CHUNKS, st.booleans())
def test_any_bytes_in_any_chunks_pass_unchanged_and_at_once(chunks, over_socket):
    """Each chunk is awaited before the next is sent. Node gives its children sockets, others give pipes."""
    ends = [end.detach() for end in socket.socketpair()] if over_socket else os.pipe()
    os.set_blocking(ends[0], not over_socket)
    with subprocess.Popen(tapped(python(BOTH)), **PIPES | {"stdin": ends[0]}) as tap:
        os.close(ends[0])
        with os.fdopen(ends[1], "wb", buffering=0) as stdin:
            for chunk in chunks:
                errors = []
                threads = [
                    threading.Thread(target=stdin.write, args=[chunk]),
                    threading.Thread(
                        target=lambda n, to: to.append(tap.stderr.read(n)), args=[len(chunk), errors]
                    ),
                ]
                for thread in threads:
                    thread.start()
                assert tap.stdout.read(len(chunk)) == chunk
                for thread in threads:
                    thread.join()
                assert errors == [chunk]
        assert (tap.stdout.read(), tap.stderr.read(), tap.wait()) == (b"", b"", 0)


@pytest.mark.parametrize(
    "status", [0, 7, 255, -signal.SIGTERM, -signal.SIGKILL, -signal.SIGPIPE, -signal.SIGINT]
)
def test_it_ends_as_the_server_does_after_all_its_output(status):
    ending = f"exit {status}" if status >= 0 else f"kill {status} $$"
    done = run(tapped(["sh", "-c", f"head -c 3000000 /dev/zero; printf bye >&2; {ending}"]))
    assert (done.returncode, done.stdout, done.stderr) == (status, bytes(3_000_000), b"bye")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_reaches_the_server_which_decides(number):
    code = f"import os, signal; signal.signal({int(number)}, lambda *_: os._exit(42)); {WAITS}"
    with subprocess.Popen(tapped(python(code)), **PIPES) as tap:
        tap.stdout.readline()
        tap.send_signal(number)
        assert tap.wait(60) == 42


def test_a_signal_ends_it_though_the_client_reads_no_more():
    with subprocess.Popen(tapped(["yes"]), **PIPES) as tap:
        tap.stdout.read(1)
        tap.terminate()
        assert tap.wait(60) == -signal.SIGTERM


def test_a_killed_tap_takes_the_server_with_it_and_the_record_says_so():
    with subprocess.Popen(tapped(python(WAITS)), **PIPES) as tap:
        pid = int(tap.stdout.readline())
        eventually(lambda: str(pid) in run_deck("traffic").stdout)
        tap.kill()
        eventually(lambda: is_gone(pid), 30)
    assert finished_traffic()[-1]["text"] == "exited when its tap was killed"


@pytest.mark.parametrize("grandchild", ["sleep 100", "yes"])
def test_a_grandchild_that_holds_the_pipes_is_not_waited_for(grandchild):
    done = run(tapped(["sh", "-c", f"{grandchild} & echo $! >&2; exit 3"]))
    if grandchild != "yes":
        assert not is_gone(int(done.stderr))
        os.kill(int(done.stderr), signal.SIGKILL)
    assert done.returncode == 3


def test_a_stdout_that_the_client_closed_breaks_for_the_server():
    with subprocess.Popen(tapped(["yes"]), **PIPES) as tap:
        tap.stdout.close()
        assert (tap.wait(60), tap.stderr.read()) == (-signal.SIGPIPE, b"")


def test_streams_that_a_living_server_closed_are_closed_for_the_client():
    def input_breaks():
        try:
            tap.stdin.write(b"x")
        except BrokenPipeError:
            return True
        return False

    server = python("import os, time; os.close(0); os.close(1); time.sleep(100)")
    with subprocess.Popen(tapped(server), bufsize=0, **PIPES) as tap:
        assert tap.stdout.read() == b""
        eventually(input_breaks)
        assert tap.poll() is None
        tap.terminate()


def test_the_server_gets_what_it_would_have_had(tmp_path, home):
    reading, writing = os.pipe()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "ODD": os.fsdecode(b"a=\xff\n")}
    facts = "env; pwd; umask; ls /dev/fd; grep -s '^Sig[BI]' /proc/self/status; printf '[%s]' \"$@\""
    server = ["sh", "-c", facts, "sh", "", "--", "--name", "a b", "-h"]

    def seen(command):
        ignore = lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)  # noqa: E731
        return run(command, env=env, cwd=tmp_path, pass_fds=[writing], preexec_fn=ignore).stdout

    assert seen(tapped(server, "--home", home / "deck")) == seen(server) != b""
    assert finished_traffic()
    os.close(reading)
    os.close(writing)


def test_it_works_with_stderr_closed():
    assert run(tapped(python(ECHO)), b"hi", preexec_fn=lambda: os.close(2)).stdout == b"hi"


@pytest.mark.parametrize(
    ("text", "mode", "status", "cause"),
    [
        (None, 0, 127, 'The program "./server" was not found'),
        ("#!/bin/sh\n", 0o644, 126, "permission denied"),
        ("#!/no/such/python\n", 0o755, 126, "its interpreter was not found"),
    ],
)
def test_a_program_that_cannot_start_is_explained(tmp_path, text, mode, status, cause):
    if text:
        (tmp_path / "server").write_text(text)
        (tmp_path / "server").chmod(mode)
    done = run(tapped(["./server"]), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (status, b"", 1)
    assert cause in done.stderr.decode()
    assert cause in finished_traffic()[-1]["text"]


def test_it_imports_nothing_heavy():
    with subprocess.Popen([sys.executable, "-X", "importtime", *tapped(python(ECHO))[1:]], **PIPES) as tap:
        assert exchange(tap, b"hi\n") == b"hi\n"
        imported = {row.rpartition("|")[2].strip() for row in tap.communicate()[1].decode().splitlines()}
    assert "manager.process.relay" in imported
    assert not imported & {"click", "asyncio", "mcp", "PySide6", "sqlite3", "msgspec", "dataclasses"}
