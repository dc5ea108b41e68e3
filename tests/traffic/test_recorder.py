import itertools
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.masking import MASK, Masker
from manager.traffic.lines import LineSplitter
from manager.traffic.recorder import MessageTooLarge
from tests.traffic.support import call, line, records, texts

PIECES = st.sampled_from([b"\n", b"\r", b"\r\n", b"ab", "é".encode(), b"\xe2\x82", b"\xac", b"\xff"])


@given(st.lists(PIECES | st.binary(max_size=3)).map(b"".join), st.lists(st.integers(0, 60)))
def test_any_chunking_gives_the_same_lines(data, cuts):
    splitter, lines = LineSplitter(10_000), []
    for start, end in itertools.pairwise([0, *sorted(cuts), None]):
        lines += splitter.feed(data[start:end])[0]
    *ended, rest = data.decode(errors="replace").encode().replace(b"\r\n", b"\n").split(b"\n")
    assert lines == ended
    assert splitter.finish() == ([rest] if rest else [])


@given(st.lists(st.integers(0, 12)), st.integers(1, 30))
def test_only_lines_over_the_limit_are_left_out(lengths, step):
    data = b"".join(b"x" * length + b"\n" for length in lengths)
    splitter = LineSplitter(8)
    fed = [splitter.feed(data[start : start + step]) for start in range(0, len(data), step)]
    assert [len(found) for lines, _ in fed for found in lines] == [n for n in lengths if n <= 8]
    assert any(is_too_long for _, is_too_long in fed) == any(n > 8 for n in lengths)


def test_noise_is_recorded_and_messages_still_arrive(store, recorder):
    noise = [b"Welcome!", b"", b"caf\xe9", b'{"method":"GET","id":1}', b"[]", b"42", b'{"jsonrpc":"2.0"}']
    messages = recorder.from_server(b"\r\n".join([*noise, line(id=1, result={})]))
    assert [(message.id, bytes(message.result)) for message in messages] == [(1, b"{}")]
    assert [record.kind for record in records(store)] == ["stdout"] * len(noise) + ["response"]
    assert recorder.stdout_noise() == [
        "Welcome!",
        "caf\ufffd",
        '{"method":"GET","id":1}',
        "[]",
        '{"jsonrpc":"2.0"}',
    ]


@pytest.mark.parametrize(
    ("prefix", "string", "expected"),
    [
        (b"", b"a\xffb", "a\ufffdb"),
        (b"", rb"\ud83d\ude00 \\ud83d \ud83d", "😀 \\ud83d \ufffd"),
        (b"\xef\xbb\xbf", b"a", "a"),
    ],
)
def test_a_flawed_string_still_arrives(recorder, prefix, string, expected):
    [message] = recorder.from_server(b'%b{"jsonrpc":"2.0","id":1,"result":"%b"}\n' % (prefix, string))
    assert msgspec.json.decode(message.result) == expected


@pytest.mark.parametrize(
    "shape",
    [
        b'{"jsonrpc":"2.0","id":7,"result":%b}',
        b'{"result":%b,"jsonrpc":"2.0","id":7}',
        b'{"jsonrpc": "2.0", "result": %b, "id": 7}',
    ],
)
@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"[NaN]", "not valid"), (b"[" * 99_999 + b"]" * 99_999, "nested")],
    ids=["nan", "deep"],
)
def test_an_unreadable_answer_ends_its_request(store, recorder, shape, body, cause):
    [message] = recorder.from_server(shape % body + b"\n")
    assert message.id == 7
    assert cause in json.loads(bytes(message.error))["message"]
    assert texts(store, kinds=frozenset({"stdout"})) == [shape % body]


def test_a_batch_yields_its_members(store, recorder):
    members = [line(id=1, result={}).strip(), line(method="ping", id="a").strip()]
    assert [message.id for message in recorder.from_server(b"[%b]\n" % b", ".join(members))] == [1, "a"]
    assert texts(store) == [b"batch of 2 messages from the server", *members]


def test_a_long_line_arrives_whole(store, recorder):
    data = line(id=1, result={"content": [{"type": "text", "text": "start " + "é" * 1_000_000}]})
    chunks = (data[start : start + 65_536] for start in range(0, len(data), 65_536))
    [message] = [message for chunk in chunks for message in recorder.from_server(chunk)]
    assert json.loads(bytes(message.result)) == json.loads(data)["result"]
    assert texts(store) == [data.strip()]
    assert records(store)[0].summary.startswith("start ééé")


def test_a_message_over_the_limit_is_refused_before_it_ends(store, monkeypatch):
    monkeypatch.setattr("manager.traffic.recorder.MAX_MESSAGE_BYTES", 1000)
    recorder = store.recorder("key", "demo", Masker())
    recorder.from_server(b"x" * 1000)
    with pytest.raises(MessageTooLarge, match=r"1\.0 KB"):
        recorder.from_server(b"x")
    assert len(recorder.from_server(b"xx\n" + line(method="next"))) == 1
    assert [record.method for record in records(store)] == ["refused", "next"]


def test_unfinished_lines_are_shown_and_kept(store, recorder):
    recorder.stderr(b"".join(b"%d\n" % n for n in range(100)) + b"loading")
    recorder.from_server(b"half")
    assert recorder.stderr_tail() == [*map(str, range(61, 100)), "loading"]
    recorder.close()
    assert texts(store)[-2:] == [b"half", b"loading"]


def test_secrets_reach_the_caller_but_no_file(store, recorder):
    secret = "hunter2-correct-horse"
    [request] = recorder.to_server(call(1, "login", api_key=secret))
    recorder.from_server(f"{secret}\n".encode() + line(id=secret, method=secret))
    recorder.from_server(line(id=1, result={"echo": secret, "padding": "x" * 9000}))
    recorder.to_server(call(2, secret))
    recorder.stderr(secret[:5].encode())
    recorder.stderr(secret[5:].encode() + b"\n")
    recorder.event("exited", secret)
    assert secret.encode() in bytes(request.params)
    assert recorder.stderr_tail() == recorder.stdout_noise() == [MASK]
    assert [MASK.encode() in text for text in texts(store)] == [True] * 7
    for path in store.path.parent.iterdir():
        assert secret.encode() not in path.read_bytes()
