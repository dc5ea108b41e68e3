"""Takes what a README offers and finds the servers in it."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.config.editing.draft import Draft
from manager.config.pasting import drafts_from
from manager.ui import theme
from manager.ui.widgets import column, label, restyle, row

MOST_TYPED_AT_ONCE = 4  # characters: an input method enters a word at a time


class PasteBox(QWidget):
    found = Signal(object)  # a Draft

    def __init__(self, holds_secret: Callable[[Draft], bool]) -> None:
        super().__init__()
        self._holds_secret = holds_secret
        self._length = 0
        self._typing = False
        self._shows_secret = False
        self._drafts: list[Draft] = []
        self.text = QPlainTextEdit()
        self.text.setAccessibleName("Paste from a README")
        self.text.setPlaceholderText(
            "Paste from a README: JSON, a command line, a URL or an install link. Or fill in the fields."
        )
        self.text.setFont(theme.mono())
        self.text.setTabChangesFocus(True)
        self.text.setFixedHeight(68)
        self.verdict = label(font=theme.font(12), wrap=True)
        self.verdict.hide()
        self.choice = QComboBox()
        self.choice.setAccessibleName("Which of the pasted servers")
        self.choice.hide()
        self.setLayout(column(self.text, row(self.verdict, self.choice), margins=(0, 0, 4, 0), spacing=6))
        self._pause = QTimer(self, interval=120, singleShot=True)
        self._reading: asyncio.Task[None] | None = None
        self._pause.timeout.connect(self._start_reading)
        self.text.textChanged.connect(self._on_edit)
        self.text.installEventFilter(self)
        self.choice.activated.connect(lambda index: self.found.emit(self._drafts[index]))

    def stop(self) -> None:
        self._pause.stop()
        if self._reading:
            self._reading.cancel()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._typing = False
            self._put_secret_away()
        return False

    def _on_edit(self) -> None:
        length = self.text.document().characterCount() - 1
        self._typing = self.text.hasFocus() and length - self._length <= MOST_TYPED_AT_ONCE
        self._length, self._shows_secret = length, False
        self._pause.start()

    def _put_secret_away(self) -> None:
        """The fields have it by now, and they hide it. Text is never taken from under a person's fingers."""
        if self._shows_secret and not self._typing:
            self.text.clear()
            self._pause.stop()
            self.verdict.setText(
                self.verdict.text().replace("✓", "✓ The text held a secret, so it was cleared.")
            )

    def _start_reading(self) -> None:
        self.stop()
        self._reading = spawn(self._read(self.text.toPlainText()))

    async def _read(self, text: str) -> None:
        try:
            self._drafts = await asyncio.to_thread(drafts_from, text)
        except DeckError as error:
            self._drafts, verdict = [], f"✗ {one_line(str(error), 300)}"
        else:
            several = len(self._drafts) > 1
            verdict = f"✓ Found {len(self._drafts)} servers. Choose one:" if several else "✓ Filled in below."
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(text.strip()))
        restyle(self.verdict, tone="ok" if self._drafts else "error")
        self.choice.clear()
        self.choice.addItems([one_line(draft.name, 40) or "(no name)" for draft in self._drafts])
        self.choice.setVisible(len(self._drafts) > 1)
        if self._drafts:
            self.found.emit(self._drafts[0])
        if not self._pause.isActive():  # else the text has changed since
            self._shows_secret = any(map(self._holds_secret, self._drafts))
            self._put_secret_away()
