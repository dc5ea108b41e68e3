import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.workspace import tokens
from manager.workspace.prompts import Prompt
from manager.workspace.resources import Template
from manager.workspace.tools import Tool
from tests.offering import LIBRARY, Script, notify
from tests.support import plain_server, until

VISITS = "library://visits"


def raw(value, **options):
    return msgspec.Raw(json.dumps(value, **options).encode())


@pytest.mark.parametrize(
    ("template", "values", "uri", "required"),
    [
        ("x://{a}/{b-c}", {"a": "é /", "b-c": "1"}, "x://%C3%A9%20%2F/1", ["a", "b-c"]),
        ("file:///{+path}", {"path": "a/b c"}, "file:///a/b%20c", ["path"]),
        ("x://s{?q,tag*}", {"tag": ["a", "b"]}, "x://s?tag=a&tag=b", []),
        ("x://{id:2}{/parts*}", {"id": "abc", "parts": ["1", "2"]}, "x://ab/1/2", ["id", "parts"]),
        ("x://{id:many}", {}, "x://{id:many}", []),
    ],
)
def test_templates_expand(template, values, uri, required):
    listed = Template(raw({"uriTemplate": template}))
    assert (listed.uri(values), listed.input_schema["required"]) == (uri, required)


@given(st.text("{}+#./;?&*:,=|!@a1%- "), st.text(max_size=5))
def test_any_template_gives_a_form_and_a_uri(template, text):
    listed = Template(raw({"uriTemplate": "x:" + template}))
    assert listed.uri({blank.name: [text] if blank.many else text for blank in listed.blanks})[:2] == "x:"


def test_odd_prompt_arguments_are_left_out():
    prompt = Prompt(
        raw({"arguments": [None, {"name": 1}, {"name": "a", "required": "yes", "description": 2}]})
    )
    assert (prompt.input_schema["properties"], prompt.input_schema["required"]) == (
        {"a": {"type": "string"}},
        [],
    )


def test_cost_counts_only_what_a_model_is_sent():
    tool = {"name": "a", "description": "café " * 100, "inputSchema": {"type": "object"}}
    padded = Tool(raw({**tool, "outputSchema": {"description": "x" * 999}}, indent=8))
    assert 100 < tokens.estimate(padded) == tokens.estimate(Tool(raw(tool, ensure_ascii=False))) < 200
    assert [tokens.rounded(number) for number in (7, 94, 12_345)] == ["7", "94", "12,000"]


async def test_a_stateless_server_tells_of_changes_and_updates_across_a_restart(open_workspace):
    server = (await open_workspace(it=LIBRARY)).find("it")
    server.choose_era("stateless")
    await server.start()
    offerings, subscriptions = server.offerings, server.offerings.subscriptions
    await offerings.resources.get(), await offerings.prompts.get()
    await subscriptions.follow(server.connection, VISITS)
    await server.call_tool("acquire", {}).wait()
    await until(lambda: (len(offerings.resources.items), len(offerings.prompts.items)) == (3, 2))
    await server.restart()
    assert not subscriptions.updated_at
    while not subscriptions.updated_at:  # until it has subscribed again
        await server.call_tool("visit", {}).wait()
    await subscriptions.unfollow(server.connection, VISITS)
    await server.call_tool("visit", {}).wait()
    assert (subscriptions.uris, subscriptions.updated_at) == (set(), {})


async def test_a_handshake_server_is_subscribed_to_again_unless_it_refuses(open_workspace, tmp_path):
    script = Script(tmp_path, {"resources": {"subscribe": True}}, {"resources/subscribe": {}})
    server = (await open_workspace(it=script.entry)).find("it")
    await server.start()
    subscriptions = server.offerings.subscriptions
    await subscriptions.follow(server.connection, "x://a")
    await notify(server, "resources/updated", uri="x://ab")
    assert not subscriptions.updated_at
    await notify(server, "resources/updated", uri="x://a/part")
    assert list(subscriptions.updated_at) == ["x://a"]
    Script(tmp_path, {"resources": {}}, {})
    await server.restart()
    await until(lambda: not subscriptions.uris)


async def test_a_refused_subscription_says_so(open_workspace):
    server = (await open_workspace(it=plain_server())).find("it")
    await server.start()
    with pytest.raises(DeckError, match="refused resources/subscribe"):
        await server.offerings.subscriptions.follow(server.connection, "x://a")
    assert not server.offerings.subscriptions.uris


@pytest.mark.parametrize("era", ["handshake", "stateless"])
async def test_completions_take_the_other_values_as_context(open_workspace, era):
    server = (await open_workspace(it=LIBRARY)).find("it")
    await server.start(era)
    for item in (*await server.offerings.templates.get(), *await server.offerings.prompts.get()):
        assert await item.complete(server, "shelf", "s", {}) == ["sea"]
        assert await item.complete(server, "title", "ty", {"shelf": "sea"}) == ["typhoon"]
    await server.stop()
    assert await item.complete(server, "shelf", "s", {}) == []
