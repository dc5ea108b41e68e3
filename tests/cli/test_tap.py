"""What a tap records, and that no fault in recording reaches the client."""

import asyncio
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing

import psutil
import pytest

from manager.base.limits import MAX_MESSAGE_BYTES
from manager.base.masking import MASK
from manager.process.relay_feed import MAX_BYTES
from tests.support import SERVERS, is_gone, plain_server, recorded, run_deck, until
from tests.tapping import ECHO, PIPES, eventually, exchange, finished_traffic, line, python, run, tapped

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and limits")

PLAIN = [sys.executable, SERVERS / "plain.py"]
PING = line(id=1, method="ping")


def call(tool, **arguments):
    return line(id=1, method="tools/call", params={"name": tool, "arguments": arguments})


def recorder_of(tap):
    def find():
        children = psutil.Process(tap.pid).children()
        return next((child for child in children if "tap_recorder" in " ".join(child.cmdline())), None)

    return eventually(find)


def echo_megabytes(tap, count, end=b"\n"):
    block = (b"x" * 9_999 + end) * 5
    for _ in range(count * 20):
        tap.stdin.write(block)
        tap.stdin.flush()
        assert tap.stdout.read(len(block)) == block


@pytest.fixture
def store_file(home):
    (home / "deck").mkdir()
    return home / "deck" / "traffic.sqlite"


def test_a_run_is_recorded_from_start_to_exit():
    request = call("crash", message="out of cheese")
    assert run(tapped(PLAIN, name="tickets"), request).returncode == 7
    started, *rest = finished_traffic("tickets")
    assert started["text"].startswith("started pid ")
    assert [(each["kind"], each["direction"], each["text"]) for each in rest] == [
        ("request", "to_server", request.decode().strip()),
        ("stderr", "from_server", "out of cheese"),
        ("event", None, "exited code 7"),
    ]


def test_records_bear_the_time_at_which_they_passed():
    with subprocess.Popen(tapped(PLAIN), **PIPES) as tap:
        recorder = recorder_of(tap)
        recorder.suspend()
        exchange(tap, PING)
        run(tapped(["true"], name="later"))
        later = finished_traffic("later")[0]["time"]
        recorder.resume()
    assert [each["time"] < later for each in finished_traffic("tapped")] == [True, True, True, False]


