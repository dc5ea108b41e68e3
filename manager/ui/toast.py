"""A passing message in the window's corner, with at most one thing to do about it."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui.widgets import button, label, row

SHOWN_MS = 12_000
MOST_WIDTH = 620


class Toast(QFrame):
    def __init__(
        self, window: QWidget, text: str, action_title: str, action: Callable[[], object] | None
    ) -> None:
        super().__init__(window)
        self.setObjectName("toast")
        self.setAccessibleName(text)
        self._action = action
        message = label(one_line(text, 500), wrap=True)
        message.setFixedWidth(min(message.fontMetrics().horizontalAdvance(message.text()) + 4, MOST_WIDTH))
        close = button("×", self.dismiss, kind="link")
        close.setAccessibleName("Dismiss")
        self.action_button = button(action_title, self._act, kind="link")
        self.setLayout(row(message, self.action_button, close, margins=(14, 10, 10, 10), spacing=14))
        self.action_button.setHidden(action is None)
        self.adjustSize()
        self.move(window.width() - self.width() - 20, window.height() - self.height() - 40)
        QTimer.singleShot(SHOWN_MS, self, self.dismiss)

    def dismiss(self) -> None:
        self.setParent(None)
        self.deleteLater()

    def _act(self) -> None:
        self.dismiss()
        work = self._action() if self._action else None
        if asyncio.iscoroutine(work):
            spawn(work)
