"""Text in the chat, as tall as what it says."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from manager.ui.viewers.markdown_view import MarkdownView
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import column

UNBOUNDED = 100_000


class FittedText(TextView):
    """Past `most` pixels it scrolls."""

    def __init__(self, name: str, most: int) -> None:
        super().__init__()
        self._most = most
        self.setAccessibleName(name)
        self.content_changed.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(self.fitting_height(self._most))


class FittedMarkdown(MarkdownView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.content_changed.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        bar = self.horizontalScrollBar()  # for a wide table
        self.setFixedHeight(self.fitting_height(UNBOUNDED) + (bar.height() if bar.maximum() else 0))


class EntryView(QWidget):
    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        self.parts = column(*parts, spacing=0)
        self.setLayout(self.parts)

    def refresh(self) -> None:
        """Catches up with an entry that changes in place."""
