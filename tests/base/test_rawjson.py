import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base import rawjson

TRICKY = st.text(st.sampled_from('\\"u/dD80a,:]}\n é日😀')) | st.text()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TRICKY,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TRICKY, inner, max_size=4),
)


def rebuilt(value):
    match rawjson.kind(value):
        case "object":
            return {name: rebuilt(inner) for name, inner in rawjson.children(value)}
        case "array":
            return [rebuilt(inner) for _, inner in rawjson.children(value)]
        case "string":
            return rawjson.text(value)
    return json.loads(bytes(value))


@given(VALUES, st.booleans(), st.sampled_from([None, 0, 2]))
def test_level_by_level_gives_the_whole_value(value, escaped, indent):
    sent = json.dumps(value, ensure_ascii=escaped, indent=indent).encode()
    read = rawjson.checked(b" \n" + sent + b"\r\n")
    assert bytes(read) == sent
    assert rebuilt(read) == value


@given(st.lists(TRICKY, min_size=5).map("".join), st.booleans(), st.integers(16, 40))
def test_a_string_can_be_sliced_anywhere(text, escaped, step):
    string = rawjson.checked(json.dumps(text, ensure_ascii=escaped).encode())
    assert "".join(piece.decode() for piece in rawjson.text_slices(string, step)) == text


def test_order_duplicates_and_spellings_are_kept():
    value = rawjson.checked(b'{"b":1.50,"a":1E999,"b":-0,"c":[ ] ,"d":90071992547409939007199254740993}')
    assert [(name, bytes(inner)) for name, inner in rawjson.children(value)] == [
        ("b", b"1.50"),
        ("a", b"1E999"),
        ("b", b"-0"),
        ("c", b"[ ]"),
        ("d", b"90071992547409939007199254740993"),
    ]


def test_half_a_surrogate_pair_and_bad_bytes_are_readable():
    value = rawjson.checked(b'[{"a":"%s\\ud83d"},"\xff"]' % (b"x" * 5000))
    assert rebuilt(value) == [{"a": "x" * 5000 + "\\ud83d"}, "\ufffd"]


@pytest.mark.parametrize("data", [b"", b" ", b",1", b"[1,]", b"{} {}", b"[1", b"NaN", b"1x", b'["\\ud800",'])
def test_what_is_not_json_is_refused(data):
    with pytest.raises(rawjson.NotJsonError, match="Not JSON"):
        rawjson.checked(data)


def test_endless_nesting_is_refused_by_name():
    with pytest.raises(rawjson.NotJsonError, match="Nested over 200"):
        rawjson.checked(b"[" * 1_000_000 + b"]" * 1_000_000)
