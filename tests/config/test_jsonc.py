import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.base.limits import MAX_NESTING
from manager.config import jsonc
from manager.config.document import Lines, Number, TextError

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
texts = st.text() | st.sampled_from(["//x", "/* y */", "a,}", '"', "\\"])
values = st.recursive(
    scalars | texts, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4)
)
gaps = st.sampled_from(["", " ", "\r\n\t", '// "a" {\n', "/* ], \n */"])
LARGE = " " * 110_000  # unwanted values of a text this long are checked in bulk


def write(value, draw):
    """As a person might: comments anywhere, and trailing commas."""
    if isinstance(value, dict):
        items, ends = [f"{write(key, draw)}:{write(item, draw)}" for key, item in value.items()], "{}"
    elif isinstance(value, list):
        items, ends = [write(item, draw) for item in value], "[]"
    else:
        return draw(gaps) + json.dumps(value, ensure_ascii=draw(st.booleans())) + draw(gaps)
    comma = "," if items and draw(st.booleans()) else ""
    return draw(gaps) + ends[0] + ",".join(items) + comma + draw(gaps) + ends[1] + draw(gaps)


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return json.loads(value) if isinstance(value, Number) else value


def outcome(text, shape):
    try:
        return jsonc.parse(text, shape=shape).get("kept")
    except TextError as error:
        return error.offset, error.cause


@given(st.dictionaries(texts, values, max_size=4), st.data())
def test_comments_and_trailing_commas_change_no_value_and_spans_hold_each_member(value, data):
    text = write(value, data.draw)
    table = jsonc.parse(text)
    assert plain(table) == value
    for key, span in table.spans.items():
        assert plain(jsonc.parse(text[span.start : span.end])) == {key: value[key]}
        assert plain(jsonc.parse(f"[{text[span.value_start : span.end]}]")) == [value[key]]


@given(values, st.data(), st.sampled_from(["", *'",:{}[]\\/x0.\n']))
def test_skipping_accepts_and_refuses_the_same_as_reading(value, data, typo):
    body = json.dumps([value, {"a": value, "b": 1}, 2])
    at = data.draw(st.integers(0, len(body) - 1))
    text = f'{{"other": {body[:at]}{typo}{body[at + 1 :]}, "kept": "yes"}}{LARGE}'
    assert outcome(text, {"kept": True}) == outcome(text, True)


@pytest.mark.parametrize("padding", range(6))
def test_a_long_string_is_read_across_slices(padding):
    value = "x" * padding + 'é"\\' * 30_000
    assert jsonc.parse(json.dumps([value])) == [value]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{"a": 1\n\n// b\n"b": 2}', 4, "missing comma"),
        ('{"a": ["x"\n"y"]}', 2, "missing comma"),
        ('{\n"a": "C:\\Users"}', 2, "unescaped backslash"),
        ('{\n"a": "C:\\users"}', 2, "unescaped backslash"),
        ('{\n"a": "C:\\",\n"b": 1}', 2, "unescaped backslash"),
        ('{\n"a": ["C:\\", "b"]}', 2, "unescaped backslash"),
        ('{\n"a": “b”}', 2, "curly quotes"),
        ('{\n"a": "b”,\n"c": 1}', 2, "curly quotes"),
        ('{\n"a”: "b"}', 2, "curly quotes"),
        ("{\n'a': 1}", 2, "single quotes"),
        ('{\r\n"a": "b,\r\n"c": 1}', 2, "unclosed string"),
        ('{\n"a": ["b, "c"]}', 2, "unclosed string"),
        ('{\n"a": {\n"b": 1}\n\n\n', 3, "unclosed brace"),
        ('{"a": [1,\n2\n}', 3, "unclosed bracket"),
        ('{"a": ["x",\n"env": {}}', 2, "unclosed bracket"),
        ('{"a": 1 /* x\ny\n', 2, "unclosed comment"),
        ('{"a": 1}\n}', 2, "extra closing brace"),
        ('{"a": 1},\n"b": 2}', 1, "after the end"),
        ('{"a": 1,\n,}', 2, "extra comma"),
        ('{\n"a" 1}', 2, "colon"),
        ("{\na: 1}", 2, "without double quotes"),
        ('{\n"a": True}', 2, "lower case"),
        ('{"a": 1,\n...\n}', 2, "placeholder"),
        ('{\n# note\n"a": 1}', 2, "use //"),
    ],
)
@pytest.mark.parametrize("shape", [True, {}])
def test_a_syntax_error_has_a_line_and_a_plain_cause(text, line, cause, shape):
    with pytest.raises(TextError, match=cause) as raised:
        jsonc.parse(text, shape=shape)
    assert Lines(text).at(raised.value.offset) == line


@pytest.mark.parametrize("shape", [True, {}])
def test_nesting_is_limited_in_skipped_values_too(shape):
    def nested(levels):
        return '{"a":' + "[" * (levels - 1) + "1" + "],1" * (levels - 2) + "]}" + LARGE

    assert isinstance(jsonc.parse(nested(MAX_NESTING), shape=shape), dict)
    with pytest.raises(TextError, match="200 levels"):
        jsonc.parse(nested(MAX_NESTING + 1), shape=shape)
