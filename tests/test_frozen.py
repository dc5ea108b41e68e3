"""The self-contained Linux app does all its jobs with no Python on PATH."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from uv import find_uv_bin

from manager.cli.main import COMMANDS
from manager.config.tap_program import is_temporary
from tests.servers.canned import canned, certificate
from tests.servers.chat_model import ChatModel
from tests.support import SERVERS, is_gone, plain_server, write_config
from tests.tapping import eventually, finished_traffic, line

pytestmark = [
    pytest.mark.peers,
    pytest.mark.timeout(900),  # whichever test comes first waits for the build
    pytest.mark.skipif(sys.platform != "linux", reason="only the Linux app is tested"),
]

CHECKOUT = Path(__file__).parents[1]
OWN_ENVIRONMENT = dict(os.environ)  # before a test gets its home: installers need their settings
OWN_PATHS = {"LD_LIBRARY_PATH": "/opt/mine/lib", "QT_PLUGIN_PATH": "/opt/mine/qt", "PYTHONHOME": "/opt/mine"}
PING = line(id=1, method="ping").decode()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(folder):
    uv, python = find_uv_bin(), folder / "venv/bin/python"
    for command in (
        [uv, "venv", "--clear", "--python", sys.executable, folder / "venv"],
        [uv, "pip", "install", "--python", python, "-r", "pyproject.toml", "--extra", "app"],
        [python, "-m", "PyInstaller", "-y", "--workpath", folder / "work", "--distpath", folder / "dist",
         "packaging/mcp-deck.spec"],
    ):  # fmt: skip
        run(*command, cwd=CHECKOUT, env=OWN_ENVIRONMENT | {"PYINSTALLER_CONFIG_DIR": str(folder / "cache")})
    (folder / "dist/mcp-deck").rename(folder / "my app")
    shutil.rmtree(folder / "venv")  # so that nothing can lean on it


@pytest.fixture(scope="session")
def app(tmp_path_factory, worker_id):
    """Built once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "frozen"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "my app").exists():
            build(folder)
    return folder / "my app/mcp-deck"


