"""The store's answer to a filter, against a plain reading of the same filter."""

import json
import operator
import re
import time
from contextlib import closing
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from manager.traffic.filter import And, Compare, Field, Is, Not, Or, Text, parse, to_text
from manager.traffic.filter.parser import MAX_DEPTH, MAX_TERMS
from manager.traffic.records import KINDS, Entry
from manager.traffic.store import TrafficStore
from tests.traffic.support import ids, records, texts

NOW = time.time()
NAMES = st.sampled_from(["add", "Add_1", "addx1", "été", "5%", "a[b]", "it's", "a b"])
PATTERNS = st.one_of(NAMES, st.sampled_from(["*", "ADD", "a*", "*1", "É*", "%", "_", "a[*", "1", "tools/*"]))
OPS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


def compares(name, numbers):
    return st.builds(Compare, st.just(name), st.sampled_from(list(OPS)), st.sampled_from(numbers))


TERMS = st.one_of(
    st.builds(Text, PATTERNS),
    st.builds(Field, st.sampled_from(["server", "method", "tool", "id", "client"]), PATTERNS),
    st.builds(Field, st.just("kind"), st.sampled_from(KINDS)),
    st.builds(Field, st.just("dir"), st.sampled_from(["to_server", "from_server"])),
    st.builds(Field, st.just("run"), st.sampled_from("123")),
    st.builds(Is, st.sampled_from(["error", "pending", "cancelled", "pinned", "problem"])),
    compares("ms", [0, 1_000_000, 3_000_000]),
    compares("size", [3, 60, 4000]),
    compares("since", [500, 9500]),
)


def grouped(inner):
    several = st.lists(inner, min_size=2, max_size=3).map(tuple)
    return st.one_of(st.builds(Not, inner), st.builds(And, several), st.builds(Or, several))


@st.composite
def traffic(draw):
    entries = []
    runs = draw(st.lists(st.tuples(NAMES, st.none() | NAMES), min_size=1, max_size=3))
    for age in range(draw(st.integers(8, 20)), 0, -1):
        run, name = draw(st.integers(0, len(runs) - 1)), draw(NAMES)
        rpc_id, padding = draw(st.sampled_from([1, 1, "1", "add"])), draw(st.sampled_from(["", "x" * 4000]))
        choices = [
            ("request", {"id": rpc_id, "method": "tools/call", "params": {"name": name}}),
            ("response", {"id": rpc_id, "result": {"text": name + padding}}),
            ("response", {"id": rpc_id, "error": {"code": 1, "message": name}}),
            ("notification", {"method": "notifications/cancelled", "params": {"requestId": rpc_id}}),
            ("stderr", None),
        ]
        kind, message = draw(st.sampled_from(choices))
        text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) if message else name + padding
        direction = "from_server" if kind in ("response", "stderr") else "to_server"
        server, client = runs[run]
        entries.append(Entry(int(NOW) - 1000 * age, server, kind, direction, None, text, run, client))
    return entries


def holds(node, record, text):
    match node:
        case And(terms) | Or(terms):
            return (all if isinstance(node, And) else any)(holds(each, record, text) for each in terms)
        case Not(inner):
            return not holds(inner, record, text)
        case Text(word):
            return word.lower() in f"{text}\n{record.method or ''}".lower()
        case Is(flag):
            return bool(record.problems) if flag == "problem" else getattr(record, f"is_{flag}")
        case Field(name, value):
            rpc_id = record.rpc_id and json.loads(record.rpc_id)
            actual = rpc_id if name == "id" else getattr(record, "direction" if name == "dir" else name)
            pattern = ".*".join(map(re.escape, value.split("*")))
            return actual is not None and bool(re.fullmatch(pattern, str(actual), re.IGNORECASE))
        case Compare(name, op, number):
            milliseconds = record.seconds and record.seconds * 1000
            actual = {"ms": milliseconds, "size": record.size, "since": time.time() - record.time}[name]
            return actual is not None and OPS[op](actual, number)


_stores = count()


@settings(max_examples=60)
@given(traffic(), st.lists(st.recursive(TERMS, grouped, max_leaves=5), min_size=10, max_size=10))
def test_the_store_finds_what_a_plain_reading_finds(tmp_path, entries, trees):
    with closing(TrafficStore(tmp_path / f"{next(_stores)}.sqlite")) as store:
        store.import_records(entries)
        store.pin([2, 5])
        store.add_problems([(3, "kind", "sentence", "fix")])
        rows = list(zip(records(store), map(bytes.decode, texts(store)), strict=True))
        assert len(rows) == len(entries)
        for tree in trees:
            wanted = [record.id for record, text in rows if holds(tree, record, text)]
            assert ids(store, text=to_text(tree)) == wanted, to_text(tree)


def test_the_store_runs_the_largest_filters_that_parse(store, recorder):
    recorder.stderr("é\n".encode())
    deepest = "x or é (" * MAX_DEPTH + "x or é é" + ")" * MAX_DEPTH
    for text in (deepest, " ".join(["é"] * MAX_TERMS), " or ".join(["-tool:é"] * MAX_TERMS)):
        assert parse(text)
        assert (ids(store, text=text), store.fault) == ([1], None)
