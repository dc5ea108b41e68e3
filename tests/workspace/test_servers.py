import asyncio
import json
import sys

import pytest

from manager.base.errors import DeckError
from manager.base.folders import RESOURCES
from manager.workspace.call import Answered, Cancelled, Lost, Refused
from manager.workspace.states import Failed, Running, Starting, Stopped
from tests.support import files_holding, is_gone, plain_server, recorded, until

CALCULATOR = {"command": sys.executable, "args": [str(RESOURCES / "examples" / "calculator.py")]}


@pytest.fixture
def started(open_workspace):
    async def start(entry=None, era=None):
        server = (await open_workspace(demo=entry or plain_server())).find("demo")
        await server.start(era)
        return server

    return start


async def said(server, tool, **arguments):
    outcome = await server.call_tool(tool, arguments).wait()
    assert isinstance(outcome, Answered), outcome
    return json.loads(bytes(outcome.result).decode(errors="replace"))["content"][0]["text"]


async def stored(condition):
    """Waits until the traffic in the store meets a condition, and returns it."""
    for _ in range(50):
        records = await asyncio.to_thread(recorded)
        if condition(records):
            return records
    pytest.fail("the traffic never met the condition")


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
async def test_every_handshake_revision_works(started, revision):
    server = await started(plain_server("--revision", revision))
    assert server.state.info.revision == revision
    assert '"arguments":{"text":"hi"}' in await said(server, "echo", text="hi")


async def test_a_server_that_refuses_the_handshake_is_spoken_to_statelessly(started):
    server = await started(plain_server("--stateless-only"))
    assert server.state.info.revision == "2026-07-28"
    meta = json.loads(await said(server, "echo"))["params"]["_meta"]
    assert meta["io.modelcontextprotocol/protocolVersion"] == "2026-07-28"


@pytest.mark.parametrize(("era", "revision"), [("handshake", "2025-11-25"), ("stateless", "2026-07-28")])
async def test_either_era_can_be_forced_on_an_sdk_server(started, era, revision):
    server = await started(CALCULATOR, era)
    assert (server.state.info.revision, server.state.info.name) == (revision, "calculator")
    assert await said(server, "add", a=2, b=3) == "5"


async def test_a_forced_era_is_kept_and_never_falls_back(open_workspace):
    (await open_workspace(demo=plain_server("--stateless-only"))).find("demo").choose_era("handshake")
    server = (await open_workspace(demo=plain_server("--stateless-only"))).find("demo")
    await server.start()
    assert "refused initialize" in server.state.diagnosis.cause
    assert is_gone(server.process.pid)


async def test_an_unknown_revision_is_named(started):
    server = await started(plain_server("--revision", "1999-01-01"))
    assert "1999-01-01" in server.state.diagnosis.cause


async def test_a_slow_start_stays_starting_with_its_stderr_and_can_be_cancelled(open_workspace, tmp_path):
    server = (await open_workspace(demo=plain_server("--wait-for", tmp_path / "go"))).find("demo")
    starting = asyncio.ensure_future(server.start())
    await until(lambda: server.stderr_tail() == ["Downloading packages"])
    assert isinstance(server.state, Starting)
    await server.stop()
    await starting
    assert server.state == Stopped() and is_gone(server.process.pid)
    (tmp_path / "go").touch()
    await server.start()
    assert isinstance(server.state, Running)


@pytest.mark.parametrize("turns", range(8))
async def test_a_start_can_be_cancelled_at_any_moment(open_workspace, turns):
    server = (await open_workspace(demo=plain_server())).find("demo")
    starting = asyncio.ensure_future(server.start())
    for _ in range(turns + 1):
        await asyncio.sleep(0)
    await server.stop()
    await starting
    assert server.state == Stopped()
    assert server.process is None or is_gone(server.process.pid)


async def test_a_second_start_joins_the_first(open_workspace):
    server = (await open_workspace(demo=plain_server())).find("demo")
    await asyncio.gather(server.start(), server.start())
    records = await stored(lambda records: any(r["method"] == "tools/list" for r in records))
    assert [r["method"] for r in records if r["kind"] == "event"] == ["started"]


async def test_stopping_one_server_leaves_another_working(open_workspace):
    workspace = await open_workspace(a=plain_server(), b=plain_server())
    a, b = workspace.servers
    await a.start()
    await b.start()
    await a.stop()
    assert is_gone(a.process.pid)
    assert "still here" in await said(b, "echo", text="still here")


@pytest.mark.parametrize(("code", "words"), [(7, "code 7"), (-9, "signal SIGKILL")])
async def test_a_crash_fails_calls_at_once_and_says_why(started, code, words):
    server = await started()
    waiting = server.call_tool("hang", {})
    outcome = await server.call_tool("crash", {"message": "disk full", "code": code}).wait()
    assert isinstance(outcome, Lost) and words in outcome.reason and "disk full" in outcome.stderr
    assert await waiting.wait() == outcome
    await until(lambda: isinstance(server.state, Failed))
    assert words in server.state.diagnosis.summary and "disk full" in server.state.diagnosis.evidence


