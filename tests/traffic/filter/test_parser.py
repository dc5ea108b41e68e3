import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from manager.traffic.filter import (
    And,
    Compare,
    Field,
    FilterError,
    Is,
    Not,
    Or,
    Text,
    parse,
    quote,
    to_text,
    with_term,
)
from manager.traffic.filter.completion import complete
from manager.traffic.filter.fields import FIELDS, FLAGS, help_rows
from manager.traffic.records import KINDS

A, B, C = map(Text, "abc")
PIECES = [
    *"\"'“”\\()-:<>=* \n1.aé😀",
    "or",
    "OR",
    "and",
    "NOT",
    "mb",
    "err",
    *(f"{name}:" for name in FIELDS),
]
TYPED = st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join))
VALUES = TYPED.filter(lambda text: text and "\0" not in text).map(lambda text: text[:40])
TERMS = st.one_of(
    st.builds(Text, VALUES),
    st.builds(Field, st.sampled_from(["server", "method", "tool", "id", "client"]), VALUES),
    st.builds(Field, st.just("kind"), st.sampled_from(KINDS)),
    st.builds(Is, st.sampled_from(list(FLAGS))),
    st.builds(
        Compare,
        st.sampled_from(["ms", "size", "since"]),
        st.sampled_from(["<", "<=", "=", ">=", ">"]),
        st.integers(0, 10**15).map(lambda number: number / 1000),
    ),
)


def grouped(inner):
    several = st.lists(inner, min_size=2, max_size=3).map(tuple)
    return st.one_of(st.builds(Not, inner), st.builds(And, several), st.builds(Or, several))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("  ", And(())),
        ("a b or c", Or((And((A, B)), C))),
        ("a AND (b OR c)", And((A, Or((B, C))))),
        ("-(a || b) NOT c", And((Not(Or((A, B))), Not(C)))),
        ("not found", And((Text("not"), Text("found")))),
        ("error: no such", And((Text("error:"), Text("no"), Text("such")))),
        ('"a \\"b\\" or"', Text('a "b" or')),
        ("“a b”", Text("a b")),
        ("'a b'", Text("a b")),
        ('"C:\\temp"', Text("C:\\temp")),
        ('-"32602"', Not(Text("32602"))),
        ("(main())", Text("main()")),
        ('Server:"my server"', Field("server", "my server")),
        ("-method:tools/*", Not(Field("method", "tools/*"))),
        ("id:-1", Field("id", "-1")),
        ("tool:a:b", Field("tool", "a:b")),
        ("kind:requests", Field("kind", "request")),
        ("dir:to", Field("dir", "to_server")),
        ("run:007", Field("run", "7")),
        ("is:canceled", Is("cancelled")),
        ("ms:100", Compare("ms", ">=", 100)),
        ("ms>1.1s", Compare("ms", ">", 1100)),
        ("ms > 100", Compare("ms", ">", 100)),
        ("size: > 1.5 MB", Compare("size", ">", 1_500_000)),
        ("size:<=2KiB", Compare("size", "<=", 2048)),
        ("since:5m", Compare("since", "<=", 300)),
        ("since:>1h", Compare("since", ">", 3600)),
    ],
)
def test_what_a_filter_means(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    "text",
    [
        *("http://x:80/a?b=(c)", '"id":7', '"name":"a b"', '{"a":[1]}', "-32602", "--force", "-", "->"),
        *("tools/call", "error:", "12:30:05", "C:\\Users", "don't", '5"', "uri:file", "a*b", "site:x"),
    ],
)
def test_pasted_text_is_searched_for_as_it_is(text):
    assert parse(text) == Text(text)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('a "b c', '"b c', "never closed"),
        ('tool:"b', '"b', "never closed"),
        ("a (b", "(", "never closed"),
        ("a) b", ")", "closes nothing"),
        ("a ()", "(", "needs a term"),
        ("a OR", "OR", "after it"),
        ("or a", "or", "before it"),
        ('a ""', '""', "nothing between"),
        ("server: x", "server:", "needs a value"),
        ("sever:x", "sever", "Write server:"),
        ("mehtod:x", "mehtod", "Write method:"),
        ("tools:x", "tools", "Write tool:"),
        ("duration:>5", "duration", "Write ms:"),
        ("is:slow", "slow", "error, pending"),
        ("kind:std", "std", "stderr, stdout"),
        ("ms:>1,5", ">1,5", "takes an amount"),
        ("since:5", "5", "takes the unit"),
        ("run:last", "last", "number"),
        ("a\udc80", "\udc80", "cannot be searched"),
        ("(" * 3000, "(", "nested up to 10"),
        ("a " * 100 + "b", "b", "up to 100 terms"),
        ("a" * 4000 + "bc", "bc", "4,000 characters"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_fault_has_a_place_and_a_sentence(text, place, words):
    with pytest.raises(FilterError, match=words) as caught:
        parse(text)
    assert text[caught.value.position :][: caught.value.length] == place


@settings(max_examples=500)
@given(TYPED)
def test_any_text_parses_or_is_refused_at_a_place_in_it(text):
    try:
        tree = parse(text)
    except FilterError as error:
        assert 0 <= error.position < error.position + error.length <= len(text)
    else:
        assert parse(to_text(tree)) == tree


@settings(max_examples=200)
@given(st.recursive(TERMS, grouped, max_leaves=6))
def test_a_printed_tree_parses_to_itself(tree):
    assert parse(to_text(tree)) == tree


@given(VALUES)
def test_any_quoted_value_stays_one_value(value):
    assert parse(f"({quote(value)} tool:{quote(value)})") == And((Text(value), Field("tool", value)))


@pytest.mark.parametrize(
    ("text", "negated", "wanted"),
    [
        ("", False, "tool:x"),
        ("a or b", True, "(a or b) -tool:x"),
        ("tool:x a", False, "tool:x a"),
        ("tool:x since:5m", True, "since:5m -tool:x"),
    ],
)
def test_an_added_term_narrows_the_whole_filter(text, negated, wanted):
    assert with_term(text, "tool", "x", negated) == wanted


def test_the_help_has_a_valid_example_of_every_field():
    assert all(parse(example) for example, _ in help_rows())
    assert FIELDS["kind"].choices == KINDS


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("a -se|", ["a -server:"]),
        ("err|", ["is:error"]),
        ("(is:p| a)", ["(is:pending a)", "(is:pinned a)", "(is:problem a)"]),
        ("tool:ad|", ["tool:add", 'tool:"read file"']),
        ('tool:"read f|', ['tool:"read file"']),
        ("tool:add|", []),
        ('"se|', []),
    ],
)
def test_completion(typed, wanted):
    text = typed.replace("|", "")
    start, end, found = complete(text, typed.index("|"), {"tool": ["read file", "add"]}.get)
    assert [text[:start] + each.text + text[end:] for each in found] == wanted
