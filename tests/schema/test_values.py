import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.errors import DeckError
from manager.schema.arguments import parse_arguments, parse_assignments
from manager.schema.values import decode, encode

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4),
)
SCHEMA = {
    "properties": {
        "zip": {"type": "string"},
        "n": {"type": "integer"},
        "x": {"type": "number"},
        "on": {"type": "boolean"},
        "note": {"type": ["string", "null"]},
        "level": {"$ref": "#/$defs/level"},
        "tags": {"type": "array"},
        "map": {"type": "object"},
        "id": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
    },
    "oneOf": [{"properties": {"pin": {"type": "string"}}}, {}],
    "$defs": {"level": {"enum": [1, "2"]}},
}


@given(JSON, st.sampled_from([0, 2]))
def test_any_value_survives_being_written(value, indent):
    text = encode(value, indent=indent)
    assert json.loads(text) == decode(text) == value


@pytest.mark.parametrize(
    "text",
    ["1.0", "1.50", "1E5", "-0", "1e400", "0.1234567890123456789012", "9" * 5000, '"\\ud800é"'],
    ids=len,
)
def test_what_was_typed_is_what_is_written(text):
    assert encode(copy.deepcopy(decode(f"[{text}]"))).decode() == f"[{text}]"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_are_read_as_editors_save_them(encoding):
    assert parse_arguments('{"a": "é"}\r\n'.encode(encoding)) == {"a": "é"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": }', "line 2"),
        ('{"a": "NaN",\n"b": NaN}', "line 2.*NaN"),
        ('{"a": 1, "a": 2}', "twice"),
        ("[1]", "must be a JSON object"),
        (b'{"a": "\xe9"}', "UTF-8"),
        pytest.param("[" * 201 + "]" * 201, "200 levels", id="deep"),
        pytest.param("[" * 100_000, "200 levels", id="deeper"),
    ],
)
def test_bad_arguments_say_why(text, cause):
    with pytest.raises(DeckError, match=cause):
        parse_arguments(text)


@pytest.mark.parametrize(
    ("pair", "sent"),
    [
        ("zip=01234", '"01234"'),
        ("zip=null", '"null"'),
        ("zip=a=b", '"a=b"'),
        ("zip=", '""'),
        ("n=9007199254740993", "9007199254740993"),
        ("x=1.10", "1.10"),
        ("on=false", "false"),
        ("note=null", "null"),
        ("note=12", '"12"'),
        ("level=1", "1"),
        ("level=2", '"2"'),
        ("tags=[1]", "[1]"),
        ("id=7", "7"),
        ("id=007", '"007"'),
        ("pin=1234", '"1234"'),
        ("unknown=3", "3"),
        ("unknown=words", '"words"'),
    ],
)
def test_an_assignment_takes_its_type_from_the_schema(pair, sent):
    (value,) = parse_assignments(SCHEMA, [pair]).values()
    assert encode(value).decode() == sent


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
NESTED = {
    "properties": {
        "a.b": TEXT,
        "at": {"properties": {"zip": TEXT}, "additionalProperties": WHOLE},
        "ids": {"anyOf": [TEXT, {"items": WHOLE}]},
        "zips": {"items": TEXT},
        "pair": {"prefixItems": [WHOLE, TEXT]},
        "rows": {"items": {"properties": {"n": WHOLE}}},
    },
    "oneOf": [
        {"properties": {"kind": {"const": "n"}, "v": WHOLE}},
        {"properties": {"kind": {"const": "s"}, "v": TEXT}},
    ],
}


@pytest.mark.parametrize(
    ("pairs", "sent"),
    [
        ("a.b=1 x.y=1", {"a.b": "1", "x.y": 1}),
        ("at.zip=1 /at/a~1b=2", {"at": {"zip": "1", "a/b": 2}}),
        ("zips=1", {"zips": ["1"]}),
        ("ids=1", {"ids": "1"}),
        ("ids=1 ids=2", {"ids": [1, 2]}),
        ("pair=1 pair=2", {"pair": [1, "2"]}),
        ("rows.1.n=2 rows.0.n=1", {"rows": [{"n": 1}, {"n": 2}]}),
        ("v=1 kind=s", {"v": "1", "kind": "s"}),
        ("v=1 kind=n", {"v": 1, "kind": "n"}),
    ],
)
def test_names_reach_into_objects_and_lists(pairs, sent):
    assert parse_assignments(NESTED, pairs.split()) == sent


@pytest.mark.parametrize("pairs", ["rows.1.n=1", "at={} at.zip=1", "at.zip.x=1", "pair=x"])
def test_names_that_clash_or_leave_a_gap_are_refused(pairs):
    with pytest.raises(DeckError, match=r"^(rows|at|pair)"):
        parse_assignments(NESTED, pairs.split())


@pytest.mark.parametrize(
    "pairs", ["n=1.5", "n=", "x=nan", "on=yes", "level=3", "tags=[a", "map=[]", "zip", "n=1 n=2"]
)
def test_an_assignment_that_does_not_fit_names_the_field(pairs):
    with pytest.raises(DeckError, match=rf'^{pairs.split("=")[0]}\b|"zip"'):
        parse_assignments(SCHEMA, pairs.split())
