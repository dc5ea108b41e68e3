"""A server with no open stream: its death is noticed, and its life leaves no trace."""

import asyncio

import pytest

from manager.client.remote import lookout
from manager.workspace.states import Failed, Running
from tests.client.remote.calls import outcome, refusing, text_of
from tests.support import recorded, until

streamable = pytest.mark.parametrize("kind", ["handshake", "stateless"])


@pytest.fixture
def idle(faulty, connect, monkeypatch):
    monkeypatch.setattr(lookout, "NEAR_KNOCK_SECONDS", 0.02)
    monkeypatch.setattr(lookout, "FAR_KNOCK_SECONDS", 0.02)

    async def started(kind):
        remote = faulty(kind, unasked=False)
        server = await connect(remote)
        await until(lambda: server.tools.items)
        await knocks(remote)
        return remote, server

    return started


async def knocks(remote):
    """Waits for several connections in a row that bring no request."""
    seen, connections = None, 0
    while seen != len(remote.seen):
        seen, connections = len(remote.seen), remote.connections + 4
        await until(lambda wanted=connections: remote.connections >= wanted)


async def records(server):
    await asyncio.to_thread(server.context.traffic.flush)
    return await asyncio.to_thread(recorded)


@streamable
async def test_its_death_is_noticed_with_no_request(idle, kind):
    remote, server = await idle(kind)
    remote.kill()
    await until(lambda: isinstance(server.state, Failed))
    assert server.state.diagnosis.kind == "connection-refused"


@streamable
async def test_it_is_sent_nothing_and_nothing_is_recorded(idle, kind):
    remote, server = await idle(kind)
    before = len(remote.seen), await records(server)
    await knocks(remote)
    assert (len(remote.seen), await records(server)) == before
    assert isinstance(server.state, Running) and not any(server.notes)
    assert await text_of(server.call_tool("echo", {})) == "{}"


@streamable
async def test_one_on_another_machine_is_pinged_in_case_a_gateway_hides_its_death(idle, monkeypatch, kind):
    monkeypatch.setattr(lookout, "_is_this_machine", lambda _: False)
    remote, server = await idle(kind)
    remote.intercept = refusing(502, None)
    monkeypatch.setattr(lookout, "PING_SECONDS", 0)
    await until(lambda: isinstance(server.state, Failed))
    assert "gateway" in server.state.diagnosis.cause


@streamable
async def test_a_gateway_that_refuses_a_call_and_then_a_ping_ends_in_error(idle, kind):
    remote, server = await idle(kind)
    remote.intercept = refusing(502, None)
    assert "HTTP 502" in (await outcome(server.call_tool("echo", {}))).reason
    await until(lambda: isinstance(server.state, Failed))
    assert len(remote.sent("tools/call")) == 1
