import contextlib
import os
import sqlite3
import subprocess
import sys
import threading

import pytest

from manager.base.masking import Masker
from manager.traffic.store import TrafficStore
from tests.traffic.support import ids, records, texts

WRITER = """
import sys
from manager.base.masking import Masker
from manager.traffic.store import TrafficStore
store = TrafficStore()
recorder = store.recorder(sys.argv[1], sys.argv[1], Masker())
for n in range(100):
    recorder.stderr(b"%d\\n" % n)
    store.flush()
print(store.fault, flush=True)
sys.stdin.read()
"""


def write_one(path=None):
    with contextlib.closing(TrafficStore(path)) as store:
        store.recorder("key", "demo", Masker()).stderr(b"earlier\n")


def run_sql(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(sql)


def test_nothing_is_touched_until_needed_and_files_are_private(store, recorder):
    assert not store.path.parent.exists()
    committed = threading.Event()
    store.committed.connect(committed.set)
    recorder.event("started")
    assert committed.wait(30)
    assert store.reader().bounds() == (1, 1)
    if os.name == "posix":
        assert [path.stat().st_mode & 0o777 for path in store.path.parent.iterdir()] == [0o600] * 3


def test_processes_write_at_once_and_a_kill_loses_nothing(store):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)], **pipes) for n in range(8)]
    for writer in writers:
        with writer:
            assert writer.stdout.readline() == "None\n"
            writer.kill()
    for n in range(8):
        assert texts(store, server_key=str(n)) == [b"%d" % n for n in range(100)]
    assert store.reader().bounds() == (1, 800)


@pytest.mark.parametrize("reads_first", [False, True])
@pytest.mark.parametrize("cause", ["newer", "damaged", "another program"])
def test_an_unusable_file_is_untouched_and_traffic_stays_viewable(store, recorder, cause, reads_first):
    write_one()
    if cause == "damaged":
        store.path.write_bytes(b"junk" * 5000)
    else:
        run_sql(store.path, "PRAGMA user_version = 99" if cause == "newer" else "PRAGMA application_id = 1")
    before, reader = store.path.read_bytes(), store.reader()
    if reads_first:
        assert reader.bounds() == (1, 0)
        assert cause in store.fault
    recorder.stderr(b"now\n" + b"x" * 9000 + b"\n")
    store.flush()
    assert cause in store.fault
    assert (reader.text(1), len(reader.text(2))) == (b"now", 9000)
    store.close()
    assert store.path.read_bytes() == before


def test_an_unwritable_place(tmp_path):
    (tmp_path / "file").touch()
    with contextlib.closing(TrafficStore(tmp_path / "file" / "traffic.sqlite")) as store:
        store.recorder("key", "demo", Masker()).stderr(b"now\n")
        assert texts(store) == [b"now"]
        assert "cannot be written" in store.fault


def test_a_full_disk_keeps_the_file_and_ids_go_on(store, recorder):
    recorder.stderr(b"earlier\n")
    store.flush()
    store._writer._connection.execute("PRAGMA max_page_count = 1")
    recorder.stderr(b"x" * 500_000 + b"\n")
    assert ids(store) == [2]
    assert "full" in store.fault
    with contextlib.closing(TrafficStore()) as again:
        assert texts(again) == [b"earlier"]


def test_a_locked_store_delays_nobody_and_counts_what_it_cannot_hold(store, recorder, monkeypatch):
    monkeypatch.setattr("manager.traffic.writer.LOCKED_SECONDS", 0.3)
    monkeypatch.setattr("manager.traffic.writer.MAX_WEIGHT", 10)
    monkeypatch.setattr("manager.traffic.writer.BEHIND_WEIGHT", 10)
    write_one()
    reported = threading.Event()
    store.committed.connect(lambda: store.reader().bounds()[1] == 3 and reported.set())
    with contextlib.closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        recorder.stderr(b"held\n")
        assert recorder.is_behind
        recorder.stderr(b"lost\nlost\n")
        store.flush()
        assert "locked" in store.fault
        assert not recorder.is_behind
    assert reported.wait(30)
    assert texts(store) == [b"earlier", b"held", b"dropped 2 lines: the store could not keep up"]
    assert store.fault is None


def test_the_oldest_is_dropped_past_the_limit():
    with contextlib.closing(TrafficStore(max_bytes=1_000_000)) as store:
        recorder = store.recorder("key", "demo", Masker())
        for _ in range(40):
            recorder.stderr((b"x" * 99 + b"\n") * 499 + b"y" * 50_000 + b"\n")
            store.flush()
        first, last = store.reader().bounds()
        assert last == 20_000
        assert 2500 < last - first < 5000
        assert [record.id for record in records(store)] == [*range(first, last + 1)]
    assert store.path.stat().st_size < 1_400_000


def test_a_flood_is_kept_whole_and_in_order(store, recorder):
    lines = [b'{"jsonrpc":"2.0","method":"notifications/message","params":%d}' % n for n in range(100_000)]
    data = b"\n".join([*lines, b""])
    chunks = (data[start : start + 65_536] for start in range(0, len(data), 65_536))
    assert sum(len(recorder.from_server(chunk)) for chunk in chunks) == 100_000
    assert [e.text.encode() for batch in store.reader().entries(ids(store)) for e in batch] == lines
