"""What a pane shows while it has nothing else to: what is going on, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from manager.ui import theme
from manager.ui.widgets import STRETCH, column, label


class Placeholder(QWidget):
    def __init__(self, heading: str = "", hint: str = "") -> None:
        super().__init__()
        self._heading = label(heading, font=theme.font(15, bold=True), wrap=True)
        self._hint = label(hint, tone="dim", wrap=True)
        for line in (self._heading, self._hint):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(STRETCH, self._heading, self._hint, STRETCH, margins=(24, 0, 24, 0)))

    def say(self, heading: str, hint: str = "") -> None:
        self._heading.setText(heading)
        self._hint.setText(hint)
