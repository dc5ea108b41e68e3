"""A full disk, a read-only home, two windows at once, damaged settings, and faults of our own."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from manager.base.masking import Masker
from manager.traffic.settings import open_store
from manager.workspace.settings import Settings
from tests.support import MCP_DECK, SERVERS, files_holding, plain_server, recorded, run_deck, write_config

VISIT = [sys.executable, "-m", "tests.soak.visits"]
HERE = {"cwd": SERVERS.parents[1], "text": True}
SECRET = "s3cr3t-t0ken-value"
PING = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n'

SMALL_DISK = 'mount -t tmpfs -o size=1m none "$HOME"'
DISKS = {
    "fills up": SMALL_DISK,
    "full": f'{SMALL_DISK} && mkdir "$HOME/deck" && head -c 1048576 /dev/zero > "$HOME/filler"',
    "read-only": 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME"',
}


@pytest.fixture
def config(tmp_path):
    return write_config(tmp_path / "mcp.json", it=plain_server(env={"API_TOKEN": SECRET}))


@pytest.fixture(params=DISKS)
def on_bad_disk(request):
    """Runs a command where the home folder is such a disk. The mount is private, and ends with it."""
    if not shutil.which("unshare"):
        pytest.skip("needs Linux")
    private = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else []), "sh", "-c"]
    if subprocess.run([*private, DISKS[request.param]], capture_output=True).returncode:
        pytest.skip("cannot mount here")

    def run(*command, **options):
        script = f"{DISKS[request.param]} && exec {shlex.join(map(str, command))}"
        return subprocess.run([*private, script], capture_output=True, timeout=150, **HERE, **options)

    return run


def seen_by(done):
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return json.loads(done.stdout)


def test_the_window_works_on_a_bad_disk_and_says_so(on_bad_disk, config):
    seen = seen_by(on_bad_disk(*VISIT, "use_without_disk", config))
    assert ("still here" in seen["results"][-1], seen["dialogs"]) == (True, [])
    assert "disk is full" in seen["fault"] or "Read-only file system" in seen["fault"]


def test_a_call_works_on_a_bad_disk_and_says_so(on_bad_disk, config):
    done = on_bad_disk(*MCP_DECK, "call", "it", "big", "size=3000000", "--json", "--config", config)
    assert len(seen_by(done)["content"][0]["text"]) == 3_000_000
    assert "disk is full" in done.stderr or "Read-only file system" in done.stderr


def test_a_tap_relays_on_a_bad_disk(on_bad_disk):
    done = on_bad_disk(
        *MCP_DECK, "tap", "--name", "it", "--", sys.executable, SERVERS / "plain.py", input=PING
    )
    assert seen_by(done)["result"]["tools"]


def test_a_read_only_home_with_earlier_data_works_and_is_left_alone(on_bad_disk, config, home):
    run_deck("call", "it", "echo", "--config", config, check=True)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    done = on_bad_disk(*MCP_DECK, "call", "it", "echo", "text=again", "--json", "--config", config)
    assert "again" in seen_by(done)["content"][0]["text"]
    assert {path: path.read_bytes() for path in before} == before


def test_two_windows_share_the_stores_and_lose_nothing(config):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **HERE}
    with (
        subprocess.Popen([*VISIT, "use_beside_another", config, "left"], **pipes) as left,
        subprocess.Popen([*VISIT, "use_beside_another", config, "right"], **pipes) as right,
    ):
        assert [window.stdout.readline() for window in (left, right)] == ["ready\n"] * 2
        for window in (left, right):
            print(file=window.stdin, flush=True)
        for window in (left, right):
            assert json.loads(window.communicate(timeout=150)[0]) == {"dialogs": [], "faults": [None, None]}
    assert len(recorded("--filter", "method:notifications/message")) == 10_000
    settings = Settings()
    settings.load()
    assert [settings.get(f"{side}{n}") for side in ("left", "right") for n in range(10)] == [*range(10)] * 2


def test_faults_of_our_own_give_one_short_report_and_the_server_runs_on(config):
    seen = seen_by(subprocess.run([*VISIT, "meet_errors", config], capture_output=True, timeout=150, **HERE))
    report = seen["report"]
    assert [report.count(each) for each in ("ValueError: slot", "KeyError: 'thread", "OSError: task")] == [
        1
    ] * 3
    assert (SECRET in report, len(report) < 8000) == (False, True)
    assert (seen["dialogs"], "still here" in seen["result"]) == ([2, 0], True)


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ('{"version": 1, "data": {"keep_traffic": false,}}', False),
        ('{"version": 99, "data": {"keep_traffic": false}}', False),
        ('{"version": 1, "data": {"recent_folders": [', False),
        ("", False),
        ('{"version": 1, "data": {"keep_traffic": true,}}', True),
        ('{"version": 1, "data": {"recent_folders": [],}}', True),
    ],
)
def test_damaged_settings_do_not_make_a_tap_write_what_was_turned_off(home, settings, kept):
    (home / "deck").mkdir()
    (home / "deck" / "settings.json").write_text(settings)
    with closing(open_store()) as store:
        store.recorder("key", "it", Masker(), tap=True).stderr(b"private\n")
    assert bool(files_holding(home, "private")) == kept


@pytest.mark.parametrize("end", ["}}", ",}}"])
def test_a_window_keeps_nothing_on_disk_when_told_so(home, config, end):
    (home / "deck").mkdir()
    (home / "deck" / "settings.json").write_text('{"version": 1, "data": {"keep_traffic": false' + end)
    seen = seen_by(subprocess.run([*VISIT, "use", config], capture_output=True, timeout=150, **HERE))
    assert ["damaged" in dialog for dialog in seen["dialogs"]] == ([] if end == "}}" else [True])
    assert files_holding(home, "still here") + files_holding(home, "inputSchema") == []
