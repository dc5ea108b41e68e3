import json

import pytest

from tests.workspace.problems.support import OBJECT, Talk, analysed

SECRET = "canary-91x7-secret"


def said(store):
    return [f"{problem.kind} {problem.sentence}" for problem in analysed(store)]


def having(**properties):
    return {**OBJECT, "properties": properties}


@pytest.mark.parametrize(
    ("tool", "kind", "words"),
    [
        ({"name": "my tool"}, "tool-name", "a space"),
        ({"name": "a/b"}, "tool-name", "'/'"),
        ({"name": "x" * 129}, "tool-name", "129 characters"),
        ({"name": None}, "tool-name", "missing"),
        ({"inputSchema": {}}, "invalid-schema", "no inputSchema"),
        ({"outputSchema": {"type": "array"}}, "invalid-schema", "no outputSchema"),
        ({"inputSchema": having(a={"type": "str"})}, "invalid-schema", "$.properties.a.type"),
        ({"inputSchema": having(a={"required": True})}, "invalid-schema", "$.properties.a.required"),
        ({"inputSchema": having(a="string")}, "invalid-schema", "is not a schema"),
        ({"inputSchema": having(a={"anyOf": []})}, "invalid-schema", "anyOf"),
        ({"inputSchema": having(a={"items": [{}]})}, "invalid-schema", "prefixItems"),
        ({"inputSchema": having(a={"$ref": "#/$defs/b"})}, "invalid-schema", "leads nowhere"),
    ],
)
def test_a_bad_tool(store, tool, kind, words):
    Talk(store).open().lists(tool)
    (problem,) = said(store)
    assert problem.startswith(kind) and words in problem


def test_a_schema_is_held_to_its_own_dialect(store):
    pair = having(a={"items": [{}, {}]}, b={"$ref": "#"}, c=True, d={"default": {"$ref": "#/x"}})
    Talk(store).open(revision="2025-06-18").lists({"inputSchema": pair})
    Talk(store).open().lists({"inputSchema": {**pair, "$schema": "http://json-schema.org/draft-07/schema#"}})
    assert said(store) == []


def test_the_schemas_of_real_servers_are_valid(store, shared):
    files = sorted((shared / "schemas").glob("*.json"))
    for path in files:
        listed = json.loads(path.read_text())
        Talk(store).open().lists(*(listed["tools"] if isinstance(listed, dict) else listed))
    assert files and said(store) == []


def test_a_name_repeats_across_pages_but_not_across_listings(store):
    talk, page = Talk(store).open(), {"tools": [{"name": "t", "inputSchema": OBJECT}]}
    talk.exchange("tools/list", page).exchange("tools/list", {**page, "nextCursor": "2"})
    assert said(store) == []
    talk.exchange("tools/list", page, cursor="2")
    assert said(store) == ['tool-name The server lists the tool "t" more than once.']


def test_output_is_held_to_the_schema_listed_before_a_restart_until_the_list_changes(store):
    talk = (
        Talk(store)
        .open({"tools": {"listChanged": True}})
        .lists({"outputSchema": having(n={"type": "integer"})})
    )
    talk.call(structuredContent={"n": 1}).call(isError=True)
    assert said(store) == []
    talk.call(structuredContent={"n": "1"}).call()
    talk.server(method="notifications/tools/list_changed")
    talk.call()
    wrong, missing = said(store)
    assert wrong.startswith("output-schema") and "$.n" in wrong and "is missing" in missing
    assert said(store) == [wrong, missing]


@pytest.mark.parametrize(
    ("secret", "rule", "value"),
    [
        (SECRET, {"pattern": "^canary"}, SECRET),
        (SECRET, {"minLength": 10}, SECRET),
        (SECRET, {"enum": [SECRET, "b"]}, SECRET),
        (SECRET, {"required": [SECRET], "propertyNames": {"pattern": "^c"}}, {SECRET: 1}),
        (SECRET, {"anyOf": [having(k={"minLength": 10}), {"required": ["z"]}]}, {"k": SECRET}),
        ("918273645546", {"type": "integer"}, 918273645546),
    ],
)
def test_a_mask_causes_no_problem(store, secret, rule, value):
    talk = Talk(store, secret).open().lists({"outputSchema": having(a=rule)}, {"name": f"x{secret}"})
    talk.call(structuredContent={"a": value})
    Talk(store, "QUJDREVGR0g5").open().call(
        content=[{"type": "image", "mimeType": "a/b", "data": "QUJDREVGR0g5"}]
    )
    assert said(store) == []


def test_a_mask_does_not_hide_a_wrong_type_beside_it(store):
    talk = Talk(store, SECRET).open().lists({"outputSchema": having(n={"type": "integer"})})
    talk.call(structuredContent={"key": SECRET, "n": "1"})
    (problem,) = said(store)
    assert "$.n" in problem


def test_shapes(store):
    Talk(store).open().call(content=[{"type": "text"}]).exchange("tools/list", {})
    Talk(store).discover().lists()
    block, listing, stateless = said(store)
    assert 'content[0]: "text" is missing' in block and '"tools" array' in listing and "ttlMs" in stateless


@pytest.mark.parametrize(
    ("kind", "length", "words"),
    [
        ("text", 100_000, None),
        ("text", 123_000, "30,000 tokens"),
        ("image", 10**6, None),
        ("image", 6 * 10**6, "image"),
    ],
)
def test_size(store, kind, length, words):
    block = {"type": kind, "mimeType": "image/png", "text" if kind == "text" else "data": "A" * length}
    Talk(store).open().call(content=[block], structuredContent={"copy": "A" * 90_000})
    assert [problem.startswith("too-large") and words in problem for problem in said(store)] == [True] * bool(
        words
    )
