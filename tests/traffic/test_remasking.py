"""A secret leaves the records that were stored before it was known."""

import json
import sqlite3
from contextlib import closing

import pytest

from manager.base import looking_back
from manager.base.echoes import MOST_SHARED, NEAR
from manager.base.masking import MASK, Masker
from manager.traffic.store import TrafficStore
from tests.support import until
from tests.traffic.support import call, ids, line, records, texts

KEY = "zq7-canary-4f9a1c22e07b"


def is_in_files(store, text):
    """Opening a file of the store drops this process's locks on it, so nothing may write afterwards."""
    return any(text.encode() in path.read_bytes() for path in store.path.parent.iterdir())


@pytest.mark.parametrize("rebuilt_bytes", [0, looking_back.MOST_REBUILT_BYTES])
def test_it_leaves_every_part_of_the_file(store, recorder, monkeypatch, rebuilt_bytes):
    monkeypatch.setattr(looking_back, "MOST_REBUILT_BYTES", rebuilt_bytes)
    recorder.stderr(f"made {KEY}\n".encode() + b"noise\n" * 3000)
    recorder.from_server(f"banner {KEY}\n".encode(), json.dumps({"header": KEY}).encode())
    cut = "x" * 145 + KEY + "y" * 3_000_000 + KEY
    recorder.from_server(line(id=1, result={"content": [{"text": cut}]}))
    [_, banner, large] = ids(store, text=KEY)
    store.add_problems([(banner, "stray", f'It says "{KEY[:12]}…".', "Use stderr.")])
    with closing(store.reader()) as reader:  # as a window's would, it keeps the log in being
        generation = reader.extent().generation
        recorder.to_server(call(2, "use", api_key=KEY))
        store.close()
        assert reader.extent().generation > generation
        assert reader.text(1) == f"made {MASK}".encode()
        assert json.loads(reader.extra(banner)) == {"header": MASK}
        assert reader.problems(banner)[0].sentence == f'It says "{MASK}…".'
        assert json.loads(reader.text(large))["result"]["content"] == [{"text": cut.replace(KEY, MASK)}]
        assert reader.records([large])[0].summary == "x" * 145 + MASK + "…"
        assert not is_in_files(store, KEY[:8])


@pytest.mark.parametrize("on_disk", [True, False])
async def test_it_leaves_other_servers_lines_while_the_store_is_open(on_disk):
    with closing(TrafficStore(on_disk=on_disk)) as store:
        files = store.recorder("a", "files", Masker())
        files.stderr(f"before {KEY}\n".encode())
        assert texts(store) == [f"before {KEY}".encode()]
        masker = Masker()
        masker.add("TOKEN", KEY)
        store.recorder("b", "github", masker)
        files.stderr(f"after {KEY}\n".encode())
        await until(lambda: texts(store) == [f"before {MASK}".encode(), f"after {MASK}".encode()])


@pytest.mark.parametrize("word", ["search", "password", "12345678", "/etc/ssl/key-2024.pem", "correct horse"])
def test_a_secret_that_could_be_other_text_stays_with_its_own_run(store, recorder, word):
    other = store.recorder("other", "other", Masker())
    recorder.stderr(f"{word}\n".encode())
    store.flush()
    recorder.to_server(call(1, "log_in", password=word))
    other.stderr(f"{word}\n".encode())
    store.close()
    assert texts(store, kinds=frozenset(["stderr"])) == [word.encode()] * 2
    assert records(store, kinds=frozenset(["request"]))[0].summary.endswith(f'="{MASK}"')


def test_only_the_newest_records_are_searched(store, recorder, monkeypatch):
    monkeypatch.setattr(looking_back, "MOST_ROWS", 1000)
    recorder.stderr(f"{KEY}\n".encode() * 1500)
    store.flush()
    recorder.to_server(call(1, "use", api_key=KEY))
    store.close()
    assert ids(store, text=KEY) == list(range(1, 502))


def test_only_the_latest_secrets_are_shared(store, recorder):
    for number in range(MOST_SHARED + 5):
        recorder.to_server(call(number, "use", api_key=f"{KEY}-{number}"))
    assert list(store.secrets.copy()) == [f"{KEY}-{number}" for number in range(5, MOST_SHARED + 5)]


async def test_it_waits_for_another_programs_lock(store, recorder):
    recorder.stderr(f"{KEY}\n".encode())
    store.flush()
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        recorder.to_server(call(1, "use", api_key=KEY))
        await until(lambda: store.is_locked_out)
    await until(lambda: texts(store)[0] == MASK.encode())


@pytest.mark.parametrize("filler", [b"x" * 3000, b"x" * 30_000])
def test_a_setting_is_sought_only_in_the_newest_records_until_a_call_sends_it(store, recorder, filler):
    """Or every command would search the store for each token in its environment."""
    old, new = (text + b" " + filler for text in (b"old " + KEY.encode(), b"new " + KEY.encode()))
    recorder.stderr(old + b"\n" + (filler + b"\n") * (2 * NEAR // len(filler)) + new + b"\n")
    store.close()

    def run_with_it(sent):
        masker = Masker()
        masker.add("TOKEN", KEY)
        with closing(TrafficStore(store.path)) as later:
            later.recorder("b", "github", masker).to_server(sent)
        return ids(store, text=KEY)

    assert run_with_it(call(1, "use")) == [1]
    assert run_with_it(call(1, "use", TOKEN=KEY)) == []


def test_a_word_that_a_secret_starts_with_stays_in_a_summary(store, recorder):
    token = f"github_pat_{KEY}"
    recorder.stderr(f"github gave {token} {'x' * 5000}\n".encode())
    store.flush()
    recorder.to_server(call(1, "use", api_key=token))
    store.close()
    assert records(store)[0].summary.startswith(f"github gave {MASK} x")
