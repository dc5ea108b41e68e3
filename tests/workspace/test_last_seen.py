import asyncio
import json
import sys

import pytest

from manager.base.errors import DeckError
from manager.config.catalog import load_catalog
from manager.workspace import last_seen
from manager.workspace.cloud import survey
from manager.workspace.settings import Settings
from manager.workspace.tool_changes import Change
from manager.workspace.tool_memory import recall_counts
from tests.offering import Script, notify, tools
from tests.support import SERVERS, run_deck, until, write_config

KEPT = {"name": "kept", "inputSchema": {"type": "object", "properties": {}}}
EDITED = {"name": "edited", "description": "one", "inputSchema": {}}


async def started(open_workspace, entry):
    server = (await open_workspace(it=entry)).find("it")
    await server.start()
    return server, await until(lambda: server.offerings.memory.comparison)


async def test_changes_are_found_across_app_restarts_and_within_a_run(open_workspace, tmp_path):
    script = Script(tmp_path, {"tools": {}}, tools(KEPT, EDITED, {"name": "gone"}))
    first, comparison = await started(open_workspace, script.entry)
    assert comparison == ({}, None, "")
    await first.stop()
    reordered = {"inputSchema": {"properties": {}, "type": "object"}, "name": "kept"}
    edited = {**EDITED, "description": "two", "inputSchema": {"a": 1}, "annotations": {}}
    script.answer(tools(edited, reordered))
    server, comparison = await started(open_workspace, script.entry)
    assert comparison.changes == {
        "gone": Change("removed"),
        "edited": Change("changed", ("description", "input schema", "annotations")),
    }
    script.answer(tools(edited, reordered, {"name": "new"}))
    await notify(server, "tools/list_changed")
    await until(lambda: set(server.offerings.memory.comparison.changes) == {"gone", "edited", "new"})
    await server.restart()
    await until(lambda: (now := server.offerings.memory.comparison) and not now.changes)


async def test_a_command_keeps_the_list_masked(open_workspace, tmp_path):
    leaky = {"name": "a", "description": "uses s3cr3t-t0ken-value"}
    script = Script(tmp_path, {"tools": {}, "prompts": {}}, tools(leaky, KEPT))
    entry = {**script.entry, "env": {"API_TOKEN": "s3cr3t-t0ken-value"}}
    await asyncio.to_thread(
        run_deck, "tools", "it", "--config", write_config(tmp_path / "mcp.json", it=entry)
    )
    server = (await open_workspace(it=entry)).find("it")
    seen = last_seen.read(server.key)
    assert [tool.name for tool in seen.tools] == ["a", "kept"]
    assert (list(seen.capabilities), seen.has_prompts, seen.has_resources) == (
        ["tools", "prompts"],
        None,
        False,
    )
    assert b"s3cr3t" not in last_seen.path_of(server.key).read_bytes()
    await recall_counts([server])
    assert server.offerings.memory.last_count == 2
    assert last_seen.read("another") is None


@pytest.mark.parametrize(("stored", "cause"), [(b'{"version":99}\n', "newer"), (b"{oops", "damaged")])
async def test_a_newer_or_damaged_file_is_left_alone(open_workspace, tmp_path, stored, cause):
    entry = Script(tmp_path, {"tools": {}}, tools(KEPT)).entry
    key = (await open_workspace(it=entry)).find("it").key
    path = last_seen.path_of(key)
    path.parent.mkdir(parents=True)
    path.write_bytes(stored)
    _, comparison = await started(open_workspace, entry)
    assert (cause in comparison.fault, path.read_bytes()) == (True, stored)
    with pytest.raises(DeckError, match=cause):
        last_seen.read(key)


async def test_a_list_past_the_limit_is_counted_and_not_compared(open_workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(last_seen, "MOST_BYTES", 100)
    server, comparison = await started(open_workspace, Script(tmp_path, {}, tools(KEPT, EDITED)).entry)
    seen = last_seen.read(server.key)
    assert (len(seen.tools), seen.tool_count, "too large" in comparison.fault) == (1, 2, True)


async def test_with_nothing_kept_on_disk_runs_are_compared_in_memory(open_workspace, tmp_path):
    Settings().set("keep_traffic", False)
    script = Script(tmp_path, {"tools": {}}, tools(KEPT))
    server, _ = await started(open_workspace, script.entry)
    script.answer(tools(KEPT, EDITED))
    await server.restart()
    assert list((await until(lambda: server.offerings.memory.comparison)).changes) == ["edited"]
    assert not last_seen.path_of(server.key).parent.exists()


def test_a_list_that_was_not_asked_for_is_unknown_until_a_run_lists_it(tmp_path):
    entry = {
        "type": "local",
        "command": sys.executable,
        "args": [str(SERVERS / "library.py")],
        "tools": ["*"],
    }
    config = write_config(tmp_path / "mcp.json", it=entry)

    def said_after(command):
        run_deck(command, "it", "--config", config)
        text = json.dumps({"mcpServers": {"it": entry}})
        found = survey(tmp_path, None, text, None, load_catalog(tmp_path, [config]).servers)
        return ["resources and prompts" in str(each) for each in (found.problems, found.not_checked)]

    assert said_after("tools") == [False, True]
    assert said_after("doctor") == said_after("tools") == [True, False]
