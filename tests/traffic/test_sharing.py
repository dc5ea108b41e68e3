import json
import tempfile
from contextlib import closing

import pytest

from manager.base.errors import DeckError
from manager.base.masking import MASK, Masker
from manager.traffic import sharing
from manager.traffic.records import Query
from tests.traffic.support import call, line, records


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def path(store, tmp_path):
    """An export of two runs that use the same request ids."""
    first, second = (store.recorder("key", "demo", Masker()) for _ in range(2))
    first.to_server(
        line(id=0, method="initialize", params={"clientInfo": {"name": "Code late-s3cret-value"}})
    )
    first.to_server(call(1, "add"))
    second.to_server(call(1, "fail"))
    second.from_server(line(id=1, result={"content": [], "isError": True}))
    first.from_server(line(id=1, result={"content": "é" * 9000}))
    first.stderr("a\u2028b\rc\x85 late-s3cret-value\n".encode())
    first.event("exited", "code 1", error=True)
    store.flush()
    assert sharing.export(store, tmp_path / "out.jsonl", Query()) == 7
    return tmp_path / "out.jsonl"


def read(path):
    return [json.loads(each) for each in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n").rstrip(),
        lambda data: data.replace(b'"run":1,', b'"run":1.0,'),
    ],
    ids=["as written", "BOM, CRLF and blank lines", "whole numbers with a point"],
)
def test_an_export_opens_with_its_times_runs_and_pairs(store, path, scratch, saved):
    copy = path.with_name("copy.jsonl")
    copy.write_bytes(saved(path.read_bytes()))
    with closing(sharing.open_export(copy)) as opened:
        assert opened.path.is_relative_to(scratch)
        assert [(each.id, each.tool) for each in records(opened, text="is:error kind:response")] == [
            (4, "fail")
        ]
        sharing.export(opened, copy, Query())
    assert read(copy) == read(path)
    assert read(path)[4]["seconds"] == pytest.approx(read(path)[4]["time"] - read(path)[1]["time"])
    assert (len(records(store)), list(scratch.iterdir())) == (7, [])


def test_a_selection_or_a_filter(store, path):
    assert sharing.export(store, path, [6, 99, 2, 2]) == 2
    assert [(each["id"], each["kind"]) for each in read(path)] == [(2, "request"), (6, "stderr")]
    sharing.export(store, path, Query(text="tool:fail"))
    assert [each["id"] for each in read(path)] == [3, 4]


def test_a_secret_learned_later_is_masked_and_the_file_is_private(store, path):
    masker = Masker()
    masker.add("TOKEN", "late-s3cret-value")
    assert b"s3cret" in path.read_bytes()
    path.chmod(0o644)
    sharing.export(store, path, Query(), [Masker(), masker])
    assert b"s3cret" not in path.read_bytes()
    assert read(path)[5]["text"].endswith(MASK)
    assert read(path)[0]["client"] == f"Code {MASK}"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_stopped_or_empty_export_leaves_the_old_file(store, path):
    def stop(done):
        if done:
            raise ZeroDivisionError

    before = path.read_bytes()
    with pytest.raises(ZeroDivisionError):
        sharing.export(store, path, [1], on_progress=stop)
    with pytest.raises(DeckError, match="no records"):
        sharing.export(store, path, Query(text="absent"))
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_places_that_cannot_be_written(store, path):
    for target in (store.path, path.parent, path.parent / "absent" / "x"):
        with pytest.raises(DeckError, match=r"cannot take the place|Cannot write"):
            sharing.export(store, target, Query())
    assert len(records(store)) == 7


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda good: good[:-9], "truncated"),
        (lambda good: b'{"jsonrpc":"2.0"}', "missing required field"),
        (lambda good: good.replace(b'"request"', b'"run"'), r"\$.kind"),
        (lambda good: json.dumps({**json.loads(good), "time": 1.8e12}).encode(), "seconds since 1970"),
        (lambda good: good.decode().encode("utf-16"), "UTF-8"),
        (lambda good: good.replace(b"demo", b"d\xe9mo"), "UTF-8"),
        (lambda good: b'{"x":' + b"[" * 9000, "Not a traffic record"),
        (lambda good: good + b" " * 20_000, "over the limit"),
    ],
)
def test_a_bad_line_is_named(path, scratch, monkeypatch, spoil, words):
    monkeypatch.setattr(sharing, "MAX_LINE_BYTES", 20_000)
    good = path.read_bytes().splitlines()[0]
    path.write_bytes(good + b"\n\n" + spoil(good))
    with pytest.raises(DeckError, match=f"out.jsonl:3: .*{words}"):
        sharing.open_export(path)
    assert list(scratch.iterdir()) == []


def test_an_empty_or_missing_file_is_named(tmp_path):
    (tmp_path / "empty").touch()
    for name, words in (("empty", "holds no traffic"), ("absent", "Cannot read")):
        with pytest.raises(DeckError, match=words):
            sharing.open_export(tmp_path / name)
