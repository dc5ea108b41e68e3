"""The one place where the window shows an error that nothing else caught."""

import traceback

from PySide6.QtWidgets import QApplication, QWidget

from manager import __version__
from manager.base.errors import DeckError
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.base.text import printable
from manager.ui.dialogs import Dialog
from manager.ui.widgets import button, label
from manager.workspace.workspace import Workspace


class ErrorReporter:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window = window
        self._workspace = workspace
        self._showing: set[str] = set()

    def report(self, error: BaseException) -> None:
        expected = isinstance(error, DeckError)
        text = str(error) if expected else "".join(traceback.format_exception(error, limit=-6))
        for masker in (Masker(), *self._workspace.maskers()):
            text = masker.mask(text)
        if text not in self._showing:  # a fault in a paint or a timer comes again and again
            self._showing.add(text)
            spawn(self._show(text, expected))

    async def _show(self, text: str, expected: bool) -> None:
        if expected:
            dialog = Dialog(self._window, "That did not work", label(printable(text), wrap=True))
        else:
            from manager.ui.viewers.text_view import TextView

            report = f"MCP Deck {__version__}\n{text}"
            view = TextView()
            view.set_text(report)
            view.setMinimumSize(680, 260)
            note = label("Your servers are still running. Please copy this into a bug report.", wrap=True)
            dialog = Dialog(self._window, "MCP Deck met an error of its own", note, view)
            dialog.buttons.insertWidget(0, button("Copy", lambda: QApplication.clipboard().setText(report)))
        dialog.setObjectName("error")
        await dialog.ask()
        self._showing.discard(text)
