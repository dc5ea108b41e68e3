import json
import subprocess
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
    assert first == {"time": ANY, **about, "text": PING}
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
