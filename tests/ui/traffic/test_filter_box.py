import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from manager.ui import theme, widgets
from manager.ui.traffic.filter_box import FilterBox

Key = Qt.Key


@pytest.fixture
def box(qtbot):
    window, box = QWidget(), FilterBox()
    window.setLayout(widgets.column(box, widgets.STRETCH))
    window.resize(700, 400)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(box.hasFocus)
    box.set_values_provider(lambda field: ["add", "read file"] if field == "tool" else [])
    box.sent = []
    box.filter_changed.connect(box.sent.append)
    yield box
    if box.suggestions:
        box.suggestions.close()
    window.close()
    window.deleteLater()


def press(box, *keys):
    for key in keys:
        for each in key if isinstance(key, str) else [key]:
            QTest.keyClick(QApplication.activePopupWidget() or box, each)


def red_columns(box):
    image, red = box.grab().toImage(), theme.color("error")
    colors = ((x, image.pixelColor(x, y)) for x in range(image.width()) for y in range(image.height()))
    return [x for x, color in colors if color.red() - color.green() > (red.red() - red.green()) * 0.7]


def test_a_fault_is_marked_and_explained_and_the_last_good_filter_stays(box):
    box.setText("timeout")
    box.setText("timeout is:slow x")
    assert box.sent == ["timeout"]
    assert box.note.isVisible()
    assert "is: takes error" in box.note.message.text()
    assert "is: takes error" in box.accessibleDescription()
    columns, letter = red_columns(box), box.fontMetrics().horizontalAdvance("m")
    assert 11 * letter < min(columns) < max(columns) < 18 * letter
    box.setText("")
    assert (box.sent, box.note.isVisible(), red_columns(box)) == (["timeout", ""], False, [])


def test_a_field_and_its_value_are_completed_from_the_keyboard(box):
    press(box, "-to", Key.Key_Tab)
    assert box.text() == "-tool:"
    assert not box.note.isVisible()
    press(box, Key.Key_Down, Key.Key_Down, Key.Key_Return)
    assert box.text() == '-tool:"read file" '
    assert box.sent[-1] == '-tool:"read file"'
    assert not box.suggestions.is_open


def test_enter_leaves_a_word_alone_and_escape_closes_the_list(box):
    press(box, "to", Key.Key_Return)
    assert (box.text(), box.suggestions.is_open) == ("to", False)
    press(box, "ol:", Key.Key_Escape)
    assert (box.text(), box.suggestions.is_open) == ("tool:", False)
    assert "needs a value" in box.note.message.text()
    assert box.note.isVisible()


def test_completion_after_an_emoji(box):
    box.setText("😀😀 ")
    press(box, "err", Key.Key_Tab)
    assert box.text() == "😀😀 is:error "


def test_an_added_term_can_be_undone(box):
    box.setText("a or b")
    box.add_term("server", 'my "x"', negated=True)
    assert box.sent[-1] == '(a or b) -server:"my \\"x\\""'
    box.undo()
    assert box.text() == "a or b"


def test_help_opens_on_f1_and_closes_on_escape(box):
    press(box, Key.Key_F1)
    assert box.note.is_help
    press(box, Key.Key_Escape)
    assert not box.note.isVisible()
