from contextlib import closing
from fnmatch import fnmatchcase
from operator import eq, ge, gt, le, lt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.masking import Masker
from manager.traffic.filter import And, Compare, Field, Is, Not, Or, Text, parse, to_text
from manager.traffic.filter.parser import MAX_DEPTH, MAX_TERMS
from manager.traffic.records import Query
from manager.traffic.store import TrafficStore
from tests.traffic.support import call, ids, line, records


@pytest.fixture(scope="module")
def mixed():
    """Every sort of record, in blocks of two, so that a wrongly skipped block shows."""
    with closing(TrafficStore(on_disk=False)) as store, pytest.MonkeyPatch.context() as patch:
        for module in ("tables", "scan", "search", "upkeep"):
            patch.setattr(f"manager.traffic.{module}.BLOCK_BITS", 1)
        one, two = store.recorder("1", "École", Masker()), store.recorder("2", "a_b", Masker())
        one.event("started")
        one.to_server(line(id=0, method="initialize", params={"clientInfo": {"name": "Code"}}))
        one.to_server(call(1, "add") + call("x", "sub") + call(3, "slow"))
        two.stderr(b"add\n\n" + b"long " * 1000 + b"\n")
        two.to_server(call(1, "Add"))
        one.to_server(line(method="notifications/cancelled", params={"requestId": 3}))
        one.from_server(line(id=1, result={}) + b"noise\n" + line(id="x", error={"code": 1}))
        two.from_server(line(id=9, result={}) + line(id=1, method="ping"))
        two.event("exited", error=True)
        store.flush()
        store.pin([3, 7])
        store.add_problems([(12, "noise", "Not MCP.", "Use stderr.")])
        yield store


def holds(node, record, text):
    match node:
        case And(terms) | Or(terms):
            return (all if isinstance(node, And) else any)(holds(term, record, text) for term in terms)
        case Not(term):
            return not holds(term, record, text)
        case Text(words):
            return words in text.lower()
        case Is(flag):
            return bool(record.problems if flag == "problem" else getattr(record, f"is_{flag}"))
        case Field(name, pattern):
            value = getattr(record, {"id": "rpc_id", "dir": "direction"}.get(name, name))
            return value is not None and fnmatchcase(str(value).strip('"').lower(), pattern.lower())
        case Compare(name, op, number):
            value = {"size": record.size, "since": 1, "ms": record.seconds}[name]
            return value is not None and {"<": lt, "<=": le, "=": eq, ">=": ge, ">": gt}[op](value, number)


TERMS = """add long server:éCOLE server:a_b server:a*  server:a client:code client:* run:2 method:tools/*
    method:* method:ping tool:ADD tool:s* tool:* kind:response kind:stderr dir:to_server id:1 id:X id:*
    is:error is:pending is:cancelled is:pinned is:problem ms:>=0 ms:>9000000 size:>60 size:<=3 size:=5
    since:9h since:>9h"""
FILTERS = st.recursive(
    st.sampled_from(TERMS.split()).map(parse),
    lambda inner: inner.map(Not) | st.tuples(inner, inner).map(And) | st.tuples(inner, inner).map(Or),
    max_leaves=5,
)


def check(store, node):
    reader = store.reader()
    expected = [each.id for each in records(store) if holds(node, each, reader.text(each.id).decode())]
    assert ids(store, text=to_text(node)) == expected
    newest_first = list(reader.matches(Query(text=to_text(node)), backwards=True))
    assert [found for batch in reversed(newest_first) for found in batch] == expected


@pytest.mark.parametrize("text", TERMS.split())
def test_each_term_and_its_negation(mixed, text):
    check(mixed, parse(text))
    check(mixed, Not(parse(text)))


@given(FILTERS)
def test_a_filter_matches_what_it_says(mixed, node):
    check(mixed, node)


def test_a_tool_or_a_duration_gives_the_request_and_its_response(mixed):
    assert ids(mixed, text="tool:add run:1") == [3, 11]
    assert ids(mixed, text="ms:>=0") == [3, 4, 11, 13]
    assert ids(mixed, text="is:pending") == [2, 9, 15]
    assert ids(mixed, text="is:cancelled") == [5, 10]


@pytest.mark.parametrize("leaf", ["-Grüße", "-id:é*", "-is:pending", "-client:x"])
def test_the_largest_filters_fit_in_sqlite(mixed, leaf):
    deep = leaf
    for _ in range(MAX_DEPTH - 1):
        deep = f"{leaf} or {leaf} ({deep})"
    wide = leaf
    for _ in range(3):
        wide = f"({wide}) or ({wide}) ({wide})"
    for _ in range(MAX_DEPTH - 4):
        wide = f"{leaf} or {leaf} ({wide})"
    for text in (deep, wide, " ".join([leaf] * MAX_TERMS)):
        assert ids(mixed, text=text, server_key="1")


def test_values_for_completion(mixed):
    reader = mixed.reader()
    assert reader.values("server") == ["a_b", "École"]
    assert reader.values("client") == ["Code"]
    assert sorted(reader.values("tool")) == ["Add", "add", "slow", "sub"]
    assert {"ping", "tools/call", "exited"} < set(reader.values("method"))
    assert sorted(reader.values("id")) == ["0", "1", "3", "9", "x"]
    assert reader.values("dir") == ["to_server", "from_server"]
