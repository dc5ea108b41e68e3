import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from manager.ui.viewers.text_document import TextDocument
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, LINE, TOP

Key, Modifier = Qt.Key, Qt.KeyboardModifier
PARTS = [b"\n", b"\r\n", b"a b", b"\t", b"\xff", b"\x00", b"\x1b[31m", b"x" * 3000, "é".encode() * 1500]


@pytest.fixture
def view(qtbot):
    widget = TextView()
    qtbot.addWidget(widget)
    widget.resize(400, 200)
    widget.show()
    return widget


@given(st.lists(st.sampled_from(PARTS), max_size=8).map(b"".join))
def test_pieces_cover_the_text_and_steps_go_both_ways(data):
    document = TextDocument(data)
    document.wrap_to(300)
    lines = list(document.lines(0))
    pieces = [piece for piece, number in lines if number == 0]
    assert b"".join(data[piece.start : piece.following] for piece in pieces) == data
    assert all(document.piece(piece.following - 1).start == piece.start for piece in pieces)
    assert document.step(len(data), 1 - len(lines)) == 0
    assert document.step(0, len(lines)) == lines[-1][0].line_starts[-1]


def test_controls_and_bad_bytes_are_spelled_out():
    document = TextDocument(b"\x1b[31mred\x1b[0m\x00\xff\r\n")
    assert document.piece(0).layout.text() == "red\\x00\ufffd"


def test_the_keyboard_selects_whole_characters(view, qtbot):
    view.set_text("日😀\x00\r\nnext")
    seen = []
    for key in [Key.Key_Right] * 5 + [Key.Key_Left] * 5:
        qtbot.keyClick(view, key, Modifier.ShiftModifier)
        seen.append(len(view.selected_text()))
    assert seen == [1, 2, 3, 5, 6, 5, 3, 2, 1, 0]
    qtbot.keyClick(view, Key.Key_End, Modifier.ShiftModifier)
    view.copy()
    assert QGuiApplication.clipboard().text() == "日😀\x00"


def test_the_mouse_selects(view, qtbot):
    view.set_text("one two\nthree")
    left, first = Qt.MouseButton.LeftButton, QPoint(LEFT + 1, TOP + 5)
    qtbot.mouseClick(view.viewport(), left, pos=first)
    qtbot.mouseDClick(view.viewport(), left, pos=first)
    assert view.selected_text() == "one"
    qtbot.mouseClick(view.viewport(), left, Modifier.ShiftModifier, QPoint(300, TOP + LINE + 5))
    assert view.selected_text() == "one two\nthree"


def test_the_tail_is_followed_only_from_the_bottom(view):
    bar = view.verticalScrollBar()
    view.append("line\n" * 100)
    view.append(b"line\n" * 100)
    assert bar.value() == bar.maximum() > 900
    bar.setValue(50)
    view.append("more\n")
    assert bar.value() == 50


def test_the_end_of_a_huge_line_can_be_reached(view, qtbot):
    view.set_text(b"x" * 20_000_000 + b" end")
    qtbot.keyClick(view, Key.Key_End, Modifier.ControlModifier)
    qtbot.keyClick(view, Key.Key_Left, Modifier.ControlModifier | Modifier.ShiftModifier)
    view.grab()
    assert view.selected_text() == "end"
    assert view.verticalScrollBar().value() > 19_990_000
