import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QLabel

from manager.base import rawjson
from manager.ui.viewers.json_tree import Node
from manager.ui.viewers.json_view import JsonView
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, TOP

Key = Qt.Key


@pytest.fixture
def show(qtbot):
    view = JsonView()
    qtbot.addWidget(view)
    view.resize(400, 300)
    view.show()

    def show(data):
        view.set_json(data)
        qtbot.waitUntil(lambda: not view.busy, timeout=60_000)
        view.grab()
        return view

    return show


def rows(view):
    return [view.row_text(number) for number in range(view.row_count)]


def test_a_small_document_shows_whole_and_as_sent(show):
    view = show(rb'{"b":1.50,"b":9007199254740993,"l":["a",1],"o":{"e":{},"j":"\u00e9\\u00e9\n"}}')
    assert rows(view) == [
        "{",
        '"b": 1.50,',
        '"b": 9007199254740993,',
        '"l": ["a", 1],',
        '"o": {',
        '"e": {},',
        r'"j": "é\\u00e9\n"',
        "}",
        "}",
    ]


def test_folding_and_copying(show, qtbot):
    view = show(b'{"a b":[{"x":"1\\n2"},{}]}')
    for _ in range(3):
        qtbot.keyClick(view, Key.Key_Down)
    view.copy_path()
    assert QGuiApplication.clipboard().text() == '$["a b"][0].x'
    view.copy_value()
    assert QGuiApplication.clipboard().text() == "1\n2"
    for _ in range(4):
        qtbot.keyClick(view, Key.Key_Left)
    assert rows(view) == ["{", '"a b": [ 2 items ]', "}"]
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(LEFT + 3, TOP + 8))
    assert rows(view) == ["{ 1 key }"]


@given(st.recursive(st.integers(), lambda inner: st.lists(inner, max_size=4)), st.lists(st.integers(0, 99)))
def test_rows_stay_right_through_any_folding(value, clicks):
    def expected(node):
        if not node.open:
            return [(node, False)]
        inner = [row for place in range(len(node.ends)) for row in expected(node.child(place))]
        return [(node, False), *inner, (node, True)]

    root = Node(rawjson.checked(json.dumps(value).encode()))
    list(root.unfold())
    for click in clicks:
        node, _ = root.at(click % root.rows)
        node.set_open(not node.open)
        assert root.at(node.row()) == (node, False)
        assert [root.at(row) for row in range(root.rows)] == expected(root)


def test_the_last_of_many_items_can_be_reached_and_opened(show, qtbot):
    view = show(json.dumps([{"n": n} for n in range(30_000)]).encode())
    for key in (Key.Key_End, Key.Key_Up, Key.Key_Right, Key.Key_Down):
        qtbot.keyClick(view, key)
    assert view.accessibleDescription() == '"n": 29999'


def test_a_long_string_can_be_read_in_full(show, qtbot):
    view = show(json.dumps("line\n" * 5000).encode())
    qtbot.keyClick(view, Key.Key_Return)
    assert view.findChild(QDialog).findChild(TextView).text() == "line\n" * 5000


@pytest.mark.parametrize(("data", "reason"), [(b"{oops", "Not JSON"), (b"[" * 200_000, "Nested over 200")])
def test_what_cannot_be_a_tree_shows_as_text(show, data, reason):
    view = show(data)
    assert view.findChild(QLabel).text().startswith(reason)
    assert view.findChild(TextView).text() == data.decode()
    assert rows(show(b"1")) == ["1"]
    assert not view.findChild(TextView).isVisible()


def test_the_tree_stops_at_the_nesting_limit(show):
    assert "Nested over 200 levels" in show(b"[" * 300 + b"]" * 300).row_text(200)
