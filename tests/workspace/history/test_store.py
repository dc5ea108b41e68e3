import asyncio
import json
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from manager.base.masking import MASK
from manager.schema.values import Unparsed, decode, encode
from manager.workspace.history.masks import mask_arguments, refill
from manager.workspace.history.tables import Scope
from tests.support import plain_server, run_deck, until

SECRET = 'hunter2"é\\-93kd'


@pytest.fixture
def started(open_workspace):
    async def start(**entry):
        workspace = await open_workspace(plain=plain_server(**entry))
        await workspace.find("plain").start()
        return workspace, workspace.find("plain")

    return start


def on_disk(home):
    return b"".join(file.read_bytes() for file in (home / "deck").glob("history.sqlite*"))


async def test_every_outcome_comes_back_after_a_restart(started):
    workspace, server = await started()
    arguments = decode('{"z":1.50,"a":9007199254740993,"text":"\\ud800"}')
    calls = [
        server.call_tool("echo", arguments),
        server.call_tool("fail", {}),
        server.call_tool("refuse", {}),
    ]
    await asyncio.gather(*(call.wait() for call in calls))
    calls.append(server.call_tool("hang", {}))
    assert (await workspace.history.entries(Scope(server.key)))[0].status == "unfinished"
    calls[-1].cancel()
    calls.append(server.call_tool("crash", {"message": "disk full"}))
    await calls[-1].wait()
    await workspace.close()

    workspace, server = await started()
    past = [
        await workspace.history.call(entry) for entry in await workspace.history.entries(Scope(server.key))
    ]
    assert [(c.outcome, c.seconds, encode(c.params)) for c in past[::-1]] == [
        (c.outcome, c.seconds, encode(c.params)) for c in calls
    ]
    assert sys.platform == "win32" or stat.S_IMODE(workspace.history.file.path.stat().st_mode) == 0o600


async def test_commands_write_to_a_new_store_at_once(open_workspace, tmp_path):
    workspace = await open_workspace(plain=plain_server())
    words = ("call", "plain", "echo", "--config", tmp_path / "mcp.json")
    await asyncio.gather(*(asyncio.to_thread(run_deck, *words, f"count={n}") for n in range(3)))
    entries = await workspace.history.entries(Scope(workspace.find("plain").key, "echo"))
    assert sorted((e.preview, e.status) for e in entries) == [
        (f'{{"count":{n}}}', "success") for n in range(3)
    ]


async def test_secrets_stay_in_memory_and_a_mask_is_never_sent(started, home):
    workspace, server = await started(env={"API_KEY": "sk-93kd-abcdef"})
    arguments = {"password": SECRET, "db": {"url": "pg://u:93kdpw@h/d", "n": 1}, "text": "x sk-93kd-abcdef"}
    await server.call_tool("echo", arguments).wait()
    workspace.drafts.put(server, "echo", arguments)
    (entry,) = await workspace.history.entries(Scope(server.key))
    stored = await workspace.history.arguments(entry)
    assert stored["password"] == MASK
    assert refill(server, stored) == (arguments, [])
    assert workspace.drafts.get(server, "echo") == arguments
    await workspace.close()
    assert b"93kd" not in on_disk(home)

    workspace, server = await started()
    await workspace.drafts.load()
    assert refill(server, stored) == ({"db": {"n": 1}}, ["/password", "/db/url", "/text"])
    assert workspace.drafts.get(server, "echo") == {"db": {"n": 1}}


async def test_a_secret_is_not_guessed(open_workspace):
    server = (await open_workspace(plain=plain_server())).find("plain")
    bob = mask_arguments(server, "echo", {"user": "bob", "password": "abc", "passcode": 1234})
    assert bob == {"user": "bob", "password": MASK, "passcode": MASK}
    assert refill(server, bob | {"user": "ann"}) == ({"user": "ann"}, ["/password", "/passcode"])
    assert refill(server, bob)[0] == {"user": "bob", "password": "abc", "passcode": 1234}
    mask_arguments(server, "echo", {"user": "bob", "password": "xyz", "passcode": 1234})
    assert refill(server, bob)[1] == ["/password", "/passcode"]


async def test_form_values_are_kept_exactly(started):
    workspace, server = await started()
    typed = decode('{"z":1.50,"a":[9007199254740993,null],"s":""}')
    half = Unparsed.because('{"token": "abc', "unfinished")
    workspace.drafts.put(server, "echo", typed | {"half": half, "file": "x" * 200_000})
    workspace.drafts.put(server, "other", {"password": "typing"})
    await workspace.close()
    assert server.masker.mask("typing") == "typing"

    workspace, server = await started()
    await workspace.drafts.load()
    assert encode(workspace.drafts.get(server, "echo")) == encode(typed)
    assert workspace.drafts.get(server, "fail") is None


async def test_the_oldest_are_dropped_and_a_large_result_is_whole(started):
    workspace, server = await started()
    workspace.history.max_bytes = 2_000_000
    for size in (800_000, 800_001, 800_002, 2_500_000):
        await server.call_tool("big", {"size": size}).wait()
        entries = await workspace.history.entries(Scope(server.key))
        assert len(entries) == (2 if size in (800_001, 800_002) else 1)
    assert len(json.loads(await workspace.history.outcome_bytes(entries[0]))["content"][0]["text"]) == size


@pytest.mark.parametrize("cause", ["newer", "damaged", "cannot be written"])
async def test_an_unusable_store_is_left_untouched(started, home, cause):
    path = home / "deck" / "history.sqlite"
    path.parent.mkdir()
    if cause == "newer":
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    elif cause == "damaged":
        path.write_bytes(b"not a database" * 100)
    else:
        path.mkdir()
    before = path.is_file() and path.read_bytes()
    workspace, server = await started()
    await server.call_tool("echo", {}).wait()
    assert [entry.status for entry in await workspace.history.entries(Scope(server.key))] == ["success"]
    assert cause in workspace.history.fault
    await workspace.history.clear()
    await workspace.close()
    assert (path.is_file() and path.read_bytes()) == before


async def test_a_locked_store_delays_no_call_and_loses_none(started, monkeypatch):
    monkeypatch.setattr("manager.workspace.history.file.LAST_WAIT_SECONDS", 0)
    workspace, server = await started()
    await workspace.history.extent(Scope(server.key))
    with closing(sqlite3.connect(workspace.history.file.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        await server.call_tool("echo", {}).wait()
        assert "locked" in await until(lambda: workspace.history.fault)
    assert [entry.status for entry in await workspace.history.entries(Scope(server.key))] == ["success"]
    assert workspace.history.fault is None


async def test_memory_only_and_clear_leave_nothing_on_disk(started, home):
    workspace, server = await started()
    history = workspace.history
    for tool in ("echo", "fail"):
        await server.call_tool(tool, {"text": f"first-{tool}" * 5000}).wait()
    await history.clear(Scope(server.key, "echo"))
    assert [entry.tool_name for entry in await history.entries(Scope(server.key))] == ["fail"]
    history.keep_on_disk = False
    await server.call_tool("echo", {"text": "later"}).wait()
    workspace.drafts.put(server, "echo", {"text": "later"})
    assert [entry.preview for entry in await history.entries(Scope(server.key))] == ['{"text":"later"}']
    await workspace.close()
    assert [word in on_disk(home) for word in (b"first-echo", b"first-fail", b"later")] == [
        False,
        True,
        False,
    ]
