"""Prose from a server, of any length: the start of it, and the rest on a click."""

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line, printable
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import STRETCH, button, column, label, row

OPEN_HEIGHT = 170


class FoldingText(QWidget):
    def __init__(self, text: str = "", folded_length: int = 160) -> None:
        super().__init__()
        self._folded_length = folded_length
        self._text = ""
        self._start = label(tone="dim", wrap=True)
        self._whole: TextView | None = None
        self._toggle = button("More", lambda: self._unfold(self._start.isVisibleTo(self)), kind="link")
        self._column = column(self._start, row(self._toggle, STRETCH), spacing=0)
        self.setLayout(self._column)
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._text = text.strip()
        self._start.setText(one_line(self._text, self._folded_length))
        self._toggle.setHidden(len(self._text) <= self._folded_length)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        if unfolded and not self._whole:
            self._whole = TextView()
            self._whole.setAccessibleName("The whole text")
            self._whole.setFixedHeight(OPEN_HEIGHT)
            self._column.insertWidget(0, self._whole)
        if self._whole:
            self._whole.set_text(printable(self._text) if unfolded else "")
            self._whole.setVisible(unfolded)
        self._start.setHidden(unfolded)
        self._toggle.setText("Less" if unfolded else "More")
