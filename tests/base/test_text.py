import pytest

from manager.base import text


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]0;title\x07", "\\x1b]0;title\\x07"),
        ("a\r\nb\tc", "a\nb\tc"),
        ("over\rwrite", "over\\rwrite"),
        ("\x9b2J \ud800 議事録", "\\x9b2J \\ud800 議事録"),
    ],
)
def test_foreign_text_cannot_steer_a_terminal(given, shown):
    assert text.printable(given) == shown


def test_sizes_and_spans_read_naturally():
    assert [text.size(n) for n in (412, 6100, 61_000_000)] == ["412 B", "6.1 KB", "61 MB"]
    assert [text.duration(s) for s in (0.038, 0.91, 4.26, 200)] == ["38 ms", "910 ms", "4.3 s", "3 min"]
