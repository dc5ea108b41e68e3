from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.base.masking import MASK, Masker
from manager.config.catalog import CALCULATOR
from manager.schema.values import decode, encode
from manager.workspace.call import Answered, Refused
from manager.workspace.context import Context
from manager.workspace.saved import secrets, store
from manager.workspace.saved.checking import expecting, mismatch
from manager.workspace.saved.model import Place, SavedCall
from manager.workspace.server import Server

TEXTS = st.lists(
    st.sampled_from(["$", "{secrets.A}", "{secrets.B:number}", "a", '"', "\n", "é", "//", "1"])
).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@pytest.fixture
def call(tmp_path):
    place = Place.project(tmp_path)
    place.path.parent.mkdir()
    return SavedCall(place, "one", "demo", "echo", {})


@pytest.fixture
def server(tmp_path):
    return Server(CALCULATOR, Context(tmp_path, None))


@settings(max_examples=60)
@given(value=VALUES, secret=TEXTS.map("hunter2{}x".format), before=TEXTS)
def test_what_is_saved_is_what_is_sent_and_holds_no_secret(call, server, value, secret, before):
    arguments = {"value": value, "password": secret, "note": f"{before} Bearer abc123def456 {before}"}
    written, taken = secrets.with_references(server, "echo", arguments)
    call.place.path.unlink(missing_ok=True)
    store.save(replace(call, arguments=written))
    assert b"hunter2" not in call.place.path.read_bytes()
    assert b"abc123def456" not in call.place.path.read_bytes()
    [read] = store.read(call.place)
    assert set(secrets.needed(read)) == set(taken)
    assert encode(secrets.filled(read, taken)) == encode(arguments)


def test_a_secret_number_stays_a_number_and_a_mask_is_never_sent(call, server):
    written, taken = secrets.with_references(server, "echo", {"passcode": 123456, "token": MASK})
    assert written == {"passcode": "${secrets.PASSCODE:number}", "token": "${secrets.TOKEN}"}
    assert taken == {"PASSCODE": "123456"}
    sent = secrets.filled(replace(call, arguments=written), taken | {"TOKEN": "t"})
    assert sent == {"passcode": 123456, "token": "t"}
    with pytest.raises(DeckError, match="holds the mask"):
        secrets.filled(replace(call, arguments={"a": [MASK]}), {})


def test_changes_keep_comments_and_numbers(call):
    call.place.path.write_bytes(
        b'\xef\xbb\xbf{"version": 1, "calls": [\r\n  // first\r\n  {"name": "old", "server": "demo",\r\n'
        b'   "tool": "echo", "arguments": {"n": 1.50 /* why */, "id": 9007199254740993}},\r\n]}\r\n'
    )
    store.save(text := replace(call, arguments={"n": "1"}))
    store.save(replace(call, arguments={"n": 1}), replacing=text)
    store.rename(store.read(call.place)[0], "new")
    found = [(each.name, encode(each.arguments)) for each in store.read(call.place)]
    assert found == [("new", b'{"n":1.50,"id":9007199254740993}'), ("one", b'{"n":1}')]
    store.delete(store.read(call.place)[1])
    data = call.place.path.read_bytes()
    assert b"// first\r\n" in data
    assert b"1.50 /* why */" in data
    assert len(store.read(call.place)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "other": 1}', ":1: written by a newer"),
        ('{"version": 1,\n"calls": [', ":2: unclosed"),
        ("// only a comment", ":1: expected an object"),
        ('{"version": 1, "calls": [\n{"name": "a", "server": "s"}]}', ':2: "tool" is missing'),
        ('{"version": 1, "calls": [\n{"name": 1}]}', ':2: "name" must be text'),
        (
            '{"version":1,"calls":[{"name":"a","server":"s","tool":"t",\n"expect":{"has":1}}]}',
            ":2: unknown key",
        ),
    ],
)
def test_a_bad_file_is_named_and_never_overwritten(call, text, cause):
    call.place.path.write_text(text)
    with pytest.raises(DeckError, match=f"calls.json{cause}"):
        store.save(call)
    assert call.place.path.read_text() == text


def test_a_call_that_changed_meanwhile_is_left(call):
    store.save(call)
    with pytest.raises(store.NameTaken):
        store.save(call)
    call.place.path.write_text(call.place.path.read_text().replace("echo", "other"))
    with pytest.raises(DeckError, match="changed meanwhile"):
        store.delete(call)
    assert store.read(call.place)[0].tool == "other"


def test_a_link_out_of_the_project_is_not_written(call, home):
    call.place.path.symlink_to(home / "elsewhere")
    with pytest.raises(DeckError, match="outside the project"):
        store.save(call)
    assert not (home / "elsewhere").exists()


RESULT = (
    b'{"content":[{"type":"text","text":"{\\"a\\":1,\\"b\\":2}"}],'
    b'"structuredContent":{"id":9007199254740993,"ok":true,"n":1.0,"list":[1,2,3]},"_meta":{"t":1}}'
)


@pytest.mark.parametrize(
    ("expect", "said"),
    [
        ("{}", ""),
        ('{"subset":{"isError":false,"structuredContent":{"n":1,"list":[1,3]}}}', ""),
        ('{"subset":{"content":[{"text":{"b":2}}]}}', ""),
        ('{"subset":{"structuredContent":{"list":[3,1]}}}', "has nothing after item 2"),
        ('{"subset":{"structuredContent":{"id":9007199254740992}}}', "got      9007199254740993"),
        ('{"subset":{"structuredContent":{"ok":1}}}', "/structuredContent/ok"),
        ('{"subset":{"gone":null}}', "/gone is missing"),
        ('{"exact":{"content":[]}}', "/structuredContent was not expected"),
        ('{"contains":"\\"b\\":2"}', ""),
        ('{"contains":"text"}', "Expected text containing"),
        ('{"error":true}', "Expected an error"),
    ],
)
def test_expectations(expect, said):
    found = mismatch(decode(expect), Answered(RESULT, False), Masker())
    assert said in found if said else not found


def test_an_error_passes_only_where_it_is_expected():
    refusal = Refused(-1, "no", b'{"code":-1,"message":"not today"}')
    assert "not today" in mismatch({"contains": "today"}, refusal, Masker())
    assert not mismatch({"error": True, "contains": "today"}, refusal, Masker())
    assert not mismatch(expecting(refusal, Masker()), refusal, Masker())


def test_a_secret_in_a_result_is_neither_kept_nor_shown_in_part():
    masker = Masker()
    masker.add("TOKEN", "hunter2hunter2")
    answer = Answered(b'{"content":"%shunter2hunter2"}' % (b"x" * 150), False)
    assert "hunter2" not in str(expecting(answer, masker))
    assert not mismatch(expecting(answer, masker), answer, masker)
    assert MASK in mismatch({"exact": {"content": "y"}}, answer, masker)
