import subprocess
import sys
from pathlib import Path

import pytest

from manager.workspace.call import Answered
from manager.workspace.problems.watch import ProblemWatch
from tests.support import SERVERS, plain_server, until
from tests.workspace.problems.support import Talk, analysed, found

CALCULATOR = Path(__file__).parents[3] / "resources" / "examples" / "calculator.py"
TICKET_CALLS = [
    ("search_tickets", {"query": "login"}),
    ("get_ticket", {"id": 1}),
    ("delete_ticket", {"id": 4102}),
]


@pytest.mark.parametrize("era", ["handshake", "stateless"])
@pytest.mark.parametrize(
    ("script", "calls"),
    [(CALCULATOR, [("add", {"a": 1, "b": 2}), ("add", {})]), (SERVERS / "tickets.py", TICKET_CALLS)],
)
async def test_a_correct_server_has_no_problems(open_workspace, era, script, calls):
    workspace = await open_workspace(demo={"command": sys.executable, "args": [str(script)]})
    server = workspace.find("demo")
    await server.start(era)
    for listing in server.offerings.listings:
        await listing.get()
    for name, arguments in calls:
        assert isinstance(await server.call_tool(name, arguments).wait(), Answered)
    await server.stop()
    assert analysed(workspace.traffic) == []


async def test_falling_back_to_the_stateless_protocol_is_no_fault_of_the_client(open_workspace):
    workspace = await open_workspace(demo=plain_server("--stateless-only"))
    await workspace.find("demo").start()
    await workspace.find("demo").tools.get()
    assert {problem.kind for problem in analysed(workspace.traffic)} == {"invalid-result"}


async def test_the_watch_marks_a_crash_but_not_a_stop(open_workspace):
    workspace = await open_workspace(demo=plain_server())
    server, watch = workspace.find("demo"), ProblemWatch(workspace.traffic)
    watch.start()
    try:
        await server.start()
        call = server.call_tool("hang", {})
        await until(lambda: call.progress)
        await server.restart()
        await server.call_tool("crash", {}).wait()
        await until(lambda: found(workspace.traffic))
    finally:
        watch.close()
    assert [problem.kind for problem in analysed(workspace.traffic)] == ["unanswered"]


async def test_the_watch_follows_a_run_as_it_goes_on(store):
    talk, watch = Talk(store).open(), ProblemWatch(store)
    watch.start()
    try:
        talk.server("one")
        await until(lambda: len(found(store)) == 1)
        talk.server(id=101, result={})
        await until(lambda: len(found(store)) == 2)
    finally:
        watch.close()
    assert [problem.kind for problem in analysed(store)] == ["not-mcp", "repeated-id"]


def test_the_analyser_is_light_to_import():
    heavy = {"asyncio", "mcp", "jsonschema"}
    code = f"import sys, manager.workspace.problems.analyser; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
