import asyncio
import json
import subprocess
from contextlib import contextmanager

import pytest

from manager.base.tasks import spawn
from manager.config import tap_program
from manager.ui.sidebar import rows
from tests.support import MCP_DECK, plain_server, recorded, until, write_config


@pytest.fixture(autouse=True)
def installed_for_good(monkeypatch):
    monkeypatch.setattr(tap_program, "is_temporary", lambda path: False)


@pytest.fixture
async def deck(open_deck, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    write_config(home / ".config/Code/User/mcp.json", notes=plain_server())
    deck = await open_deck()
    deck.select("servers", "notes")
    following = spawn(deck.window.workspace.context.taps.follow())
    yield deck
    following.cancel()


@contextmanager
def client(name, command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as tap:
        params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": name}}
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
        tap.stdin.write(json.dumps(hello).encode() + b"\n")
        tap.stdin.flush()
        yield tap


async def choose(deck, title):
    deck.window.menus.item(title).trigger()
    dialog = await deck.dialog("watch")
    await until(dialog.accept_button.isEnabled)
    heading, was = dialog.accessibleName(), deck.server("notes").definition.tap
    closed = asyncio.Event()
    dialog.finished.connect(lambda _: closed.set())
    deck.click(dialog.accept_button)
    await closed.wait()
    assert deck.server("notes").definition.tap != was
    return heading


async def test_a_watched_server_shows_its_client_until_the_tap_is_killed(deck):
    path = deck.server("notes").definition.source.path
    before = path.read_bytes()
    assert await choose(deck, "Watch in its client…") == "Watch notes in VS Code"
    entry = json.loads(path.read_text())["servers"]["notes"]
    with client("Visual Studio Code - Insiders", [entry["command"], *entry["args"]]) as tap:
        await deck.sees_status("notes", "Running in VS Code Insiders")
        assert deck.widget("elsewhere").isVisible()
        assert list(rows.links(deck.server("notes"), deck.widget("servers").rect())) == ["Traffic"]
        await deck.sees_traffic("initialize")
        tap.kill()
        await deck.sees_status("notes", "Stopped")
    await choose(deck, "Stop watching…")
    assert path.read_bytes() == before


async def test_our_own_runs_do_not_go_through_the_tap(deck):
    await deck.start("notes")
    await choose(deck, "Watch in its client…")
    assert deck.status("notes").endswith("watched")
    await deck.server("notes").restart()
    await deck.server("notes").stop()
    deck.window.workspace.traffic.flush()
    assert [(r["kind"], r["method"]) for r in recorded()].count(("request", "initialize")) == 2


async def test_a_tap_set_up_by_hand_is_matched_by_name(deck):
    server = plain_server()
    with client("claude-ai", [*MCP_DECK, "tap", "--name", "notes", "--", server["command"], *server["args"]]):
        await deck.sees_status("notes", "Running in Claude Desktop")
        assert deck.window.workspace.context.taps.traffic_key(deck.server("notes")) == "tap:notes"
    await deck.sees_status("notes", "Stopped")
