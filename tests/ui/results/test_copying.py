from PySide6.QtGui import QGuiApplication

from manager.ui.results.pane import ResultPane
from manager.ui.viewers import slicer
from manager.ui.viewers.clipboard import copy_slices


def test_a_long_copy_goes_on_between_events_and_a_later_one_wins(qtbot, monkeypatch):
    monkeypatch.setattr(slicer, "SLICE_SECONDS", 0.001)
    clipboard = QGuiApplication.clipboard()
    clipboard.setText("before")
    copy_slices([b"\xc3", b"\xa9"] * 50_000)
    assert clipboard.text() == "before"
    qtbot.waitUntil(lambda: clipboard.text() == "é" * 50_000)
    abandoned = iter([b"x"] * 100_000)
    copy_slices(abandoned)
    copy_slices([b"later"])
    qtbot.waitUntil(lambda: clipboard.text() == "later")
    assert next(abandoned, None)


def test_the_empty_pane_names_its_own_button(qtbot):
    qtbot.addWidget(pane := ResultPane(verb="Read"))
    assert pane.accessibleDescription() == "Press Read to see the result here."