@pytest.fixture
def bare(tmp_path, home):
    """An environment whose PATH holds a few shell tools."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sh", "env", "sleep", "setsid", "mv"):
        (tools / name).symlink_to(shutil.which(name))
    kept = ("HOME", "MCP_DECK_HOME", "PYTHON_KEYRING_BACKEND")
    return {"PATH": str(tools), "TERM": "xterm", **{name: os.environ[name] for name in kept}}


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def window(app, env, *args):
    """Yields the process, and xdotool aimed at its display."""

    def xdotool(*words):
        return run(shutil.which("xdotool"), *words, env=env, timeout=60)

    with subprocess.Popen([app, *args], env=env, cwd=env["HOME"]) as process:
        try:
            shown = xdotool("search", "--sync", "--onlyvisible", "--name", "MCP Deck").split()[0]
            xdotool("windowfocus", "--sync", shown)
            yield process, xdotool
        finally:
            process.kill()


def variables(text):
    return dict(entry.split("=", 1) for entry in text.split("\0")[:-1])


def methods(app, env):
    return [json.loads(row)["method"] for row in run(app, "traffic", "--json", env=env).splitlines()]


def test_the_calculator_gives_5(app, bare, home):
    assert run(app, "call", "calculator", "add", "a=2", "b=3", env=bare, cwd=home).strip() == "5"


def test_the_agent_talks_to_a_model(app, bare, home):
    with ChatModel() as model:
        options = "--base-url", model.url, "--model", "scripted", "--server", "calculator"
        answer = run(
            app, "ask", "Please calculate 2+3.", *options, "--allow", "calculator/add", env=bare, cwd=home
        )
    assert answer == "The result is 5.\n"


def test_it_reaches_a_server_over_https(app, bare, tmp_path):
    with canned(pem=certificate(tmp_path / "ca.pem")) as server:
        report = run(
            app, "doctor", f"{server.url}/mcp", "--ca-file", "ca.pem", "--json", env=bare, cwd=tmp_path
        )
    assert json.loads(report)["tools"] == ["echo"]


def test_every_command_loads(app, bare):
    assert set(COMMANDS) <= set(run(app, "--help", env=bare).split())


def test_it_holds_its_notices_and_no_unused_qt(app):
    inside = app.parent / "_internal"
    notice = (inside / "licences/NOTICE.txt").read_text()
    assert all(f"\n  {name} " in notice for name in ("mcp", "keyring", "jsonschema", "openai"))
    assert "LESSER GENERAL PUBLIC" in (inside / "licences/LGPL-3.0.txt").read_text()
    assert next(inside.glob("keyring-*.dist-info/entry_points.txt"))
    libraries = " ".join(path.name for path in inside.rglob("lib*.so*"))
    assert "Qt6Widgets" in libraries
    assert not [name for name in ("Qml", "Quick", "Pdf", "readline") if name in libraries]
    assert all(path.exists() for path in inside.rglob("*"))


@pytest.mark.parametrize("own", [{}, OWN_PATHS])
def test_a_tapped_server_gets_exactly_its_clients_environment(app, bare, own):
    seen = run(app, "tap", "--name", "env", "--", "env", "-0", env=bare | own, input="")
    assert variables(seen) == bare | own
    assert finished_traffic()[-1]["method"] == "exited"


@pytest.mark.parametrize("own", [{}, OWN_PATHS])
def test_the_windows_children_get_the_persons_environment(app, bare, display, tmp_path, own):
    editor = tmp_path / "bin/code"
    editor.write_text('#!/bin/sh\nenv -0 >"$HOME/part" && mv "$HOME/part" "$HOME/editor"\n')
    editor.chmod(0o755)
    script = 'env -0 >"$HOME/server"; exec "$0" -E "$1"'
    entry = {"command": "sh", "args": ["-c", script, sys.executable, str(SERVERS / "plain.py")]}
    config = write_config(tmp_path / "mcp.json", demo=entry)
    env, home = bare | own | {"DISPLAY": display}, Path(bare["HOME"])
    with window(app, env, "--config", config, "--start", "demo") as (_, xdotool):
        eventually(lambda: "tools/list" in methods(app, bare))
        xdotool("key", "ctrl+k")
        eventually(lambda: len(xdotool("search", "--onlyvisible", "--class", "deck").split()) > 1, 30)
        xdotool("type", "open its config")
        xdotool("key", "Return")
        eventually((home / "editor").exists, 30)
    for child in ("server", "editor"):
        seen = variables((home / child).read_text())
        assert env.items() <= seen.items()
        assert not [
            name for name in seen.keys() - env.keys() if name.startswith(("_PYI", "LD_", "QT_", "QML"))
        ]
        assert str(app.parent) not in "".join(seen.values())


def test_nothing_outlives_a_killed_window(app, bare, display, tmp_path):
    script = 'trap "" TERM; sleep 120 & setsid sleep 120 & exec "$0" "$1"'
    entry = {"command": "sh", "args": ["-c", script, sys.executable, str(SERVERS / "plain.py")]}
    options = ["--config", write_config(tmp_path / "mcp.json", demo=entry), "--start", "demo"]
    with window(app, bare | {"DISPLAY": display}, *options) as (process, _):
        eventually(lambda: "tools/list" in methods(app, bare))
        family = psutil.Process(process.pid).children(recursive=True)
        assert [each.name() for each in family].count("sleep") == 2
    eventually(lambda: all(is_gone(each.pid) for each in family), 30)


@pytest.fixture
def lasting_home():
    """Watch refuses an app in a temporary folder."""
    if is_temporary(CHECKOUT / "Makefile"):
        pytest.skip("the checkout is in a temporary folder")
    (CHECKOUT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CHECKOUT / "build", prefix="my home ") as folder:
        yield Path(folder)


def test_an_installed_app_watches_an_entry_and_is_removed_whole(app, bare, lasting_home, tmp_path):
    shell = {"HOME": str(lasting_home), "PATH": os.defpath}
    run(app.parent / "install.sh", env=shell)
    installed = lasting_home / ".local/lib/mcp-deck/mcp-deck"
    run(installed.parent / "install.sh", env=shell)  # over itself
    share = lasting_home / ".local/share"
    assert f'Exec="{installed}"\n' in (share / "applications/mcp-deck.desktop").read_text()
    assert (share / "icons/hicolor/scalable/apps/mcp-deck.svg").exists()

    config = write_config(tmp_path / "mcp.json", demo=plain_server())
    run(lasting_home / ".local/bin/mcp-deck", "watch", "demo", "--config", config, env=bare)
    entry = json.loads(config.read_text())["servers"]["demo"]
    assert entry["command"] == str(installed)
    client = {"HOME": str(tmp_path), "PATH": bare["PATH"]}
    assert json.loads(run(entry["command"], *entry["args"], env=client, input=PING))["id"] == 1
    assert PING.strip() in [record["text"] for record in finished_traffic()]

    run(installed.parent / "install.sh", "--remove", env=shell)
    assert not [path for path in lasting_home.rglob("*") if path.is_symlink() or path.is_file()]
