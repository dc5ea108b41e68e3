"""Rounds and tasks, against a server that plays a script."""

import json

import pytest

from manager.client.calling import MAX_ROUNDS
from manager.client.held_tasks import HeldTasks
from manager.client.questions import Unanswerable, UrlQuestion
from manager.workspace import controls
from manager.workspace.call import Cancelled, Lost, Refused
from manager.workspace.settings import PREFER_TASKS
from tests.asking import DONE, FORM, both_eras, results, scripted, sent
from tests.support import until

ACCEPTED = {"action": "accept", "content": {"size": 3}}


@pytest.fixture
def start(open_workspace, tmp_path):
    async def started(era, script):
        workspace = await open_workspace(s=scripted(tmp_path, script))
        server = workspace.find("s")
        await server.start(era)
        server.close = workspace.close
        return server

    return started


def task(status, **more):
    return {"taskId": "t1", "status": status, "pollInterval": 1, "pollIntervalMs": 1, **more}


def handle(era, **more):
    working = task("working", **more)
    return {"task": working} if era == "handshake" else {"resultType": "task", **working}


async def result_of(call):
    return json.loads(bytes((await call.wait()).result))


async def test_each_round_has_a_new_id_and_carries_only_the_latest_state_and_answers(start):
    state = ' {"a": 1.0} \\ é\n'
    asks = {"resultType": "input_required", "inputRequests": {"q": FORM}}
    waits = {"resultType": "input_required", "requestState": ""}
    server = await start(
        "stateless", {"tools/call": results(asks | {"requestState": state}, waits, asks, DONE)}
    )
    assert await result_of(server.call_tool("required", {"n": 1})) == DONE  # it has no resultType
    await server.close()
    calls = sent("tools/call")
    assert len({call["id"] for call in calls}) == 4
    base = {"name": "required", "arguments": {"n": 1}}
    assert [{key: value for key, value in call["params"].items() if key != "_meta"} for call in calls] == [
        base,
        base | {"requestState": state, "inputResponses": {"q": ACCEPTED}},
        base | {"requestState": ""},
        base | {"inputResponses": {"q": ACCEPTED}},
    ]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"inputRequests": {"q": FORM}}, f"after {MAX_ROUNDS} rounds"),
        ({}, "sent no"),
        ({"inputRequests": {"q": {"method": "made/up"}}}, "does not answer 'made/up'"),
        ({"inputRequests": {"q": {"method": "elicitation/create", "params": 7}}}, "requestedSchema"),
    ],
)
async def test_rounds_that_lead_nowhere_end_the_call(start, more, reason):
    server = await start("stateless", {"tools/call": results({"resultType": "input_required", **more})})
    assert reason in (await server.call_tool("x", {}).wait()).reason


async def test_a_core_task_is_polled_and_asks_while_its_result_is_fetched(start):
    script = {
        "tools/call": results(handle("handshake", statusMessage="Reading")),
        "tasks/get": results(task("input_required", pollInterval=60_000)),
        "tasks/result": [[FORM | {"id": "q"}]],
        "reply": results(DONE),
    }
    server = await start("handshake", script)
    call, seen = server.call_tool("required", {}), []
    call.changed.connect(lambda: seen.append(call.status))
    assert await result_of(call) == DONE
    assert seen[:3] == ["Task working: Reading", "Task needs input", "Waiting for your answer"]
    await server.close()
    assert sent("tools/call")[0]["params"]["task"] == {}
    assert [reply["result"] for reply in sent()] == [ACCEPTED]
    assert not sent("tasks/cancel")


async def test_an_optional_task_is_asked_for_only_by_choice(start):
    server = await start("handshake", {"tools/call": results(DONE)})
    await server.call_tool("optional", {}).wait()
    server.choose(PREFER_TASKS, True)
    assert await result_of(server.call_tool("optional", {})) == DONE
    await server.call_tool("forbidden", {}).wait()
    await server.close()
    assert ["task" in call["params"] for call in sent("tools/call")] == [False, True, False]


