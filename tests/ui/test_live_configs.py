"""Configs and source files that change while the window is open."""

import asyncio
import json
import shutil
import sys

import pytest

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.ui.desktop import open_config
from tests.support import SERVERS, is_gone, plain_server, until, write_config


@pytest.fixture
async def live_deck(open_deck):
    following = []

    async def open_with(**servers):
        deck = await open_deck(**servers)
        following.append(spawn(deck.window.workspace.follow_configs()))
        return deck

    yield open_with
    for task in following:
        task.cancel()


async def test_a_file_that_an_editor_replaces_is_read_again(live_deck, tmp_path):
    deck = await live_deck(first=plain_server())
    write_config(tmp_path / "saved.tmp", first=plain_server(), second=plain_server()).replace(
        tmp_path / "mcp.json"
    )
    await until(lambda: deck.rows("servers") == ["first", "second"])


async def test_no_tool_can_be_run_once_the_last_server_is_gone(live_deck, tmp_path):
    deck = await live_deck(demo=plain_server())
    await deck.start("demo")
    await until(lambda: deck.rows("tools"))
    await deck.server("demo").stop()
    write_config(tmp_path / "mcp.json")
    await until(lambda: deck.window.server is None)
    offered = [action for action, _ in deck.window.menus.items if action.enabled(deck.window)]
    assert [action.title for action in offered if action.menu == "Tool"] == []


async def test_a_config_that_appears_is_found(live_deck, tmp_path):
    deck = await live_deck()
    write_config(tmp_path / ".vscode" / "mcp.json", demo=plain_server())
    await until(lambda: deck.rows("servers") == ["demo", "calculator"])


async def test_a_running_server_whose_entry_changed_is_marked_not_restarted(live_deck, tmp_path):
    deck = await live_deck(demo=plain_server())
    await deck.start("demo")
    pid = deck.server("demo").process.pid
    write_config(tmp_path / "mcp.json", demo=plain_server(env={"MODE": "new"}))
    await until(lambda: deck.status("demo").endswith("changed"))
    assert deck.server("demo").process.pid == pid
    await deck.server("demo").restart()
    assert "changed" not in deck.status("demo")
    assert "new" in await deck.call("getenv", name="MODE")


async def test_a_running_server_whose_entry_is_gone_stays_until_it_stops(live_deck, tmp_path):
    deck = await live_deck(demo=plain_server(), other=plain_server())
    await deck.start("demo")
    pid = deck.server("demo").process.pid
    write_config(tmp_path / "mcp.json", other=plain_server())
    await until(lambda: deck.status("demo").endswith("removed"))
    deck.click("startStop")
    await until(lambda: deck.rows("servers") == ["other"] and is_gone(pid))


async def test_a_half_typed_file_keeps_its_servers_and_shows_the_fault(live_deck, tmp_path):
    deck = await live_deck(demo=plain_server())
    good = (tmp_path / "mcp.json").read_text()
    (tmp_path / "mcp.json").write_text(good[:-1] + ', "half')
    await until(lambda: "unclosed string" in deck.widget("configFaults").accessibleDescription())
    assert deck.rows("servers") == ["demo"]
    (tmp_path / "mcp.json").write_text(good)
    await until(deck.widget("configFaults").isHidden)


async def test_another_folder_can_be_opened_and_is_remembered(open_deck, tmp_path):
    write_config(tmp_path / "shop" / ".vscode" / "mcp.json", orders=plain_server())
    deck = await open_deck()
    deck.window.menus.item("Open folder…").trigger()
    dialog = await deck.dialog("choosePath")
    dialog.setDirectory(str(tmp_path / "shop"))
    dialog.accept()
    await until(lambda: deck.rows("servers") == ["orders", "calculator"])
    assert (await open_deck()).window.workspace.settings.recent_folders == [tmp_path / "shop"]


async def test_a_disabled_entry_says_so_and_asks_before_it_starts(open_deck):
    deck = await open_deck(demo=plain_server(disabled=True))
    assert deck.status("demo") == "Stopped · disabled"
    deck.click("startStop")
    dialog = await deck.dialog()
    assert deck.server("demo").run is None
    deck.click(dialog.accept_button)
    await deck.sees_status("demo", "Running")


async def test_a_config_opens_at_the_entrys_line(open_deck, tmp_path, monkeypatch):
    editor = tmp_path / "bin" / "code"
    editor.parent.mkdir()
    editor.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("PATH", str(editor.parent))
    deck = await open_deck(demo=plain_server())
    open_config(deck.server("demo").definition)
    asked = tmp_path / "asked"
    await until(lambda: asked.exists() and asked.read_text() == f"--goto {tmp_path}/mcp.json:3\n")


async def save_until(script, text, condition):
    """The watch begins a moment after the start, so save again until it is noticed."""
    for _ in range(40):
        script.write_text(text)
        await asyncio.sleep(0.5)
        if condition():
            return
    pytest.fail("the change was never noticed")


@pytest.mark.parametrize("by_entry", [True, False])
async def test_saving_a_source_file_restarts_the_server_and_keeps_the_form(open_deck, tmp_path, by_entry):
    script = tmp_path / "src" / "server.py"
    script.parent.mkdir()
    good = shutil.copy(SERVERS / "plain.py", script).read_text()
    entry = {"command": sys.executable, "args": [str(script)]}
    deck = await open_deck(demo=entry | ({"dev": {"watch": "src/**/*.{py,txt}"}} if by_entry else {}))
    await deck.start("demo")
    if not by_entry:
        deck.window.menus.item("Restart when its files change").trigger()
    await deck.call("echo", text="kept")
    await save_until(script, "raise SystemExit(4)", lambda: deck.status("demo").startswith("Error"))
    await save_until(script, good, lambda: not deck.status("demo").startswith("Error"))
    await deck.sees_status("demo", "Running")
    await deck.sees_traffic("server.py changed")
    assert json.loads(deck.widget("arguments").text()) == {"text": "kept"}


async def test_a_whole_home_folder_is_never_watched(open_deck, home):
    code = f"exec(open({str(SERVERS / 'plain.py')!r}).read())"
    deck = await open_deck(demo={"command": sys.executable, "args": ["-c", code], "cwd": str(home)})
    await deck.start("demo")
    with pytest.raises(DeckError, match="no source folder"):
        deck.server("demo").restart_on_change(True)
