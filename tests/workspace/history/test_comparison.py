import json

from hypothesis import given
from hypothesis import strategies as st

from manager.workspace.history import comparison, unfolding
from manager.workspace.history.comparison import compare

LINES = st.lists(st.sampled_from("abcdefghijkl"), min_size=1)
JSON = st.recursive(
    st.none() | st.integers() | st.text('a\n"{[]},: \\é'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('k": '), inner) | inner.map(json.dumps),
    max_leaves=10,
)


def changed(result):
    rows = zip(result.left, result.right, strict=True)
    return [(a and a.strip(), b and b.strip()) for a, b in rows if a != b]


@given(LINES, LINES, st.sampled_from([1, 10_000]))
def test_alignment_loses_no_line(a, b, small_gap):
    before, comparison.SMALL_GAP = comparison.SMALL_GAP, small_gap
    try:
        result = compare("\n".join(a).encode(), "\n".join(b).encode())
    finally:
        comparison.SMALL_GAP = before
    assert (list(filter(None, result.left)), list(filter(None, result.right))) == (a, b)
    assert bool(result.differences) == (a != b)


@given(JSON, JSON)
def test_different_values_show_a_difference(a, b):
    result = compare(json.dumps(a).encode(), json.dumps(b, indent=1).encode())
    assert bool(result.differences) == (json.dumps(a) != json.dumps(b))


def test_json_inside_text_is_unfolded():
    def result(**inner):
        return json.dumps(
            {"content": [{"text": json.dumps(inner)}, {"text": f"one\n{inner['id']}"}]}
        ).encode()

    found = compare(result(id=9007199254740993, a=1), result(id=9007199254740992, a=1, b=2))
    assert changed(found) == [
        ('"id": 9007199254740993', '"id": 9007199254740992'),
        (None, '"b": 2'),
        ("│ 9007199254740993", "│ 9007199254740992"),
    ]


def test_large_documents_align_after_an_insertion():
    rows = [{"id": n, "tags": ["x"]} for n in range(8000)]
    before = json.dumps(rows).encode()
    assert len(before) > unfolding.SMALL_BYTES
    rows[7000]["tags"] = ["y"]
    assert changed(compare(before, json.dumps([5, *rows]).encode())) == [(None, "5"), ('"x"', '"y"')]


def test_the_summary_never_calls_unlike_documents_identical(monkeypatch):
    assert compare(b"[1]", b"[1]").summary == "Identical"
    assert compare(b"[1]", b"[ 1 ]").summary.startswith("Same content")
    assert compare(b"\xff", b"[" * 100_000).summary == "1 difference"
    monkeypatch.setattr(comparison, "MOST_LINES", 3)
    assert "too long" in compare(b"a\nb\nc\nd", b"a\nb\nc\ne").summary
    assert changed(compare(b"a\nb\nc\nd", b"b\nc\nd")) == [("a", None)]