async def test_an_extension_task_has_each_question_answered_once(start):
    asking = task("input_required", inputRequests={"q": FORM})
    polls = results(asking, asking, task("completed", result=DONE))
    server = await start("stateless", {"tools/call": results(handle("stateless")), "tasks/get": polls})
    assert await result_of(server.call_tool("x", {})) == DONE
    await server.close()
    (update,) = (message["params"] for message in sent("tasks/update"))
    assert (update["taskId"], update["inputResponses"]) == ("t1", {"q": ACCEPTED})
    declared = update["_meta"]["io.modelcontextprotocol/clientCapabilities"]
    assert declared["extensions"] == {"io.modelcontextprotocol/tasks": {}}


@both_eras
async def test_a_failed_task_gives_its_error_and_a_cancelled_one_says_so(start, era):
    error = {"code": -32000, "message": "no disk"}
    script = {
        "tools/call": results(handle(era)),
        "tasks/get": results(task("failed", error=error), task("cancelled", statusMessage="too slow")),
        "tasks/result": [[{"error": error}]],
    }
    server = await start(era, script)
    outcome = await server.call_tool("required", {}).wait()
    assert isinstance(outcome, Refused)
    assert outcome.message == "no disk"
    ended = Lost("The server cancelled the task: too slow", server_is_well=True)
    assert await server.call_tool("required", {}).wait() == ended


@both_eras
async def test_cancel_reaches_a_task_and_a_stop_ends_the_wait_for_one(start, era):
    slow = handle(era, pollInterval=1e30, pollIntervalMs=1e30)
    server = await start(era, {"tools/call": results(slow)})
    first, second = server.call_tool("required", {}), server.call_tool("required", {})
    await until(lambda: first.status == second.status == "Task working")
    first.cancel()
    assert await first.wait() == Cancelled()
    await server.close()
    assert isinstance(await second.wait(), Lost)
    assert [message["params"]["taskId"] for message in sent("tasks/cancel")] == ["t1"]
    assert not sent("tasks/get")


async def test_a_question_asked_as_a_task_is_polled_fetched_and_cancelled():
    async def work():
        return ACCEPTED

    held = HeldTasks()
    first, second = (held.begin(work)["task"]["taskId"] for _ in range(2))
    assert (await held.respond("tasks/cancel", second))["status"] == "cancelled"
    assert (await held.respond("tasks/get", first))["status"] == "working"
    assert (await held.respond("tasks/result", first))["content"] == {"size": 3}
    assert (await held.respond("tasks/get", first))["status"] == "completed"
    for method, task_id in [("tasks/result", second), ("tasks/cancel", first), ("tasks/get", "other")]:
        with pytest.raises(Unanswerable):
            await held.respond(method, task_id)


async def test_the_log_level_is_sent_only_once_chosen_and_again_at_each_start(start):
    server = await start("handshake", {})
    await controls.choose_log_level(server, "error")
    await server.restart()
    assert "answered ping in" in await controls.ping(server)
    await server.close()
    assert [message["params"]["level"] for message in sent("logging/setLevel")] == ["error", "error"]


async def test_a_stateless_server_gets_the_log_level_with_each_request(start):
    server = await start("stateless", {})
    await controls.choose_log_level(server, "error")
    assert "has no ping" in await controls.ping(server)
    await server.close()
    metas = [message["params"]["_meta"] for message in sent("server/discover")]
    assert [meta["io.modelcontextprotocol/logLevel"] for meta in metas] == ["debug", "error"]
    assert not sent("logging/setLevel")


@pytest.mark.parametrize(
    ("url", "host", "warning"),
    [
        ("https://Example.com:8443/a?b=c", "example.com", ""),
        ("http://127.0.0.1:9/", "127.0.0.1", ""),
        ("http://example.com/", "example.com", "not encrypted"),
        ("https://bank.example@other.example/", "other.example", "before the @"),
        ("https://ex\u0430mple.com/", "ex\u0430mple.com", "outside ASCII"),
        ("https://other.example\\@bank.example/", "", "does not open"),
        ("https://exa\nmple.com/", "", "does not open"),
        ("https://[oops/", "", "does not open"),
        ("file://localhost/notes.txt", "", "does not open"),
        ("javascript:void(0)", "", "does not open"),
    ],
)
def test_the_host_of_a_url(url, host, warning):
    question = UrlQuestion("", url)
    assert question.host == host
    assert warning in question.warning if warning else not question.warning
