"""A stdio server that breaks the rules leaves nothing waiting."""

import pytest

from manager.workspace.call import Answered, Lost
from tests.asking import results, scripted
from tests.servers.wayward import wayward
from tests.support import is_gone, run_deck, until, write_config


@pytest.mark.parametrize(
    ("fault", "status", "told"),
    [
        ("null-id", 1, "Protocol error -32600: Invalid Request"),
        ("null-id-at-start", 3, "refused initialize: Invalid Request"),
        ("dies-before-list", 3, "no database"),
        ("closes-stdout", 3, "closed its stdout"),
        ("closes-stdin", 3, "closed its stdin"),
        ("no-jsonrpc", 1, 'lacks "jsonrpc"'),
    ],
)
def test_a_call_ends_and_says_why(tmp_path, fault, status, told):
    config = write_config(tmp_path / "mcp.json", wayward=wayward(fault))
    done = run_deck("call", "wayward", "work", "--config", config, "--timeout", 60)
    assert done.returncode == status
    assert told in done.stderr


def test_a_call_that_ends_while_its_server_is_well_exits_with_1(tmp_path):
    script = {"tools/call": results({"resultType": "task", "taskId": "t", "status": "cancelled"})}
    config = write_config(tmp_path / "mcp.json", s=scripted(tmp_path, script))
    done = run_deck("call", "s", "required", "--config", config, "--protocol", "stateless")
    assert (done.returncode, done.stderr.strip()) == (1, "The server cancelled the task.")


async def test_an_error_about_a_notification_fails_no_request(open_workspace):
    (server,) = (await open_workspace(wayward=wayward("refuses-notices"))).servers
    await server.start()
    assert [tool.name for tool in await server.tools.get()] == ["work"]
    server.connection.announce_roots()
    assert isinstance(await server.call_tool("work", {}).wait(), Answered)


async def test_a_server_that_stops_reading_can_be_stopped(open_workspace):
    (server,) = (await open_workspace(wayward=wayward("stops-reading"))).servers
    await server.start()
    await server.tools.get()
    call = server.call_tool("work", {"text": "x" * 1_000_000})
    await until(lambda: call.seconds > 0.1)
    await server.stop()
    assert isinstance(call.outcome, Lost)
    assert is_gone(server.process.pid)
