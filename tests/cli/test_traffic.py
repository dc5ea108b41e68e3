import json
import subprocess
from pathlib import Path
from unittest.mock import ANY

import pytest

from manager.base.masking import Masker
from manager.traffic.store import TrafficStore
from tests.support import MCP_DECK, run_deck

PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}'


@pytest.fixture
def store():
    store = TrafficStore()
    yield store
    store.close()


def say(store, server, text):
    store.recorder(server, server, Masker()).stderr(text.encode() + b"\n")
    store.flush()


def printed(*args):
    return [json.loads(line) for line in run_deck("traffic", "--json", *args).stdout.splitlines()]


def test_shape_order_server_and_filter(store):
    store.recorder("a", "a", Masker()).to_server(PING.encode() + b"\n")
    say(store, "b", "Long " * 2000)
    first, second = printed()
    about = {"server": "a", "kind": "request", "direction": "to_server", "method": "ping"}
    more = {"id": 1, "run": 1, "seconds": None, "is_error": False, "client": None}
    assert first == {"time": ANY, **about, "text": PING, **more}
    assert (second["kind"], second["method"], second["text"]) == ("stderr", None, "Long " * 2000)
    assert printed("b") == printed("--filter", "LONG") == [second]
    assert run_deck("traffic", "a").stdout.endswith(f" a -> request {PING}\n")


def test_no_escape_reaches_the_terminal(store):
    text = "a\x1b]0;title\x07\x9b\x7f\rb"
    say(store, "a", text)
    assert printed()[0]["text"] == text
    for options in ([], ["--json"]):
        assert run_deck("traffic", *options).stdout.removesuffix("\n").isprintable()


def test_no_store_yet(store):
    done = run_deck("traffic")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "No traffic has been recorded yet.\n")
    assert not store.path.exists()


def test_a_damaged_store_is_named(store):
    store.path.parent.mkdir()
    store.path.write_bytes(b"junk" * 5000)
    done = run_deck("traffic")
    assert done.returncode == 2
    assert f"{store.path} is damaged" in done.stderr


def test_follow_prints_each_record_once_and_ends_quietly_on_a_closed_pipe(store):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*MCP_DECK, "traffic", "a", "--follow", "--json"], **pipes) as process:
        try:
            for text in ("one", "two"):
                say(store, "b", "other")
                say(store, "a", text)
                assert json.loads(process.stdout.readline())["text"] == text
            process.stdout.close()
            say(store, "a", "three")
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()


def test_a_bad_filter_is_shown_with_a_caret():
    done = run_deck("traffic", "--filter", "日本 sever:a")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[1:] == ["  日本 sever:a", "       ^^^^^"]


def test_json_output_is_an_export_and_reading_it_leaves_the_store_alone(store, tmp_path):
    say(store, "a", "one")
    say(store, "b", "two")
    before, path = printed(), tmp_path / "out.jsonl"
    path.write_text(run_deck("traffic", "--json").stdout)
    say(store, "b", "three")
    assert printed("--file", str(path)) == before
    assert printed("--file", str(path), "--filter", "-server:a") == before[1:]
    assert len(printed()) == 3
    path.write_text("\nnonsense\n")
    done = run_deck("traffic", "--file", str(path))
    assert (done.returncode, done.stderr.startswith(f"{path}:2: ")) == (2, True)


def test_clear_keeps_pins_and_refuses_to_look_selective(store):
    say(store, "a", "one\ntwo")
    store.pin([2])
    assert run_deck("traffic", "a", "--clear").returncode == 2
    assert run_deck("traffic", "--clear", "--filter", "one").returncode == 2
    assert len(printed()) == 2
    assert run_deck("traffic", "--clear").stderr == "Cleared all traffic but 1 pinned record.\n"
    assert [each["text"] for each in printed()] == ["two"]


def test_problems_are_sought_when_the_filter_asks_for_them(store):
    store.recorder("a", "a", Masker()).from_server(b"Listening\n")
    say(store, "a", "fine")
    assert [each["text"] for each in printed("--filter", "is:problem")] == ["Listening"]


def test_text_follows_the_locale_and_an_export_is_utf_8(store, monkeypatch):
    say(store, "a", "日本")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert run_deck("traffic").stdout.endswith("stderr \\u65e5\\u672c\n")
    assert printed()[0]["text"] == "日本"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_disk_is_an_error_in_words(store, options):
    say(store, "a", "one")
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*MCP_DECK, "traffic", *options], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"Cannot write the output: No space left on device.\n")


def test_an_export_of_a_tapped_run_gets_no_problem_that_the_run_had_not(store, tmp_path):
    recorder = store.recorder("a", "a", Masker(), tap=True)
    recorder.event("started", "pid 1")
    recorder.to_server(f"{PING}\n{PING.replace('1', '2')}\n".encode())
    recorder.from_server(b'{"jsonrpc":"2.0","id":1,"result":{}}\n')
    recorder.event("exited", "by SIGTERM", error=True)
    store.flush()
    path = tmp_path / "out.jsonl"
    path.write_text(run_deck("traffic", "--json").stdout)
    assert [each["tap"] for each in printed("--file", path)] == [True] * 5
    assert printed("--filter", "is:problem") == printed("--file", path, "--filter", "is:problem") == []
