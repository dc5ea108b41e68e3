import json
import subprocess
import sys
from contextlib import closing

from manager.base.masking import Masker
from manager.traffic.records import Entry, Query
from manager.traffic.store import TrafficStore
from tests.traffic.support import call, ids, line, records

TAP = """
import sys
from manager.base.masking import Masker
from manager.traffic.settings import open_store
store = open_store()
store.recorder("tap", "demo", Masker(), tap=True).to_server(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\\n')
store.flush()
print(sorted({"asyncio", "manager.traffic.reader"} & set(sys.modules)), flush=True)
sys.stdin.read()
"""


def progress(token):
    return line(method="notifications/progress", params={"progressToken": token, "progress": 1})


def test_a_killed_tap_is_not_live(store):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TAP], **pipes) as tap:
        assert tap.stdout.readline() == "[]\n"
        assert [run.server for run in store.reader().live_taps()] == ["demo"]
        assert [(each.is_pending, each.is_live) for each in records(store)] == [(True, True)]
        tap.kill()
    assert store.reader().live_taps() == []
    assert [(each.is_pending, each.is_live) for each in records(store)] == [(True, False)]


def test_runs_know_their_client_and_their_end(store, recorder):
    recorder.to_server(line(id=1, method="initialize", params={"clientInfo": {"name": "Code"}}))
    meta = {"_meta": {"io.modelcontextprotocol/clientInfo": {"name": "Claude"}}}
    store.recorder("other", "b", Masker()).to_server(line(id=1, method="tools/list", params=meta))
    store.recorder("silent", "c", Masker()).close()
    recorder.close()
    recorder.event("exited")
    store.flush()
    runs = store.reader().runs()
    found = [(run.client, run.first_id, run.last_id, run.is_live) for run in runs]
    assert found == [("Code", 1, 3, False), ("Claude", 2, 2, True)]
    assert store.reader().runs("key") == runs[:1]
    store.close()
    assert all(run.started <= run.ended for run in store.reader().runs())


def test_a_call_is_found_from_any_of_its_records(store, recorder):
    recorder.to_server(line(id=7, method="tools/call", params={"name": "a", "_meta": {"progressToken": "t"}}))
    recorder.from_server(progress("t") * 6 + progress("other") + progress("t"))
    recorder.from_server(line(method="notifications/cancelled", params={"requestId": 7}))  # not its sender
    store.flush()
    recorder.to_server(line(method="notifications/cancelled", params={"requestId": 7}))
    recorder.from_server(line(id=7, result={}))
    store.flush()
    reader = store.reader()
    for record_id in (1, 4, 9, 11, 12):
        related = reader.related(record_id)
        assert (related.request.id, related.cancellation.id, related.response.id) == (1, 11, 12)
        assert (related.progress_count, [each.id for each in related.progress]) == (7, [4, 5, 6, 7, 9])
    assert reader.related(8).request is reader.related(10).request is None
    assert (related.response.tool, related.response.rpc_id, related.request.is_cancelled) == ("a", "7", True)


def test_protocol_records_and_their_problems(store, recorder):
    recorder.to_server(call(1, "a"))
    recorder.stderr(b"log\n")
    recorder.from_server(progress(1) + line(method="notifications/message") + b"noise\n" * 600)
    store.flush()
    reader = store.reader()
    assert [each.id for each in reader.protocol_records(1)] == [1, *range(5, 605)]
    assert [each.id for each in reader.protocol_records(1, 603)] == [604]
    rows = [(5, "noise", "It's not MCP.", "Use stderr."), (5, "other", "Too.", ""), (999, "gone", "", "")]
    store.add_problems(rows)
    marks = reader.extent().marks
    store.add_problems(rows)
    assert (reader.problems(5), reader.extent().marks) == (rows[:2], marks)
    assert [reader.problem_count(Query(text=text)) for text in ("", "kind:request")] == [2, 0]
    store.mark_analysed(1, 604)
    store.mark_analysed(1, 5)
    assert reader.runs()[0].analysed == 604


def test_an_extra_is_masked_and_belongs_to_its_chunk(store, recorder):
    recorder.from_server(b"one\ntwo\n", extra=b'{"authorization":"Bearer abc123def456"}')
    recorder.event("plain")
    recorder.event("answered", extra=b"{}")
    store.flush()
    first, second, *rest = map(store.reader().extra, (1, 2, 3, 4))
    assert (first, rest) == (second, [None, b"{}"])
    assert json.loads(first)["authorization"].startswith("Bearer ")
    assert b"abc123" not in first


def test_imported_calls_keep_their_times_and_are_summed_up(store):
    def entry(time, kind, text, run=5):
        direction = "to_server" if kind == "request" else "from_server"
        return Entry(time, "far", kind, direction, None, text.decode().strip(), run, "Code")

    entries = [entry(n, "request", call(n, "add")) for n in range(1, 22)]
    entries += [entry(2 * n, "response", line(id=n, result={"isError": n < 3})) for n in range(1, 21)]
    entries += [entry(50, "request", call(1, "sub"), run=6), entry(50, "stderr", b"two\nlines", run=6)]
    store.import_records(entries)
    reader = store.reader()
    assert [(run.started, run.ended, run.is_live) for run in reader.runs()] == [
        (1, 40, False),
        (50, 50, False),
    ]
    add, sub = list(reader.statistics(Query()))[-1]
    assert (add.calls, add.answered, add.errors, add.p50, add.p95) == (21, 20, 2, 10, 19)
    assert add.request_bytes == sum(len(each.text) for each in entries[:21])
    assert (sub.tool, sub.calls, sub.p50) == ("sub", 1, None)
    assert [each.calls for each in list(reader.statistics(Query(text="is:error")))[-1]] == [2]
    latest = [(each.start, each.seconds, each.is_pending) for each in reader.calls(Query(), 3)]
    assert latest == [(20, 20, False), (21, None, True), (50, None, True)]
    assert [each.is_error for each in reader.calls(Query(text="is:error"), 9)] == [True, True]
    with closing(TrafficStore(on_disk=False)) as copy:
        copy.import_records(each for batch in reader.entries(ids(store)) for each in batch)
        assert records(copy) == records(store)
