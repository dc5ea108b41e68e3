import subprocess
import sys

import pytest
from msgspec import Raw
from PySide6.QtGui import QGuiApplication

from manager.ui.results.pane import ResultPane
from manager.ui.viewers import clipboard, slicer
from manager.ui.viewers.clipboard import copy_slices


def test_a_long_copy_goes_on_between_events_and_a_later_one_wins(qtbot, monkeypatch):
    monkeypatch.setattr(slicer, "SLICE_SECONDS", 0.001)
    board = QGuiApplication.clipboard()
    board.setText("before")
    copy_slices([b"\xc3", b"\xa9"] * 50_000)
    assert board.text() == "before"
    qtbot.waitUntil(lambda: board.text() == "é" * 50_000)
    abandoned = iter([b"x"] * 100_000)
    copy_slices(abandoned)
    copy_slices([b"later"])
    qtbot.waitUntil(lambda: board.text() == "later")
    assert next(abandoned, None)


@pytest.mark.parametrize(("limit", "copied"), [(9, '{\n  "a": 1\n}'), (5, '{"a":1}')])
def test_a_large_value_is_copied_as_sent(monkeypatch, limit, copied):
    monkeypatch.setattr(clipboard, "MOST_INDENTED_BYTES", limit)
    assert b"".join(clipboard.as_text(Raw(b'{"a":1}'))).decode() == copied


def test_a_program_that_has_copied_ends_cleanly():
    script = (
        "from PySide6.QtWidgets import QApplication; from manager.ui.viewers import clipboard, slicer;"
        "slicer.SLICE_SECONDS = 60; app = QApplication([]); clipboard.copy_slices([b'x']);"
        "assert app.clipboard().text() == 'x'"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=150)


def test_the_empty_pane_names_its_own_button(qtbot):
    qtbot.addWidget(pane := ResultPane(verb="Read"))
    assert pane.accessibleDescription() == "Press Read to see the result here."
