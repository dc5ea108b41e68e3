"""Prose from a server, of any length: the start of it, and the rest on a click."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line, printable
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, row

OPEN_HEIGHT = 170
LOW_PANE = 320  # pixels; below it a form needs the room more than its description does


@dataclass
class Fold:
    whole: str
    length: int  # of what shows while it is folded
    unfolded: bool = False

    def __post_init__(self) -> None:
        self.whole = self.whole.strip()

    @property
    def start(self) -> str:
        return one_line(self.whole, self.length)

    @property
    def link(self) -> str:
        """The title of the link that toggles it; "" if the start is all of it."""
        return "" if len(self.whole) <= self.length else "Less" if self.unfolded else "More"


class FoldingText(QWidget):
    def __init__(self, text: str = "", folded_length: int = 160) -> None:
        super().__init__()
        self._fold = Fold(text, folded_length)
        self._start = label(tone="dim", wrap=True)
        self._line = ElidedLabel(tone="dim")
        self._is_one_line = False
        self._whole: TextView | None = None
        self._link = button("", self._toggle, kind="link")
        self._column = column(self._start, self._line, row(self._link, STRETCH), spacing=0)
        self.setLayout(self._column)
        self._show()

    def set_text(self, text: str) -> None:
        self._fold = Fold(text, self._fold.length)
        self._show()

    def keep_to_one_line(self, wanted: bool) -> None:
        if wanted != self._is_one_line:
            self._is_one_line, self._fold.unfolded = wanted, False
            self._show()

    def _toggle(self) -> None:
        self._fold.unfolded = not self._fold.unfolded
        self._show()

    def _show(self) -> None:
        fold = self._fold
        if fold.unfolded and not self._whole:
            self._whole = TextView()
            self._whole.setAccessibleName("The whole text")
            self._whole.setFixedHeight(OPEN_HEIGHT)
            self._column.insertWidget(0, self._whole)
        if self._whole:
            self._whole.set_text(printable(fold.whole) if fold.unfolded else "")
            self._whole.setVisible(fold.unfolded)
        self._start.setText(fold.start)
        self._start.setHidden(fold.unfolded or self._is_one_line)
        self._line.setText(one_line(fold.whole, 1000) if self._is_one_line else "")
        self._line.setHidden(not self._is_one_line)
        self._link.setText(fold.link)
        self._link.setHidden(not fold.link or self._is_one_line)
