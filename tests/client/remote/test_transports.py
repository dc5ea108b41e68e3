"""A server that works, over each transport."""

import asyncio
import json
import threading

import pytest

from manager.client.remote import events, keeper, streamable
from manager.schema.values import decode
from manager.workspace.call import Cancelled, Lost, Refused
from manager.workspace.resend import send_as_typed
from manager.workspace.states import Failed, Running, Stopped
from tests.client.remote.calls import every_kind, outcome, refusing, text_of
from tests.support import recorded, run_deck, until

every_body = pytest.mark.parametrize(
    ("kind", "as_json"), [("handshake", False), ("handshake", True), ("stateless", False), ("sse", False)]
)


@every_body
async def test_arguments_go_out_as_entered_and_ten_megabytes_come_back(faulty, connect, kind, as_json):
    remote = faulty(kind, as_json=as_json)
    server = await connect(remote)
    assert server.state.info.stateless == (kind == "stateless")
    typed = '{"a":1.50,"b":9007199254740993,"c":1e400,"d":"é\\ud800"}'
    await outcome(server.call_tool("echo", decode(typed.encode())))
    assert typed.encode() in remote.sent("tools/call")[0].body
    assert await text_of(server.call_tool("big", {"size": 10_000_000})) == "x" * 10_000_000


@every_kind
async def test_a_flood_is_kept_whole_and_in_order(faulty, connect, kind):
    server = await connect(faulty(kind))
    assert await text_of(server.call_tool("flood", {"count": 20_000})) == "done"
    await server.close()
    logs = [json.loads(each["text"]) for each in recorded() if each["method"] == "notifications/message"]
    assert [log["params"]["data"] for log in logs] == [f"line {n}" for n in range(20_000)]


@every_body
async def test_a_message_over_the_limit_is_refused(faulty, connect, monkeypatch, kind, as_json):
    monkeypatch.setattr(events, "MAX_MESSAGE_BYTES", 100_000)
    server = await connect(faulty(kind, as_json=as_json))
    assert "over the limit" in (await outcome(server.call_tool("big", {"size": 300_000}))).reason
    await until(lambda: isinstance(server.state, Failed))


