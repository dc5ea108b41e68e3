import json

import pytest
from msgspec import Raw

from manager.cli.results import print_result
from manager.workspace import results

IMAGE = {"type": "image", "mimeType": "image/png", "data": "A" * 4000}


def raw(value):
    return Raw(json.dumps(value))


def text(said, **more):
    return {"type": "text", "text": said, **more}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"structuredContent": 1, "content": [text("a")], "isError": False}, ["Text", "Structured content"]),
        ({"content": [IMAGE, text("a", annotations={})]}, ["Image", "Text", "annotations of the text"]),
        (
            {"content": [text(5), 7, {}], "extra": 1, "isError": 1},
            ["text", "Block", "Block", "extra", "isError"],
        ),
        ({"content": "bare", "_meta": {}}, ["content", "_meta"]),
        ({"content": [], "resultType": "complete"}, []),
        ([1], ["Result"]),
        (None, ["Result"]),
    ],
)
def test_every_part_is_in_a_block(result, expected):
    assert [block.title for block in results.blocks(raw(result))] == expected


def test_a_repeated_key_hides_nothing():
    item = b'{"type":"text","text":"a","text":"b"}'
    assert [bytes(block.value) for block in results.blocks(Raw(b'{"content":[%s]}' % item))] == [item]


@pytest.mark.parametrize(
    ("content", "structured", "printed"),
    [
        ([text("5")], {"result": 5}, "5\n"),
        ([text("hi")], {"result": "hi"}, "hi\n"),
        ([text("a"), text("b")], {"result": ["a", "b"]}, "a\nb\n"),
        ([text('{"a": "é"}')], {"a": "é"}, '{"a": "é"}\n'),
        ([text("1")], {"result": True}, '1\n{\n  "result": true\n}\n'),
        ([], {"n": 2**70}, f'{{\n  "n": {2**70}\n}}\n'),
        ([text("\x1b]0;x\x07"), IMAGE], 1, "\\x1b]0;x\\x07\n[Image · image/png · 3.0 KB]\n1\n"),
    ],
)
def test_a_result_prints_readably(capsys, content, structured, printed):
    print_result(raw({"content": content, "structuredContent": structured}), as_json=False)
    assert capsys.readouterr().out == printed


def test_json_prints_as_sent_but_cannot_steer_a_terminal(capsys):
    print_result(Raw('{"b": 1.50,"b":"é\x9b\x7f"}'), as_json=True)
    assert capsys.readouterr().out == '{"b": 1.50,"b":"é\\u009b\\u007f"}\n'