def test_secrets_are_masked_in_the_store_and_reach_the_client(monkeypatch, home):
    monkeypatch.setenv("API_KEY", "canary-one")
    monkeypatch.setenv("PLAIN", "canary-two")
    server = ["sh", "-c", 'echo "$API_KEY $PLAIN $0 ${1#*=} $2"', "canary-three", "--x=canary-four", "open"]
    done = run(
        tapped(server, "--secret-env", "PLAIN", "--secret-arg", 3, "--secret-arg", 4, "--secret-arg", 99)
    )
    assert done.stdout == b"canary-one canary-two canary-three canary-four open\n"
    assert finished_traffic()[1]["text"] == f"{MASK} {MASK} {MASK} {MASK} open"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "true"], "--name"),
        (["--name", "a"], "command must follow"),
    ],
)
def test_bad_usage_is_named_on_stderr(arguments, cause):
    done = run_deck("tap", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_it_is_one_of_the_commands_too():
    through_click = [sys.executable, "-c", "from manager.cli.main import main; main()"]
    assert run([*through_click, "tap", "--name", "a", "--", "echo", "--", "-h"]).stdout == b"-- -h\n"
    assert "--secret-env" in run_deck("tap", "--help").stdout
    assert "\n  tap " in run_deck("--help").stdout


def test_a_flood_just_before_the_exit_is_kept_whole():
    run(tapped(python("import sys; sys.stdout.writelines(f'{n:200}\\n' for n in range(150_000))")))
    assert [int(each["text"]) for each in finished_traffic()[1:-1]] == list(range(150_000))


async def test_a_call_shows_in_the_open_window(open_deck):
    deck = await open_deck(plain=plain_server())
    key = deck.server("plain").definition.key
    with subprocess.Popen(tapped(PLAIN, "--key", key, name="plain"), **PIPES) as tap:
        exchange(tap, call("echo", text="from elsewhere"))
        await deck.sees_traffic("from elsewhere")


async def test_eight_taps_and_the_window_lose_nothing(open_deck):
    deck = await open_deck(own=plain_server())
    await deck.start("own")
    with ExitStack() as stack:
        pipes = PIPES | {"stdout": subprocess.DEVNULL}
        taps = [stack.enter_context(subprocess.Popen(tapped(PLAIN, name=f"t{n}"), **pipes)) for n in range(8)]
        for _ in range(5):
            for tap in taps:
                tap.stdin.write(call("flood", count=1000))
                tap.stdin.flush()
            await deck.call("flood", count=1000)
    await until(lambda: all(tap.returncode == 0 for tap in taps))
    records = await asyncio.to_thread(finished_traffic, runs=8)
    logs = Counter(each["server"] for each in records if each["method"] == "notifications/message")
    assert logs == dict.fromkeys(["own", *(f"t{n}" for n in range(8))], 5000)


@pytest.mark.parametrize("victims", [["tap"], ["recorder"], ["recorder", "tap"]])
def test_sigkill_in_a_flood_leaves_a_store_that_works(store_file, victims):
    with subprocess.Popen(tapped(["yes", "x" * 500]), **PIPES | {"stdout": subprocess.DEVNULL}) as tap:
        processes = {"tap": tap, "recorder": recorder_of(tap)}
        log = store_file.with_name("traffic.sqlite-wal")
        eventually(lambda: log.exists() and log.stat().st_size > 2_000_000)
        for victim in victims:
            processes[victim].kill()
        tap.terminate()
    eventually(lambda: is_gone(processes["recorder"].pid))
    run(tapped(["echo", "again"], name="next"))
    assert finished_traffic("next")[1]["text"] == "again"
    with closing(sqlite3.connect(store_file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_locked_store_holds_up_neither_calls_nor_the_exit(store_file):
    run(tapped(["true"], name="first"))
    finished_traffic()
    with closing(sqlite3.connect(store_file, timeout=60, isolation_level=None)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        with subprocess.Popen(tapped(python(ECHO)), **PIPES) as tap:
            recorder = recorder_of(tap)
            echo_megabytes(tap, 1)
        assert tap.returncode == 0
        assert not is_gone(recorder.pid)  # the tap did not wait for it
    assert len(finished_traffic("tapped")) == 202


@pytest.mark.parametrize("fault", ["damaged", "unwritable", "full"])
def test_a_store_that_cannot_be_used_is_not_noticed(store_file, fault):
    import resource

    def fill_disk():
        if fault == "full":
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    if fault == "damaged":
        store_file.write_bytes(b"not a database" * 1000)
    elif fault == "unwritable":
        store_file.mkdir()  # permissions would not stop root
    with subprocess.Popen(tapped(python(ECHO)), preexec_fn=fill_disk, **PIPES) as tap:
        recorder = recorder_of(tap)
        echo_megabytes(tap, 20)
        assert (*tap.communicate(), tap.returncode) == (b"", b"", 0)
    eventually(lambda: is_gone(recorder.pid))
    assert len(recorded()) < 4000
    assert fault != "damaged" or store_file.read_bytes() == b"not a database" * 1000


def test_a_recorder_that_dies_is_not_noticed():
    with subprocess.Popen(tapped(python(ECHO)), **PIPES) as tap:
        recorder_of(tap).kill()
        echo_megabytes(tap, 20)
        assert (*tap.communicate(), tap.returncode) == (b"", b"", 0)


def test_a_recorder_that_hangs_costs_bounded_memory_and_the_gap_is_recorded():
    with subprocess.Popen(tapped(["cat"]), **PIPES) as tap:
        recorder = recorder_of(tap)
        recorder.suspend()
        try:
            echo_megabytes(tap, MAX_BYTES // 1_000_000, end=b"x")  # twice the limit, as it passes twice
            assert psutil.Process(tap.pid).memory_info().rss < MAX_BYTES * 1.5
        finally:
            recorder.resume()
    events = finished_traffic("--filter", "kind:event")
    assert [each["method"] for each in events] == ["started", "dropped", "exited"]


def test_a_line_over_the_limit_passes_and_later_lines_are_recorded():
    server = ["sh", "-c", f"head -c {MAX_MESSAGE_BYTES + 1} /dev/zero; echo; echo after"]
    with subprocess.Popen(tapped(server), **PIPES) as tap:
        passed = sum(map(len, iter(lambda: tap.stdout.read(1_000_000), b"")))
    assert (passed, tap.returncode) == (MAX_MESSAGE_BYTES + len("0\nafter\n"), 0)
    texts = [each["text"] for each in finished_traffic()]
    assert "after" in texts
    assert any(text.startswith("refused a line on stdout") for text in texts)
