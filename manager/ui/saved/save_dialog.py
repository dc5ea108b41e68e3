"""Asks for a saved call's name, and for a new one also its place and what to expect."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line, printable
from manager.schema.values import encode, preview
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.widgets import STRETCH, ElidedLabel, column, label
from manager.workspace.call import Answered, Refused
from manager.workspace.saved import secrets, store
from manager.workspace.saved.checking import expecting
from manager.workspace.saved.model import Place, SavedCall
from manager.workspace.saved.servers import name_in
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

_EXPECTATIONS = {
    "success": "It succeeds",
    "exact": "Exactly the last result",
    "contains": "Its text contains…",
    "error": "It is an error",
}


class NameDialog(Dialog):
    """Stays open, with the cause, if `commit` fails."""

    def __init__(
        self,
        parent: QWidget,
        heading: str,
        name: str,
        commit: Callable[[str], Awaitable[None]],
        *more: QWidget | QLayout,
        accept: str,
    ) -> None:
        editor, fault = QLineEdit(name), label(tone="error", wrap=True)
        super().__init__(
            parent, heading, _titled("Name", editor, "savedName"), *more, fault, STRETCH, accept=accept
        )
        self.name, self._fault, self._commit = editor, fault, commit
        self.setObjectName("nameCall")
        self.accept_button.setDefault(True)
        fault.setObjectName("savedFault")
        fault.hide()
        editor.selectAll()
        editor.setFocus()

    def accept(self) -> None:
        self.accept_button.setEnabled(False)
        spawn(self._finish(self.name.text().strip()))

    def reject(self) -> None:
        if self.accept_button.isEnabled():  # a write that has begun cannot be called off
            super().reject()

    def say(self, fault: str) -> None:
        self._fault.setText(printable(fault))
        self._fault.setVisible(bool(fault))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    async def _finish(self, name: str) -> None:
        try:
            if not name:
                raise DeckError("Give it a name.")
            await self._commit(name)
        except DeckError as error:
            self.say(str(error))
        else:
            super().accept()
        finally:
            self.accept_button.setEnabled(True)


class SaveDialog(NameDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, server: Server, tool_name: str, arguments: dict[str, Any]
    ) -> None:
        written, taken = secrets.with_references(server, tool_name, arguments)
        place, expect, text = QComboBox(), QComboBox(), QLineEdit()
        shown = ElidedLabel(printable(preview(written, 600)), tone="dim", font=theme.mono())
        more = [
            _titled("Keep it", place, "savedPlace"),
            column(_titled("Passes if", expect, "savedExpect"), text, spacing=6),
            _titled("Arguments", shown, "savedArguments"),
        ]
        if taken:
            remark = "Secrets are saved as references. Their values are not written."
            more[-1].addWidget(label(remark, tone="dim", wrap=True))
        super().__init__(
            parent,
            f"Save this call of {one_line(tool_name, 60)}",
            tool_name,
            self._save,
            *more,
            accept="Save",
        )
        self.saved: SavedCall | None = None
        self.secrets = taken
        self._workspace, self._server, self._tool_name, self._written = workspace, server, tool_name, written
        self._place, self._expect, self._text = place, expect, text
        self._last = _last_answer(server, tool_name, arguments)
        self._replacing: SavedCall | None = None
        place.addItems(["Only for you", "In this project: .mcp-deck/calls.json"])
        for kind, title in _EXPECTATIONS.items():
            if kind != "exact" or self._last:
                expect.addItem(title, kind)
        text.setObjectName("savedText")
        text.setAccessibleName("Text to expect")
        text.setPlaceholderText("Text to expect")
        text.hide()
        expect.currentIndexChanged.connect(lambda: text.setVisible(expect.currentData() == "contains"))
        self.name.textChanged.connect(lambda: self._offer_to_replace(None))
        place.currentIndexChanged.connect(lambda: self._offer_to_replace(None))

    async def _save(self, name: str) -> None:
        place = Place.project(self._workspace.folder) if self._place.currentIndex() else Place.personal()
        server = name_in(self._workspace, self._server, place)
        call = SavedCall(place, name, server, self._tool_name, self._written, await self._expectation())
        try:
            await asyncio.to_thread(store.save, call, self._replacing)
        except DeckError as error:
            self._offer_to_replace(error.holder if isinstance(error, store.NameTaken) else None)
            raise
        self.saved = call

    async def _expectation(self) -> dict[str, Any]:
        masker = self._server.masker
        secrets.hide(self._server, self.secrets)
        match self._expect.currentData():
            case "exact" if self._last:
                return await asyncio.to_thread(expecting, self._last, masker)
            case "contains":
                if not self._text.text():
                    raise DeckError("Enter the text to expect.")
                return {"contains": masker.mask(self._text.text())}
            case "error":
                return {"error": True}
        return {}

    def _offer_to_replace(self, holder: SavedCall | None) -> None:
        self._replacing = holder
        self.accept_button.setText("Replace it" if holder else "Save")
        self.say("")


def _last_answer(server: Server, tool_name: str, arguments: dict[str, Any]) -> Answered | Refused | None:
    """Only if it was the answer to these very arguments."""
    call = server.last_calls.get(tool_name)
    if call and isinstance(call.outcome, Answered | Refused):
        return call.outcome if encode(call.params["arguments"]) == encode(arguments) else None
    return None


def _titled(title: str, widget: QWidget, name: str) -> QLayout:
    widget.setObjectName(name)
    widget.setAccessibleName(title)
    return column(label(title, font=theme.font(13, bold=True)), widget, spacing=4)
