import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.process.exit import Exit
from manager.traffic.lints.conversation import MOST_STRAY_LINES, Conversation
from manager.workspace.problems.contents import Contents
from tests.workspace.problems.support import Talk, analysed

REFUSAL = {"code": -32601, "message": "no"}


def only(store, kind, *words):
    (problem,) = analysed(store)
    assert problem.kind == kind and problem.fix
    assert all(word in problem.sentence for word in words), problem.sentence


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ('{"id":1,"result":{}}', "malformed", 'without "jsonrpc"'),
        ('{"jsonrpc":"1.0","id":1,"result":{}}', "malformed", 'without "jsonrpc"'),
        ('{"jsonrpc":"2.0","id":1,"result":{},"error":null}', "malformed", "both"),
        ('{"jsonrpc":"2.0","id":1}', "malformed", 'no "method"'),
        ('{"jsonrpc":"2.0","id":1,"error":"broke"}', "malformed", '"code"'),
        ('{"jsonrpc":"2.0","id":1,"error":{"code":"5","message":"x"}}', "malformed", '"code"'),
        ('{"jsonrpc":"2.0","id":1,"result":{"a":NaN}}', "malformed", "not valid JSON"),
        ('{"jsonrpc":"2.0","id":1,"result":null}', "invalid-result", "must be an object"),
    ],
)
def test_a_broken_answer_has_one_problem_and_counts_as_an_answer(store, line, kind, words):
    talk = Talk(store).open()
    talk.client(id=1, method="ping")
    talk.server(line)
    talk.recorder.event("exited")
    only(store, kind, "The server", words)


@pytest.mark.parametrize("side", ["client", "server"])
@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ("Listening", "not-mcp", '"Listening"'),
        ("", "not-mcp", "blank line"),
        ('{"level":"info","id":4,"method":"GET"}', "not-mcp", "level"),
        ('{"jsonrpc":"2.0","id":null,"method":"ping"}', "malformed", "id is null"),
        ('{"jsonrpc":"2.0","id":1.5,"method":"ping"}', "malformed", "id is 1.5"),
        ('{"jsonrpc":"2.0","result":{}}', "malformed", "id is missing"),
        ('{"jsonrpc":"2.0","method":"x","params":[1]}', "malformed", '"params"'),
        ('{"jsonrpc":"2.0","method":7}', "malformed", '"method"'),
        ('{"jsonrpc":"2.0","id":"101","result":{}}', "unknown-id", '"101"'),
    ],
)
def test_the_sender_is_at_fault(store, side, line, kind, words):
    getattr(Talk(store).open(), side)(line)
    only(store, kind, f"The {side}", words)


def test_what_only_looks_wrong(store):
    talk = Talk(store).open()
    talk.server(id=None, error={"code": -32700, "message": "half \ud83d"})
    talk.server(id=101, method="ping")  # each side has ids of its own
    talk.client(id=101, result={})
    late, never = talk.ask("tools/call"), talk.ask("tools/call")
    for cancelled in (late, never):
        talk.client(method="notifications/cancelled", params={"requestId": cancelled})
    talk.server(id=late, result={"content": []})
    talk.ask("subscriptions/listen")
    talk.recorder.event("exited")
    assert analysed(store) == []


def test_a_flood_of_text_is_marked_only_so_far(store):
    Talk(store).server("\n".join(["noise"] * 5000))
    problems = analysed(store)
    assert len(problems) == MOST_STRAY_LINES + 1 and "the rest are not marked" in problems[-1].sentence


def test_a_second_answer(store):
    Talk(store).open().server(id=101, result={})
    only(store, "repeated-id", "The server answered id 101")


@pytest.mark.parametrize(("era", "kinds"), [(Talk.open, ["repeated-id"]), (Talk.discover, [])])
def test_an_id_is_free_again_only_without_a_session(store, era, kinds):
    talk = era(Talk(store))
    talk.last_id -= 1
    talk.call(resultType="complete")
    assert [problem.kind for problem in analysed(store)] == kinds


def test_a_request_is_unanswered_only_once_the_server_has_left(store):
    talk = Talk(store).open()
    talk.ask("tools/call")
    assert analysed(store) == []
    talk.recorder.event("exited")
    only(store, "unanswered", "The server never answered tools/call")


def test_stop_excuses_an_open_request_and_half_a_line(store):
    talk = Talk(store).open()
    talk.recorder.from_server(b'{"jsonrpc":"2.0","id":%d,"result":{"con' % talk.ask("tools/call"))
    talk.recorder.close()
    talk.recorder.event("stopped")
    assert analysed(store) == []


