"""Where the person types. Enter sends, and Shift+Enter breaks the line."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit

MOST_LINES = 6


class MessageBox(QPlainTextEdit):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("agentInput")
        self.setAccessibleName("Message to the model")
        self.setTabChangesFocus(True)
        self._hint = ""
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_hint(self, *, asking: bool) -> None:
        if asking:
            self._hint = "A call waits for you. Alt+Enter continues, Esc stops."
        else:
            self._hint = "Ask for something. Enter sends, Shift+Enter breaks the line."
        self._fit_hint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_hint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        elif not event.isAutoRepeat():
            self.submitted.emit()

    def _fit_hint(self) -> None:
        """Qt would wrap it, and the empty box is one line high."""
        room = self.viewport().width() - 2 * int(self.document().documentMargin())
        self.setPlaceholderText(self.fontMetrics().elidedText(self._hint, Qt.TextElideMode.ElideRight, room))

    def _fit(self) -> None:
        lines = min(MOST_LINES, max(1, int(self.document().size().height())))
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 22)
