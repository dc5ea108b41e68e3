import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.masking import Masker
from manager.traffic.filter import quote
from manager.traffic.records import REQUEST, RESPONSE, Query
from manager.traffic.summary import LENGTH, summarize
from tests.traffic.support import call, ids, line, records, texts


def test_pairs_are_per_run_direction_and_type_of_id(store, recorder):
    recorder.to_server(call(1, "add"))
    recorder.from_server(line(id=1, method="roots/list") + line(id="1", result={}))
    store.recorder("key", "demo", Masker()).from_server(line(id=1, result={}))
    assert [record.seconds for record in records(store)] == [None] * 4
    recorder.to_server(line(id=1, result={"roots": []}))
    recorder.from_server(line(id=1, result={"content": [], "isError": True}))
    found, reader = records(store), store.reader()
    pairs = [(each.request, each.response) for each in (reader.related(record.id) for record in found)]
    paired = [(request.id, response.id) if request and response else None for request, response in pairs]
    assert paired == [(1, 6), (2, 5), None, None, (2, 5), (1, 6)]
    assert [record.method for record in found[2:]] == [None, None, "roots/list", "tools/call"]
    assert [record.id for record in found if record.is_error] == [6]
    assert found[0].seconds == found[5].seconds == pytest.approx(found[5].time - found[0].time, abs=1e-4)


@pytest.mark.parametrize(
    ("method", "members", "expected"),
    [
        ("tools/call", {"params": {"name": "find", "arguments": {"q": "é", "n": 2}}}, 'find q="é" n=2'),
        ("tools/list", {"result": {"tools": [{}] * 700}}, "700 tools"),
        ("tools/call", {"error": {"code": 1, "message": "no\nway"}}, "error: no way"),
        ("tools/call", {"result": {"content": [{"text": "bad"}], "isError": True}}, "error: bad"),
        ("tools/call", {"result": {"content": [], "structuredContent": {"a": 1}}}, '{"a": 1}'),
        ("initialize", {"result": {"serverInfo": {"name": "tickets", "version": "0.4"}}}, "tickets 0.4"),
        ("notifications/message", {"params": {"level": "info", "data": "\x1b[31mhi"}}, "hi"),
        ("notifications/progress", {"params": {"progress": 3, "total": 9}}, "3 of 9"),
    ],
)
def test_summaries(store, recorder, method, members, expected):
    if "params" not in members:
        recorder.to_server(line(id=1, method=method))
    recorder.from_server(line(method=method, **members) if "params" in members else line(id=1, **members))
    assert records(store)[-1].summary == expected


KEYS = st.sampled_from(["name", "arguments", "content", "text", "tools", "data", "message", "_meta"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.sampled_from(["tools/call", "tools/list", "initialize", "notifications/message"]), VALUES)
def test_any_body_has_a_summary_of_one_short_line(method, body):
    for kind, text in [
        (REQUEST, line(method=method, params=body)),
        (RESPONSE, line(result=body)),
        (RESPONSE, line(error=body)),
    ]:
        words = summarize(kind, method, text)
        assert len(words) <= LENGTH
        assert "\n" not in words


@pytest.mark.parametrize("padding", ["", " " * 9000], ids=["short", "long"])
def test_text_is_literal_and_caseless(store, recorder, padding):
    lines = ["100%", "a_b", "axb", "it's", 'say "hi"', "c:\\x^", "ÉCOLE [1]*", "日本語", "nul\0then"]
    recorder.stderr("".join(f"{padding}{text}\n" for text in lines).encode())
    recorder.from_server(line(method="note", params={"data": padding + "Grüße"}))
    expected = {"%": 1, "A_B": 2, "'": 4, '"HI"': 5, "\\X^": 6, "école [1]*": 7, "本": 8, "then": 9}
    for text, record_id in {**expected, "grüße": 10}.items():
        assert ids(store, text=quote(text)) == [record_id], text
    assert ids(store, text=quote("é*")) == ids(store, text=quote("' OR 1=1 --")) == []


def test_a_response_is_found_by_its_method(store, recorder):
    recorder.to_server(call(1, "add"))
    recorder.from_server(line(id=1, result={}))
    assert ids(store, text="tools/call") == [1, 2]


def test_servers_kinds_and_resuming(store, recorder, monkeypatch):
    monkeypatch.setattr("manager.traffic.scan.STEP_RECORDS", 2)
    recorder.stderr(b"one\n\n")
    store.recorder("other", "demo", Masker()).stderr(b"x\n" * 5)
    recorder.event("exited", "code 1", error=True)
    store.recorder("key", "renamed", Masker()).stderr(b"y" * 9000 + b"\ntwo\n")
    assert ids(store, server_key="key") == [1, 2, 8, 9, 10]
    assert ids(store, server_name="demo", kinds=frozenset({"event"})) == [8]
    assert ids(store, server_name="nobody") == ids(store, kinds=frozenset()) == []
    reader = store.reader()
    assert [n for batch in reader.matches(Query(server_key="key"), 1, 8) for n in batch] == [2, 8]
    assert list(reader.matches(Query(), after=7)) == [range(8, 11)]
    assert texts(store, server_key="key", kinds=frozenset({"stderr"})) == [b"one", b"", b"y" * 9000, b"two"]
    assert [(r.id, r.summary) for r in reader.records([8, 99, 1])] == [(8, "code 1"), (1, "one")]


def test_a_large_integer_id_pairs(store, recorder):
    recorder.to_server(line(id=2**70, method="ping"))
    recorder.from_server(line(id=2**70, result={}))
    assert json.loads(store.reader().text(records(store)[1].id))["id"] == 2**70
    assert store.reader().related(1).response.id == 2