def test_a_run_with_lost_lines_is_not_blamed_for_them(store):
    talk = Talk(store).open()
    talk.ask("ping")
    talk.recorder.event("dropped")
    talk.server(id=5, result={})
    talk.recorder.event("exited")
    assert analysed(store) == []


@pytest.mark.parametrize(("answer", "side"), [({"result": {}}, "server"), ({"error": REFUSAL}, "client")])
def test_serving_the_undeclared_is_the_servers_fault_and_asking_in_vain_the_clients(store, answer, side):
    talk = Talk(store).open({"resources": {"subscribe": False}})
    talk.server(id=talk.ask("resources/subscribe"), **answer)
    only(store, "undeclared-capability", f"The {side} ", "resources.subscribe")


@pytest.mark.parametrize(
    ("client", "method", "params", "lacking"),
    [
        ({}, "roots/list", {}, "roots"),
        ({"sampling": {}}, "sampling/createMessage", {}, None),
        ({"sampling": {}}, "sampling/createMessage", {"tools": []}, "sampling.tools"),
        ({"elicitation": {}}, "elicitation/create", {}, None),
        ({"elicitation": {}}, "elicitation/create", {"mode": "url"}, "elicitation.url"),
        ({"elicitation": {"url": {}}}, "elicitation/create", {}, "elicitation.form"),
    ],
)
def test_a_servers_question_needs_the_clients_capability_in_both_eras(store, client, method, params, lacking):
    Talk(store).open(client=client).server(id=1, method=method, params=params)
    asking = {"resultType": "input_required", "inputRequests": {"a": {"method": method, "params": params}}}
    Talk(store).discover(client).exchange("tools/call", asking)
    said = f"The server used {method}, but the client did not declare the capability {lacking}."
    assert [problem.sentence for problem in analysed(store)] == ([said] * 2 if lacking else [])


@pytest.mark.parametrize(
    ("side", "method", "lacking"),
    [
        ("server", "notifications/tools/list_changed", "tools.listChanged"),
        ("server", "notifications/message", "logging"),
        ("client", "notifications/roots/list_changed", "roots.listChanged"),
    ],
)
def test_a_notification_needs_its_senders_capability(store, side, method, lacking):
    getattr(Talk(store).open(client={"roots": {}}), side)(method=method)
    declaring = Talk(store).open(
        {"tools": {"listChanged": True}, "logging": {}}, {"roots": {"listChanged": True}}
    )
    getattr(declaring, side)(method=method)
    only(store, "undeclared-capability", f"The {side} sent", lacking)


def test_completions_needed_no_capability_at_first(store):
    for revision in ("2024-11-05", "2025-03-26"):
        Talk(store).open(revision=revision).exchange("completion/complete", {"completion": {}})
    only(store, "undeclared-capability", "completions")


def test_a_stateless_server_sends_no_requests(store):
    Talk(store).discover().server(id=1, method="ping")
    only(store, "undeclared-capability", "stateless")


NAMES = [
    "tools",
    "name",
    "inputSchema",
    "outputSchema",
    "type",
    "$ref",
    "$schema",
    "properties",
    "content",
    "_meta",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "object", "#/a", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
)


@given(st.sampled_from(["initialize", "tools/list", "tools/call"]), VALUES, VALUES, st.integers(0, 200))
def test_any_json_gives_problems_that_can_be_stored(method, params, value, cut):
    contents = Contents(bool)
    conversation = Conversation(contents.check, contents.forget_tools)
    tools = {"tools": [{"name": "t", "inputSchema": {"type": "object", "properties": {"a": value}}}]}
    for result in (value, tools):
        lines = [{"id": 1, "method": method, "params": params}, {"id": 1, "result": result}, {"id": value}]
        for direction, line in zip((0, 1, 1), lines, strict=True):
            text = json.dumps({"jsonrpc": "2.0", **line}).encode()
            for sent in (text, text[:cut]):
                for problem in conversation.line(1, 0, direction, sent):
                    assert problem.sentence.encode().startswith((b"The server", b"The client"))


@pytest.mark.parametrize(("revision", "kinds"), [("2025-03-26", []), ("2025-06-18", ["malformed"])])
def test_a_batch_is_allowed_in_one_revision(store, revision, kinds):
    Talk(store).open(revision=revision).recorder.event("batch", "of 2 messages from the server")
    assert [problem.kind for problem in analysed(store)] == kinds


@pytest.mark.parametrize(("code", "kinds"), [(0, []), (-15, []), (1, ["unanswered"])])
def test_under_a_tap_only_a_crash_leaves_a_request_unanswered(store, code, kinds):
    talk = Talk(store, tap=True).open()
    talk.ask("tools/call")
    talk.recorder.event("exited", str(Exit.from_returncode(code)), error=code != 0)
    assert [problem.kind for problem in analysed(store)] == kinds
