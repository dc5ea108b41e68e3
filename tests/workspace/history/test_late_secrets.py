"""A tool returns a key as plain text, and only its next use shows that it is a secret."""

import json

from manager.agent.conversation import Conversation
from manager.agent.entries import UserText
from manager.agent.store import ConversationStore
from manager.agent.toolbox import Toolbox
from manager.base.masking import MASK
from manager.workspace.history.masks import refill
from manager.workspace.history.tables import PIECE_BYTES, Scope
from tests.support import files_holding, plain_server, recorded, run_deck, until, write_config
from tests.traffic.support import call

KEY = "zq7-canary-4f9a1c22e07b"
GIVER = plain_server(env={"MADE": KEY})


def files_with_it(home):
    return [path.name for path in files_holding(home / "deck", KEY[:8])]


async def started(open_workspace):
    workspace = await open_workspace(giver=GIVER, taker=plain_server())
    for server in workspace.servers:
        await server.start()
    return workspace, *workspace.servers


def test_across_two_commands(tmp_path, home):
    config = ["--config", write_config(tmp_path / "mcp.json", giver=GIVER, taker=plain_server())]
    assert KEY in run_deck("call", "giver", "getenv", "name=MADE", *config).stdout
    assert sorted(files_with_it(home)) == ["history.sqlite", "traffic.sqlite"]
    assert KEY in run_deck("call", "taker", "echo", f"api_key={KEY}", *config).stdout
    assert files_with_it(home) == []
    assert [record["text"] for record in recorded("--filter", "kind:stderr")] == [f"MADE is {MASK}"]


async def test_through_a_tap(home):
    tap = ["tap", "--name", "giver", "--", GIVER["command"], *GIVER["args"]]
    assert KEY in run_deck(*tap, input=call(1, "echo", text=KEY).decode()).stdout
    await until(lambda: len(recorded("--filter", KEY)) == 2)
    assert KEY in run_deck(*tap, input=call(1, "echo", api_key=KEY).decode()).stdout
    await until(lambda: not files_with_it(home))
    await until(lambda: len(recorded("--filter", "tool:echo")) == 4)


async def test_in_calls_forms_and_conversations(open_workspace, home):
    workspace, giver, taker = await started(open_workspace)
    cut = {"text": "x" * 175 + KEY}
    await giver.call_tool("echo", cut).wait()
    astride = json.dumps("x" * (PIECE_BYTES - 12) + KEY)
    await giver.call_tool("verbatim", {"result": astride}).wait()
    workspace.drafts.put(giver, "echo", {"text": KEY, "count": 3})
    workspace.drafts.flush()
    chats = ConversationStore(workspace)
    chat = chats.keep(Conversation(Toolbox(workspace)))
    chat.entries.append(UserText("x" * 68 + KEY))
    chat.progressed.emit()
    await chats.flush()
    await workspace.history.extent(Scope(giver.key))

    await taker.call_tool("echo", {"api_key": KEY}).wait()
    long, short = await workspace.history.entries(Scope(giver.key))
    assert await workspace.history.outcome_bytes(long) == astride.replace(KEY, MASK).encode()
    assert short.preview.endswith(f"x{MASK}…")
    assert refill(giver, await workspace.history.arguments(short)) == (cut, [])
    assert [each.title for each in await chats.list()] == ["x" * 68 + MASK + "…"]
    await workspace.close()
    assert files_with_it(home) == []

    workspace, giver, _ = await started(open_workspace)
    await workspace.drafts.load()
    assert workspace.drafts.get(giver, "echo") == {"count": 3}


async def test_it_is_still_known_after_a_restart_of_its_server(open_workspace, home):
    workspace, giver, _ = await started(open_workspace)
    await giver.call_tool("echo", {"api_key": KEY}).wait()
    await giver.restart()
    assert KEY.encode() in bytes((await giver.call_tool("getenv", {"name": "MADE"}).wait()).result)
    await workspace.close()
    assert files_with_it(home) == []