@every_kind
async def test_a_change_of_tools_arrives_unasked(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    await until(lambda: remote.streams)
    remote.tools = [{"name": "new"}]
    remote.tell("notifications/tools/list_changed")
    await until(lambda: server.tool("new"))


@every_kind
async def test_cancel_is_told_in_the_way_of_the_era(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    call = server.call_tool("slow", {})
    await until(lambda: call.progress)
    call.cancel()
    if kind == "stateless":
        await until(remote.hung_up.is_set)
        assert not remote.sent("notifications/cancelled")
    else:
        [notice] = await until(lambda: remote.sent("notifications/cancelled"))
        assert notice.message["params"]["requestId"] == remote.sent("tools/call")[0].message["id"]
    remote.release.set()
    assert await text_of(server.call_tool("echo", {})) == "{}"
    assert call.outcome == Cancelled()
    assert not any(server.notes)


async def test_a_session_is_named_in_every_request_and_ended_on_stop(faulty, connect):
    remote = faulty()
    server = await connect(remote, "handshake")
    await until(lambda: remote.streams)
    await server.stop()
    first, *later = remote.seen
    assert first.message["method"] == "initialize"
    assert not [name for name in first.headers if name.lower().startswith("mcp-")]
    assert {seen.verb for seen in later} == {"GET", "POST", "DELETE"}
    assert {seen.headers["Mcp-Session-Id"] for seen in later} == set(remote.sessions)
    assert {seen.headers["MCP-Protocol-Version"] for seen in later} == {"2025-11-25"}


@every_kind
async def test_stop_ends_though_the_server_answers_nothing(faulty, connect, monkeypatch, kind):
    monkeypatch.setattr(streamable, "DELETE_SECONDS", 0.1)
    remote = faulty(kind)
    server = await connect(remote)
    remote.intercept = lambda *_: remote.release.wait()
    call = server.call_tool("echo", {})
    await until(lambda: remote.sent("tools/call"))
    await server.stop()
    assert server.state == Stopped()
    assert isinstance(call.outcome, Lost)


async def test_a_start_that_gets_no_answer_can_be_cancelled(faulty, open_workspace):
    remote = faulty()
    remote.intercept = lambda *_: remote.release.wait()
    server = (await open_workspace(s={"url": remote.url})).find("s")
    starting = asyncio.ensure_future(server.start("handshake"))
    await until(lambda: remote.seen)
    await server.stop()
    await starting
    assert server.state == Stopped()
    assert len(remote.seen) == 1


async def test_stateless_requests_mirror_their_method_name_and_marked_arguments(faulty, connect):
    remote = faulty("stateless")
    marked = {"region": {"type": "string", "x-mcp-header": "Region"}}
    broken = {"size": {"type": "object", "x-mcp-header": "Size"}}
    remote.tools = [
        {"name": name, "inputSchema": {"type": "object", "properties": properties}}
        for name, properties in (("echo", marked), ("broken", broken))
    ]
    server = await connect(remote)
    await outcome(server.call_tool("echo", {"region": "é\r\nX: 1"}))
    headers = remote.sent("tools/call")[0].headers
    assert headers["MCP-Protocol-Version"] == "2026-07-28"
    assert (headers["Mcp-Method"], headers["Mcp-Name"]) == ("tools/call", "echo")
    assert headers["Mcp-Param-Region"] == "=?base64?w6kNClg6IDE=?="
    assert [tool.name for tool in server.tools.items] == ["echo"]
    assert "not valid Unicode" in (await outcome(server.call_tool("echo", {"region": "\ud800"}))).reason


async def test_a_server_that_ignores_the_probe_gets_the_handshake(faulty, connect, monkeypatch):
    monkeypatch.setattr(keeper, "PROBE_SECONDS", 0.2)
    remote = faulty()
    remote.intercept = lambda _, seen: (
        seen.message.get("method") == "server/discover" and remote.release.wait()
    )
    assert (await connect(remote)).state.info.revision == "2025-11-25"


@pytest.mark.parametrize(("kind", "era"), [("handshake", "stateless"), ("stateless", "handshake")])
async def test_a_forced_era_is_the_only_one_tried(faulty, connect, kind, era):
    remote = faulty(kind)
    assert isinstance((await connect(remote, era)).state, Failed)
    assert len(remote.seen) == 1


@pytest.mark.parametrize(("status", "tries_sse"), [(500, False), (403, False), (404, True), (405, True)])
async def test_only_a_wrong_transport_answer_falls_back_to_sse(faulty, connect, status, tries_sse):
    remote = faulty()
    remote.intercept = refusing(status, None)
    server = await connect(remote)
    assert str(status) in repr(server.state.diagnosis)
    assert bool(remote.verbs("GET")) == tries_sse


async def test_the_type_sse_opens_with_its_stream(faulty, connect):
    remote = faulty("sse")
    assert isinstance((await connect(remote, type="sse")).state, Running)
    assert [seen.message.get("method") for seen in remote.seen[:2]] == [None, "initialize"]


async def test_a_json_rpc_error_with_status_400_and_no_id_is_the_answer(faulty, connect):
    remote = faulty("stateless")
    server = await connect(remote)
    error = {"jsonrpc": "2.0", "id": None, "error": {"code": -32602, "message": "No"}}
    remote.intercept = refusing(400, "tools/call", error)
    refusal = await outcome(server.call_tool("echo", {}))
    assert isinstance(refusal, Refused)
    assert refusal.code == -32602


@every_kind
async def test_a_line_goes_out_as_typed(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    lines = {b"{not json", b'{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": 1}'}
    for line in lines:
        send_as_typed(server, line.decode())
    await until(lambda: lines <= {seen.body for seen in remote.seen})


async def test_the_servers_request_is_answered_during_a_call(faulty, connect):
    remote, answered = faulty(), threading.Event()
    server = await connect(remote)

    def intercept(handler, seen):
        if seen.message.get("id") == "theirs":
            answered.set()
        elif seen.message.get("method") == "tools/call":
            handler.open_stream()
            handler.chunk(b'data: {"jsonrpc":"2.0","id":"theirs","method":"ping"}\n\n')
            answered.wait()
            handler.respond(seen.message, handler.chunk)  # and the stream is left open
            return True
        return False

    remote.intercept = intercept
    assert await text_of(server.call_tool("echo", {})) == "{}"


def test_a_command_says_that_it_fell_back_to_sse(faulty):
    done = run_deck("tools", faulty("sse").url, "--transport", "http")
    assert done.returncode == 0
    assert "The older HTTP+SSE transport is used" in done.stderr
