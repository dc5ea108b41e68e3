from PySide6.QtTest import QTest

from manager.ui.forms.json_box import JsonBox
from manager.ui.forms.value_editor import ValueEditor
from tests.ui.forms.support import (
    INTEGER,
    NUMBER,
    STRING,
    field,
    sent,
    tool,
)


def test_both_views_hold_one_value(show):
    editor = show(tool("s", s=STRING, n=NUMBER, i=INTEGER), ValueEditor)
    field(editor, "/i").setText("abc")
    assert editor.can_encode() and editor.show_json(True)
    box = editor.tab_stops()[0]
    assert '"i": "abc"' in box.text()
    text = '{"n":1.50,"extra":[null],"i":"abc"}'
    box.setPlainText(text)
    assert sent(editor) == text and editor.show_json(False)
    assert (sent(editor), field(editor, "/n").text(), field(editor, "/i").text()) == (text, "1.50", "abc")


def test_text_that_is_no_json_keeps_its_view(show):
    editor = show(tool(a={}), ValueEditor)
    field(editor, "/a", "json").setPlainText("[1")
    assert not editor.can_encode() and not editor.show_json(True)
    field(editor, "/a", "json").setPlainText("[1]")
    assert editor.show_json(True)
    box = editor.tab_stops()[0]
    box.setPlainText('{\n"a": }')
    assert not editor.show_json(False) and not editor.can_encode()
    assert box.text() == '{\n"a": }' and "line 2" in box.accessibleDescription()


def test_a_large_value_is_whole_while_it_loads_and_after_an_edit(show, qtbot):
    editor = show(tool(), ValueEditor)
    value = {"blob": "x" * 500_000, "rows": [{"n": n} for n in range(5000)]}
    editor.set_value(value)
    editor.show_json(True)
    box = editor.findChild(JsonBox, "argumentsJson")
    assert editor.value() == value
    qtbot.waitUntil(lambda: not box.isReadOnly())
    box.find("blob")
    with qtbot.waitSignal(editor.changed, timeout=30_000):
        QTest.keyClicks(box, "b")
    assert editor.value() == {"b": value["blob"], "rows": value["rows"]}
