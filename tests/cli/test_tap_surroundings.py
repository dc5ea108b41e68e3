"""A tap runs in its client's environment and folder, and records in our store all the same."""

import json
import os
import sys

import psutil
import pytest

from manager.base.folders import config_folder
from manager.base.state_file import StateFile
from manager.config import tap_program, tapping
from manager.config.catalog import load_catalog
from manager.traffic.settings import KEEP_TRAFFIC
from tests.support import recorded, write_config
from tests.tapping import ECHO, eventually, finished_traffic, line, python, run, tapped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="XDG folders and /proc")

PING = line(id=1, method="ping")


@pytest.fixture
def watched_line(tmp_path, home, monkeypatch):
    """An entry that was watched with both XDG folders moved."""
    monkeypatch.setattr(tap_program, "is_temporary", lambda path: False)
    monkeypatch.delenv("MCP_DECK_HOME")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "my:settings"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "my data"))
    command, *args = python(ECHO)
    path = write_config(tmp_path / "mcp.json", a={"command": command, "args": args})
    tapping.watch(load_catalog(tmp_path, [path]).find("a")).apply()
    entry = json.loads(path.read_text())["servers"]["a"]
    return [entry["command"], *entry["args"]]


def texts():
    return [record["text"] for record in finished_traffic()]


def plant(folder, *modules):
    for name in modules:
        (folder / f"{name}.py").write_text("raise SystemExit('not ours')")


@pytest.mark.parametrize("variable", ["HOME", "MCP_DECK_HOME", "XDG_DATA_HOME"])
def test_a_watched_entry_finds_moved_folders(watched_line, tmp_path, variable):
    other = tmp_path / "other"
    assert run(watched_line, PING, env={"HOME": str(other), variable: str(other)}).stdout == PING
    assert PING.decode().strip() in texts()
    assert not other.exists()


def test_a_watched_entry_keeps_nothing_on_disk_when_told_so(watched_line, tmp_path):
    def is_recording():
        return any(each.info["cwd"] == str(tmp_path) for each in psutil.process_iter(["cwd"]))

    with StateFile(config_folder() / "settings.json").edit() as settings:
        settings[KEEP_TRAFFIC] = False
    assert run(watched_line, PING, env={"HOME": str(tmp_path / "other")}, cwd=tmp_path).stdout == PING
    eventually(lambda: not is_recording())
    assert not recorded() and not (tmp_path / "other").exists()


def test_a_servers_pythonpath_replaces_no_module_of_ours(tmp_path):
    plant(tmp_path, "argparse", "msgspec", "platformdirs")
    server = python("import os; print(os.environ['PYTHONPATH'])")
    done = run(tapped(server), env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert done.stdout.decode().strip() == str(tmp_path)
    assert str(tmp_path) in texts()


def test_the_recorder_imports_nothing_from_the_current_folder(tmp_path):
    plant(tmp_path, "msgspec", "platformdirs")
    assert run(tapped(python(ECHO)), PING, cwd=tmp_path).stdout == PING
    assert PING.decode().strip() in texts()
