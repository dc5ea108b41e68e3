"""Start all, start on launch and restart after a crash."""

import asyncio

import pytest

from manager.workspace import crash_restart
from manager.workspace.group_start import START_ON_LAUNCH
from manager.workspace.states import Failed, Running, Stopped
from tests.support import plain_server, until, write_config


def runs(server):
    return isinstance(server.state, Running)


async def test_start_all_asks_nothing_and_says_what_it_left(open_deck, tmp_path, home):
    write_config(tmp_path / ".vscode/mcp.json", foreign=plain_server())
    own = {"good": plain_server(), "off": plain_server(disabled=True), "asks": plain_server("${input:x}")}
    workspace = (await open_deck(**own)).window.workspace
    said = await workspace.start_all()
    assert said == "Started 1 server. Left stopped: off (disabled); asks (needs an input)."
    await until(lambda: runs(workspace.find("good")))
    await workspace.stop_all()
    assert not workspace.stoppable

    await workspace.open_folder(tmp_path)
    workspace.find("foreign").choose(START_ON_LAUNCH, True)
    assert await workspace.start_chosen() == "Nothing was started. Left stopped: foreign (not trusted yet)."
    assert all(server.run is None for server in workspace.servers)


async def test_stop_all_calls_off_the_starts_to_come(open_workspace):
    workspace = await open_workspace(**{f"s{number}": plain_server() for number in range(20)})
    starting = asyncio.ensure_future(workspace.start_all())
    await until(lambda: workspace.servers[0].active)
    await workspace.stop_all()
    await starting
    assert not any(server.active for server in workspace.servers)
    assert workspace.servers[-1].run is None


@pytest.fixture
async def crashing(open_deck):
    deck = await open_deck(demo=plain_server())
    await deck.start("demo")
    deck.window.menus.item("Restart after a crash").trigger()
    said = []
    deck.window.workspace.context.noticed.connect(lambda _, sentence: said.append(sentence))
    return deck, deck.server("demo"), said


async def test_restarts_wait_longer_and_then_give_up(crashing, monkeypatch):
    monkeypatch.setattr(crash_restart, "WAITS_SECONDS", (0.01, 0.02))
    deck, server, said = crashing
    for _ in range(2):
        run = server.run
        server.call_tool("crash", {})
        await until(lambda run=run: server.run is not run and runs(server))
    server.call_tool("crash", {})
    await until(lambda: len(said) == 3)
    assert said == [
        "demo crashed. Restart 1 of 2 comes in 0.01 s.",
        "demo crashed. Restart 2 of 2 comes in 0.02 s.",
        "demo is not restarted: it failed again after each of 2 restarts.",
    ]
    assert isinstance(server.state, Failed) and not server.stoppable
    await deck.sees_traffic("is not restarted")


@pytest.mark.parametrize("title", ["Stop", "Stop all", "Restart after a crash"])
async def test_a_restart_can_be_called_off(crashing, monkeypatch, title):
    monkeypatch.setattr(crash_restart, "WAITS_SECONDS", (600,))
    deck, server, _ = crashing
    server.call_tool("crash", {})
    await until(lambda: server.crash_restart.pending)
    deck.window.menus.item(title).trigger()
    await until(lambda: not server.crash_restart.pending, seconds=10)


async def test_a_clean_exit_and_a_failed_first_start_are_no_crash(crashing):
    deck, server, said = crashing
    server.call_tool("crash", {"code": 0})
    await until(lambda: isinstance(server.state, Stopped))
    write_config(deck.window.workspace.config_files[0], demo=plain_server("--no-such-flag"))
    await deck.window.workspace.load()
    await server.start()
    assert isinstance(server.state, Failed)
    assert not said
