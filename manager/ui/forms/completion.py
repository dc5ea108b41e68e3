"""Suggestions under a string field, asked for as the person types."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QStringListModel
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit
from shiboken6 import isValid

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.ui import theme

Completer = Callable[[str, str], Awaitable[list[str]]]  # takes the field's pointer and its text

_PAUSE_SECONDS = 0.12
_MOST_SHOWN = 100


class Completions(QObject):
    def __init__(self, completer: Completer, parent: QObject) -> None:
        super().__init__(parent)
        self._completer = completer
        self._asking: asyncio.Task[None] | None = None
        self._model = QStringListModel(self)
        self._list = QCompleter(self._model, self)
        self._list.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._list.activated.connect(self._take)

    def ask(self, pointer: str, line: QLineEdit) -> None:
        if self._asking:
            self._asking.cancel()
        self._asking = spawn(self._offer(pointer, line, line.text()))

    async def _offer(self, pointer: str, line: QLineEdit, text: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        found: list[str] = []
        with suppress(DeckError):  # typing goes on without suggestions; the traffic shows why
            found = await self._completer(pointer, text) if isValid(line) else []
        if not (isValid(line) and line.text() == text and line.window().focusWidget() is line):
            return
        self._model.setStringList(found[:_MOST_SHOWN])
        self._list.setWidget(line)
        if popup := self._list.popup():
            popup.setObjectName("completions")
            popup.setFont(theme.mono())
            if found and found != [text] and QApplication.activeWindow():
                self._list.complete()
            else:
                popup.hide()

    def _take(self, text: str) -> None:
        if self._asking:
            self._asking.cancel()
        if isinstance(line := self._list.widget(), QLineEdit):
            line.setText(text)