async def test_a_server_that_exits_cleanly_is_stopped(started):
    server = await started()
    assert "code 0" in (await server.call_tool("crash", {"code": 0}).wait()).reason
    await until(lambda: isinstance(server.state, Stopped))


async def test_a_missing_program_is_an_error_that_names_it(started):
    server = await started({"command": "no-such-program-anywhere"})
    assert "no-such-program-anywhere" in server.state.diagnosis.cause


async def test_all_pages_are_listed(started):
    whole, paged = await started(), await started(plain_server("--page-size", 2))
    assert [tool.name for tool in await paged.tools.get()] == [tool.name for tool in await whole.tools.get()]
    assert len(paged.tools.items) > 10


async def test_a_cursor_that_repeats_is_refused(started):
    server = await started(plain_server("--endless-pages"))
    with pytest.raises(DeckError, match="'again' repeats"):
        await server.tools.get()
    assert isinstance(server.state, Running)


async def test_odd_tools_hide_no_others(started):
    server = await started(plain_server("--odd-tools"))
    names = [tool.name for tool in await server.tools.get()]
    assert names[:8] == ["echo", "no_schema", "list_schema", "circular", "cut", "", "", "getenv"]


@pytest.mark.parametrize("options", [(), ("--stateless-only",)])
async def test_the_tool_list_follows_change_notices(started, options):
    server = await started(plain_server(*options))
    await said(server, "grow")
    await until(lambda: server.tools.items[-1].name == "sprout")


async def test_progress_shows_and_a_late_reply_to_a_cancelled_call_is_only_logged(started):
    server = await started()
    call = server.call_tool("hang", {})
    await until(lambda: call.progress)
    assert (call.progress.done, call.progress.total) == (3, 10)
    call.cancel()
    assert await call.wait() == Cancelled()
    assert "next" in await said(server, "echo", text="next")
    records = await stored(lambda records: any("too late" in r["text"] for r in records))
    assert "notifications/cancelled" in [r["method"] for r in records]
    assert call.outcome == Cancelled()


async def test_a_tool_error_differs_from_a_protocol_error(started):
    server = await started()
    assert (await server.call_tool("fail", {}).wait()).is_error
    refused = await server.call_tool("refuse", {}).wait()
    assert isinstance(refused, Refused) and (refused.code, refused.message) == (-32602, "not today")


@pytest.mark.parametrize(
    "result",
    ['{"content":[{"type":"hologram"}],"n":9007199254740993}', "[]", "null", '{"a":1.50,"isError":true}'],
)
async def test_a_result_that_breaks_the_protocol_arrives_as_sent(started, result):
    outcome = await (await started()).call_tool("verbatim", {"result": result}).wait()
    assert bytes(outcome.result).decode() == result
    assert outcome.is_error == ("isError" in result)


async def test_arguments_are_sent_unconverted(started):
    arguments = {"a": None, "b": 2**70, "c": 1.0, "d": {"e": None, "_meta": []}, "f": "é\n"}
    line = await said(await started(), "echo", **arguments)
    assert json.loads(line)["params"]["arguments"] == arguments and '"c":1.0' in line


async def test_stray_output_and_bad_bytes_do_not_break_the_connection(started):
    server = await started(plain_server("--banner"))
    assert await said(server, "garble") == "caf\ufffd"
    assert "later" in await said(server, "echo", text="later")
    records = await stored(lambda records: any("later" in r["text"] for r in records))
    noise = [r["text"] for r in records if r["kind"] == "stdout"]
    assert noise == ["Listening on stdio", "", "\ufffd\ufffd stray", ""]


async def test_a_50_mb_line_arrives_whole(started):
    assert len(await said(await started(), "big", size=50_000_000)) == 50_000_000


async def test_a_megabyte_of_stderr_is_drained_into_the_traffic(started):
    assert await said(await started(), "shout", size=1_000_000) == "done"
    await stored(lambda records: sum(r["kind"] == "stderr" for r in records) == 10_000)


@pytest.mark.parametrize(("method", "expected"), [("ping", '"result":{}'), ("made/up", '"code":-32601')])
async def test_a_request_from_the_server_gets_an_answer(started, method, expected):
    assert expected in await said(await started(), "ask", method=method)


async def test_a_secret_reaches_the_server_and_the_live_result_but_not_the_store(started, home):
    server = await started(plain_server(env={"API_KEY": "canary-7f3a9c51"}))
    assert await said(server, "getenv", name="API_KEY") == "canary-7f3a9c51"
    await stored(lambda records: sum("API_KEY" in r["text"] for r in records) == 2)
    assert not files_holding(home, "canary-7f3a9c51")
