"""Servers that are killed, restarted or cut off: the state stays true, and no tool runs twice."""

import asyncio
from contextlib import closing

import pytest

from manager.client.remote import streamable
from manager.traffic.records import Query
from manager.workspace.states import Failed, Running
from tests.client.remote.calls import every_kind, outcome, refusing, text_of
from tests.servers.faulty_http import event, text_result
from tests.support import recorded, until


async def recovery(server):
    await until(lambda: any(server.notes) and not server.notes[-1])
    assert isinstance(server.state, Running)


async def slow_call(server, **arguments):
    call = server.call_tool("slow", arguments)
    await until(lambda: call.progress)
    return call


@every_kind
@pytest.mark.parametrize("primed", [False, True])
async def test_a_server_killed_mid_call_fails_the_call_and_ends_in_error(faulty, connect, kind, primed):
    remote = faulty(kind, unasked=False)
    server = await connect(remote)
    call = await slow_call(server, primed=primed)
    remote.kill()
    assert "connection" in (await outcome(call)).reason
    await until(lambda: isinstance(server.state, Failed))
    assert any("Reconnecting" in note for note in server.notes)


@every_kind
async def test_a_server_that_goes_away_between_calls_ends_in_error(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    await until(lambda: remote.streams)
    remote.kill()
    await until(lambda: isinstance(server.state, Failed))
    await server.close()
    assert "reconnecting" in [record["method"] for record in recorded() if record["kind"] == "event"]


@every_kind
@pytest.mark.parametrize("primed", [False, True])
async def test_a_restart_fails_the_call_in_flight_and_all_else_carries_on(faulty, connect, kind, primed):
    remote = faulty(kind)
    server = await connect(remote)
    call = await slow_call(server, primed=primed)
    remote.kill()
    remote.tools = [{"name": "new"}]
    remote.start()
    assert "not sent again" in (await outcome(call)).reason
    await recovery(server)
    await until(lambda: server.tool("new") and remote.streams)
    assert await text_of(server.call_tool("echo", {})) == "{}"
    assert remote.ran == ["slow", "echo"]


@every_kind
async def test_a_cut_stream_fails_its_call_which_is_not_sent_again(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    call = await slow_call(server)
    remote.cut()
    assert "not sent again" in (await outcome(call)).reason
    await recovery(server)
    await until(lambda: remote.streams)
    assert len(remote.sent("tools/call")) == 1


async def test_a_server_that_comes_back_in_the_other_era_ends_in_error(faulty, connect):
    remote = faulty("stateless")
    server = await connect(remote)
    await until(lambda: remote.streams)
    remote.kind = "handshake"
    remote.cut()
    await until(lambda: isinstance(server.state, Failed))


async def test_a_cut_stream_with_event_ids_is_resumed(faulty, connect):
    remote = faulty()
    server = await connect(remote)
    call = await slow_call(server, primed=True)
    answer = {"jsonrpc": "2.0", "id": remote.sent("tools/call")[0].message["id"], "result": text_result("on")}
    remote.resumable = lambda: event(answer)
    remote.cut()
    assert await text_of(call) == "on"
    assert remote.ran == ["slow"]


async def test_a_call_is_polled_for_as_long_as_the_server_asks(faulty, connect, monkeypatch):
    monkeypatch.setattr(streamable, "LEAST_RETRY_SECONDS", 0)
    monkeypatch.setattr(streamable, "_RESUMPTIONS_IN_A_ROW", 5)
    remote = faulty()
    server = await connect(remote)
    assert await text_of(server.call_tool("polled", {"polls": 22})) == "resumed"
    assert len(remote.sent("tools/call")) == 1
    assert not any(server.notes)


@pytest.mark.parametrize("kind", ["handshake", "stateless"])
async def test_a_stream_that_ends_with_no_answer_fails_the_call(faulty, connect, kind):
    server = await connect(faulty(kind))
    assert "before the server answered" in (await outcome(server.call_tool("silent", {}))).reason


@pytest.mark.parametrize("kind", ["handshake", "sse"])
async def test_calls_that_meet_an_expired_session_share_one_new_one(faulty, connect, kind):
    remote = faulty(kind, unasked=False)
    server = await connect(remote, type="sse" if kind == "sse" else "http")
    remote.sessions.clear()
    calls = [server.call_tool("echo", {"n": n}) for n in range(5)]
    assert await asyncio.gather(*map(text_of, calls)) == [f'{{"n": {n}}}' for n in range(5)]
    assert len(remote.ran) == 5
    assert len(remote.sent("initialize")) == 2


async def test_a_server_that_forgets_each_session_at_once_ends_in_error(faulty, connect):
    remote = faulty()
    server = await connect(remote)
    remote.intercept = refusing(404, "tools/call")
    assert "404" in (await outcome(server.call_tool("echo", {}))).reason
    await until(lambda: isinstance(server.state, Failed))
    assert len(remote.sent("initialize")) == 2


async def test_a_session_refused_with_400_is_renewed_but_the_call_is_not_sent_again(faulty, connect):
    remote = faulty()
    server = await connect(remote)
    error = {"jsonrpc": "2.0", "error": {"code": -32000, "message": "No valid session ID provided"}}
    remote.intercept = refusing(400, "tools/call", error)
    assert "not sent again" in (await outcome(server.call_tool("echo", {}))).reason
    assert (len(remote.sent("initialize")), len(remote.sent("tools/call"))) == (2, 1)


@every_kind
@pytest.mark.parametrize("status", [403, 429, 500, 503])
async def test_a_refused_call_fails_with_the_status_and_the_server_runs_on(faulty, connect, kind, status):
    remote = faulty(kind)
    server = await connect(remote)
    remote.intercept = refusing(status, "tools/call")
    assert f"HTTP {status}" in (await outcome(server.call_tool("echo", {}))).reason
    remote.intercept = lambda *_: False
    assert await text_of(server.call_tool("echo", {})) == "{}"
    assert len(remote.sent("tools/call")) == 2
    assert not any(server.notes)


@pytest.mark.parametrize(
    ("status", "content_type", "body"),
    [(200, "text/html", b"<html>"), (200, "application/json", b'{"ok": 1}'), (202, "application/json", b"")],
)
async def test_an_answer_that_is_not_mcp_fails_the_call(faulty, connect, status, content_type, body):
    remote = faulty()
    server = await connect(remote)
    remote.intercept = refusing(status, "tools/call", body, kind=content_type)
    assert "other than MCP" in (await outcome(server.call_tool("echo", {}))).reason
    assert isinstance(server.state, Running)


async def failure_on_record(server):
    """Why the one call that was made ended, as the traffic has it."""
    store = server.context.traffic
    await asyncio.to_thread(store.flush)
    assert not recorded("--filter", "is:pending method:tools/call")
    (request,) = recorded("--filter", "kind:request method:tools/call")
    with closing(store.reader()) as reader:
        related = reader.related(request["id"])
        *_, (tool,) = reader.statistics(Query())
    assert (related.response, related.request.is_cancelled, tool.errors) == (None, False, 1)
    return related.failure.summary


@every_kind
async def test_a_refused_call_is_not_left_pending_in_the_traffic(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    remote.intercept = refusing(500, "tools/call")
    await outcome(server.call_tool("echo", {}))
    assert "HTTP 500" in await failure_on_record(server)


@every_kind
async def test_a_call_whose_stream_is_cut_is_not_left_pending_in_the_traffic(faulty, connect, kind):
    remote = faulty(kind)
    server = await connect(remote)
    call = await slow_call(server)
    remote.cut()
    await outcome(call)
    assert "before the server answered" in await failure_on_record(server)


@pytest.mark.parametrize("status", [200, 400])
async def test_an_error_with_a_null_id_ends_its_call_in_the_traffic(faulty, connect, status):
    remote = faulty()
    server = await connect(remote)
    error = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "No"}}
    remote.intercept = refusing(status, "tools/call", error)
    await outcome(server.call_tool("echo", {}))
    assert "does not bear its id" in await failure_on_record(server)


@every_kind
async def test_a_start_and_a_stop_mid_call_leave_no_failed_request(faulty, connect, kind):
    server = await connect(faulty(kind))
    await asyncio.to_thread(server.context.traffic.flush)
    assert not recorded("--filter", "is:pending method:server/discover")
    await slow_call(server)
    await server.close()
    assert not recorded("--filter", "method:failed is:error")
