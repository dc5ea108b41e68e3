"""Dialogs that are awaited, so that servers and calls go on while one is open."""

import asyncio
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QPushButton, QWidget

from manager.ui import focus, theme
from manager.ui.widgets import STRETCH, button, column, label, row

TITLE_BAR = 40  # pixels
LEAST_PART_HEIGHT = 60


def room_for(window: QWidget) -> QSize:
    return window.screen().availableSize() - QSize(0, TITLE_BAR)


class FittedDialog(QDialog):
    """Opens large enough for its parts but no larger than the screen, and Tab follows its layout."""

    def showEvent(self, event: QShowEvent) -> None:
        room = room_for(self)
        # Qt stops at two thirds of the screen, and would cut off the rest.
        self.setMinimumWidth(min(max(self.minimumWidth(), self.minimumSizeHint().width()), room.width()))
        width = min(self.width(), room.width())
        layout = self.layout()
        height = max(self.height(), layout.totalMinimumHeightForWidth(width) if layout else 0)
        if height > room.height():
            self._let_parts_shrink()
        self.resize(width, min(height, room.height()))
        super().showEvent(event)

    def _let_parts_shrink(self) -> None:
        """A part's minimum height is the one it would like to open at. The buttons come first."""
        for part in (*reversed(self.findChildren(QWidget)), self):  # from the inside out
            if part is not self and LEAST_PART_HEIGHT < part.minimumHeight() < part.maximumHeight():
                part.setMinimumHeight(LEAST_PART_HEIGHT)
            if layout := part.layout():
                layout.activate()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus.step(self, forwards)


class Dialog(FittedDialog):
    """A heading, a body and a row of buttons. `accept` names the main one; without it there is only Close."""

    def __init__(
        self, parent: QWidget, heading: str, *body: QWidget | QLayout | None, accept: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("MCP Deck")
        self.setAccessibleName(heading)
        self.setMinimumWidth(560)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.cancel_button = button("Cancel" if accept else "Close", self.reject)
        self.buttons = row(STRETCH, self.cancel_button)
        self.accept_button: QPushButton = button(accept, self.accept, kind="primary")
        if accept:
            self.accept_button.setObjectName("accept")
            self.buttons.addWidget(self.accept_button)
        title = label(heading, font=theme.font(15, bold=True), wrap=True)
        self.setLayout(column(title, *body, self.buttons, margins=(20, 18, 20, 16), spacing=12))

    def sizeHint(self) -> QSize:
        """Wrapped text is measured at the width that it will get."""
        return super().sizeHint().expandedTo(QSize(self.minimumWidth(), 0))

    async def ask(self) -> bool:
        """Whether it was accepted. Its widgets can be read until the caller next awaits."""
        return await shown(self)


async def shown(dialog: QDialog) -> bool:
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if answer.done() else answer.set_result(bool(code)))
    dialog.show()
    try:
        return await answer
    finally:
        dialog.hide()
        dialog.deleteLater()


async def choose_path(
    parent: QWidget, title: str, start: Path, *, kind: Literal["open", "save", "folder"]
) -> Path | None:
    dialog = QFileDialog(parent, title, str(start))
    dialog.setObjectName("choosePath")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    if kind == "save":
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    elif kind == "folder":
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return Path(dialog.selectedFiles()[0]) if await shown(dialog) else None
