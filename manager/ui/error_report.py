"""The one place where the window shows an error that nothing else caught."""

import asyncio
import os
import platform
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from manager import __version__
from manager.base.errors import DeckError
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.base.text import printable
from manager.ui.dialogs import Dialog
from manager.ui.widgets import button, label
from manager.workspace.workspace import Workspace

MOST_IN_A_DIALOG = 5
MOST_CHARACTERS = 4000  # of one error
MOST_LINE_CHARACTERS = 400  # of a traceback
MOST_FRAMES = 6
MESSAGE_SIZE = QSize(510, 320)  # past it, refusals scroll
QUIET_SECONDS = 3  # a refusal that keeps coming by itself is shown again only after such a gap


class ErrorReporter:
    """At most two dialogs are open: one for refusals, and one for faults of our own."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window = window
        self._workspace = workspace
        self._loop = asyncio.get_event_loop()
        self._refusals = _Notice(self._refusal_dialog)
        self._faults = _Notice(self._fault_dialog)
        self._repeating: dict[str, float] = {}  # refusals, and when each last came
        self._reported: set[object] = set()  # where each fault was raised
        threading.excepthook = self._report_for_thread

    def report(self, error: BaseException) -> None:
        """From any thread."""
        if self._loop.is_closed():
            traceback.print_exception(error)
        elif isinstance(error, DeckError):
            self._loop.call_soon_threadsafe(self._refuse, str(error))
        else:
            frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
            place = (type(error), *frames[-1:])
            if place not in self._reported:  # a fault in a paint or a timer comes again and again
                self._reported.add(place)
                text = "".join(traceback.format_exception(error, limit=-MOST_FRAMES))
                self._loop.call_soon_threadsafe(self._own_up, text)

    def _report_for_thread(self, details: threading.ExceptHookArgs) -> None:
        if details.exc_value and not isinstance(details.exc_value, SystemExit):
            self.report(details.exc_value)

    def _refuse(self, text: str) -> None:
        text, now = self._masked(text)[:MOST_CHARACTERS], time.monotonic()
        self._repeating = {each: at for each, at in self._repeating.items() if now - at < QUIET_SECONDS}
        if text in self._repeating or text in self._refusals.texts:
            self._repeating[text] = now
        else:
            self._refusals.add(text)

    def _own_up(self, text: str) -> None:
        lines = self._masked(text).replace(f'"{Path.home()}{os.sep}', f'"~{os.sep}').splitlines()
        self._faults.add("\n".join(line[:MOST_LINE_CHARACTERS] for line in lines)[-MOST_CHARACTERS:])

    def _masked(self, text: str) -> str:
        for masker in (*self._workspace.maskers(), Masker.for_launch(Launch())):
            text = masker.mask(text)
        return printable(text)

    def _refusal_dialog(self) -> tuple[Dialog, Callable[[str], None]]:
        message = label(wrap=True)
        message.setAlignment(Qt.AlignmentFlag.AlignTop)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("What went wrong")
        scroller.setWidget(message)
        dialog = Dialog(self._window, "That did not work", scroller)
        dialog.cancel_button.setFocus()

        def write(text: str) -> None:
            message.setText(text)
            scroller.setFixedHeight(min(message.heightForWidth(MESSAGE_SIZE.width()), MESSAGE_SIZE.height()))

        return dialog, write

    def _fault_dialog(self) -> tuple[Dialog, Callable[[str], None]]:
        from manager.ui.viewers.text_view import TextView

        head = f"MCP Deck {__version__}, Python {platform.python_version()}, {platform.system()}\n"
        view = TextView()
        view.setAccessibleName("Report")
        view.setMinimumSize(680, 260)
        note = label("Your servers are still running. Please copy this into a bug report.", wrap=True)
        dialog = Dialog(self._window, "MCP Deck met an error of its own", note, view)
        copy = button("Copy", lambda: QApplication.clipboard().setText(head + self._faults.text))
        copy.setObjectName("copyReport")
        dialog.buttons.insertWidget(0, copy)
        return dialog, lambda text: view.set_text(head + text)


class _Notice:
    """A dialog that takes in the errors that come while it is open."""

    def __init__(self, build: Callable[[], tuple[Dialog, Callable[[str], None]]]) -> None:
        self.texts: list[str] = []
        self._build = build
        self._write: Callable[[str], None] | None = None

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts)

    def add(self, text: str) -> None:
        if not self._write:
            dialog, self._write = self._build()
            dialog.setObjectName("error")
            spawn(self._show(dialog))
        if len(self.texts) < MOST_IN_A_DIALOG:
            self.texts.append(text)
            self._write(self.text)

    async def _show(self, dialog: Dialog) -> None:
        try:
            await dialog.ask()
        finally:
            self.texts, self._write = [], None
