import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw

from manager.cli.results import print_result
from manager.workspace import result_data, results
from manager.workspace.result_checks import check_result
from manager.workspace.tools import Tool

LIST = {"type": "array", "uniqueItems": True, "items": {"$ref": "#/$defs/row"}}
ROWS = {"properties": {"rows": LIST}, "$defs": {"row": {"properties": {"n": {"multipleOf": 0.01}}}}}


def raw(value):
    return Raw(json.dumps(value))


def against(schema, value):
    return check_result(raw({"content": [], "structuredContent": value}), "tools/call", schema)


@pytest.mark.parametrize(
    ("result", "fault"),
    [
        ([], "The result must be an object."),
        ({}, 'The result has no "content" array.'),
        ({"content": [{}], "task": "mine"}, 'content[0]: "type" is missing.'),
        ({"content": [], "isError": 1}, '"isError" must be true or false.'),
        ({"content": [{"type": "video"}]}, 'content[0]: "video" is not a type of content block.'),
        ({"content": [{"type": "text", "text": 5}]}, 'content[0]: "text" must be a string.'),
        ({"content": [{"type": "image", "data": "QQ=="}]}, 'content[0]: "mimeType" is missing.'),
        ({"content": [{"type": "audio", "mimeType": "a/b", "data": "QQ"}]}, "not valid base64"),
        ({"content": [{"type": "resource", "resource": {"uri": "a:b"}}]}, 'neither a "text" nor a "blob"'),
    ],
)
def test_a_break_of_the_protocol_is_named(result, fault):
    (found,) = check_result(raw(result), "tools/call").faults
    assert fault in str(found)


def test_only_an_error_may_omit_the_structured_content():
    assert "is missing" in check_result(raw({"content": []}), "tools/call", {}).faults[0].message
    report = check_result(raw({"content": [], "isError": True}), "tools/call", {})
    assert (report.faults, report.matches) == ((), False)


def test_a_large_value_is_checked_to_its_end():
    rows = [{"n": n / 100} for n in range(6000)]
    assert against(ROWS, {"rows": rows}).matches
    assert "$.rows[6000].n" in against(ROWS, {"rows": [*rows, {"n": 0.001}]}).faults[0].message
    assert "must all differ" in against(ROWS, {"rows": [*rows, {"n": 1}]}).faults[0].message


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "other.json"},
        {"$ref": "#"},
        {"type": "thing"},
        {"patternProperties": {"(a+)+$": {}}, "unevaluatedProperties": False},
        {"properties": {"a": {"pattern": "("}}},
        "object",
    ],
)
def test_a_rule_that_was_not_applied_is_no_match(schema):
    report = against(schema, {"a": "b"})
    assert (report.matches, report.faults) == (False, ())
    assert report.unchecked.startswith("Not fully checked")


@given(
    st.binary(max_size=40),
    st.sampled_from([1, 20_000]),
    st.sampled_from([base64.b64encode, base64.encodebytes]),
)
def test_base64_decodes_across_slices(seed, times, encode):
    block = results.Binary(raw(encode(seed * times).decode()), "Image")
    assert result_data.whole(block) == seed * times


@pytest.mark.parametrize("as_json", [False, True])
def test_the_command_line_prints_the_result_and_its_faults(capsys, as_json):
    tool = Tool(raw({"name": "t", "outputSchema": {"required": ["b"]}}))
    print_result(raw({"content": [], "structuredContent": {"a": 1}}), as_json=as_json, tool=tool)
    printed = capsys.readouterr()
    assert '"a": 1' in printed.out
    assert printed.err == "Fault: Breaks the output schema at $: 'b' is a required property\n"


@pytest.mark.parametrize(
    ("result", "printed"),
    [
        ({"contents": [{"uri": "a:b", "text": "hi"}], "ttlMs": 0}, "hi\n"),
        (
            {"contents": [{"uri": "a:b", "text": "hi"}, {"uri": "a:c", "blob": "QQ=="}]},
            "[Resource · a:b]\nhi\n[Resource · a:c · 1 B]\n",
        ),
        (
            {"description": "D", "messages": [{"role": "user", "content": {"type": "text", "text": "Q"}}]},
            "[Description]\nD\n[User]\nQ\n",
        ),
    ],
)
def test_resources_and_prompts_print_readably(capsys, result, printed):
    print_result(raw(result), as_json=False)
    assert capsys.readouterr().out == printed
