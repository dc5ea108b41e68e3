from contextlib import closing

from manager.base.masking import Masker
from manager.traffic.settings import open_store
from manager.traffic.store import TrafficStore
from manager.workspace.settings import Settings
from tests.traffic.support import call, ids, line, texts

FILLER = (b"private " * 12 + b"\n") * 5000


def on_disk(store):
    return b"".join(path.read_bytes() for path in store.path.parent.glob(f"{store.path.name}*"))


def size(store):
    return sum(path.stat().st_size for path in store.path.parent.glob(f"{store.path.name}*"))


def test_pins_outlast_the_limit_and_the_count_stays_right(store, recorder):
    store.max_bytes = 1_000_000
    recorder.to_server(call(1, "add") + b"gone\n" + b"x" * 9000 + b"\n")
    store.flush()
    store.pin([1, 3, 99], True)
    for _ in range(8):
        recorder.stderr(FILLER)
        store.flush()
    held, found = store.reader().extent(), ids(store)
    assert found == [1, 3, *range(held.dropped_through + 1, 40_004)]
    assert held.count == len(found) < 10_000
    assert (ids(store, text="tool:add"), ids(store, text="is:pinned xxx")) == ([1], [3])
    store.pin([1], False)
    recorder.stderr(FILLER)
    assert ids(store)[0] == 3


def test_clear_erases_all_but_pins_while_another_writes(store, recorder):
    with closing(TrafficStore()) as other:
        ended = store.recorder("private", "private", Masker())
        ended.to_server(call("private", "private"), extra=b'"private"')
        ended.close()
        recorder.to_server(call(1, "kept"))
        store.flush()
        tap = other.recorder("tap", "tap", Masker(), tap=True)
        tap.stderr(FILLER * 8 + b"private" * 9000 + b"\n")
        other.flush()
        store.pin([2], True)
        store.add_problems([(1, "kind", "private", ""), (2, "kind", "kept", "")])
        reader = store.reader()
        before = reader.extent()
        store.clear()
        assert size(store) < 500_000
        assert reader.extent().generation != before.generation
        assert (reader.extent().count, len(reader.live_taps()), len(reader.problems(2))) == (1, 1, 1)
        tap.stderr(b"later\n")
        other.flush()
        recorder.from_server(line(id=1, result={}))
        assert ids(store, text="tool:kept") == [2, before.last + 2]
        assert reader.extent().count == len(ids(store)) == 3
        assert b"private" not in on_disk(store)


def test_a_lower_limit_shrinks_the_file(store, recorder):
    for _ in range(20):
        recorder.stderr(FILLER)
    store.flush()
    store.max_bytes = 1_000_000
    store.flush()
    with closing(store.reader()) as reader:
        assert 1000 < reader.extent().count < 10_000
    store.close()
    assert store.path.stat().st_size < 1_300_000


def test_nothing_is_kept_on_disk_while_that_is_set():
    Settings().set("keep_traffic", False)
    Settings().set("traffic_max_bytes", 5_000_000)
    with closing(open_store()) as store:
        recorder, reader = store.recorder("key", "demo", Masker(), tap=True), store.reader()
        recorder.stderr(b"private\n")
        assert (texts(store), store.max_bytes, store.fault) == ([b"private"], 5_000_000, None)
        assert not store.path.exists()
        generation = reader.extent().generation
        Settings().set("keep_traffic", True)
        recorder.stderr(b"public\n")
        assert texts(store) == [b"public"]
        assert reader.extent().generation != generation
        store.on_disk = False
        recorder.stderr(b"private\n")
        assert texts(store) == [b"private"] * 2
        with closing(TrafficStore()) as other:
            assert (texts(other), other.reader().live_taps()) == ([b"public"], [])
        assert b"private" not in on_disk(store)
        store.clear()
        assert texts(store) == []
        assert b"public" not in on_disk(store)
