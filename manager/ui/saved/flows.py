"""What the window does with saved calls, and what it asks first."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import count, one_line, printable, short_path
from manager.config.model import spelled_out
from manager.schema.values import encode, preview
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.saved.run_dialog import RunDialog, framed_text
from manager.ui.saved.save_dialog import NameDialog, SaveDialog
from manager.ui.widgets import column, label
from manager.workspace.saved import secrets, store
from manager.workspace.saved.model import Place, SavedCall
from manager.workspace.saved.servers import calls_of, needs_leave
from manager.workspace.server import Server
from manager.workspace.states import Running
from manager.workspace.workspace import Workspace

MOST_SECRETS_ASKED = 12


class Flows:
    def __init__(self, parent: QWidget, workspace: Workspace, load: Callable[[str, object], object]) -> None:
        self._parent, self._workspace, self._load = parent, workspace, load
        # Both go by all that a call sends, so that a changed file inherits neither secrets nor consent.
        self._secrets: dict[object, dict[str, str]] = {}
        self._agreed: set[object] = set()
        self._in_forms: dict[tuple[str, str], dict[str, str]] = {}  # by server and tool
        workspace.server_changed.connect(self._hide_loaded)

    async def read(self, server: Server) -> tuple[list[SavedCall], list[DeckError]]:
        """One unreadable file does not hide the other's calls."""
        calls, faults = [], []
        for place in (Place.project(self._workspace.folder), Place.personal()):
            try:
                calls += await asyncio.to_thread(store.read, place)
            except DeckError as fault:
                faults.append(fault)
        return calls_of(self._workspace, server, calls), faults

    def explain(self, fault: DeckError) -> None:
        text = label(printable(str(fault)), wrap=True)
        spawn(Dialog(self._parent, "Saved calls cannot be read", text).ask())

    async def save(self, server: Server, tool_name: str, arguments: dict[str, Any] | None) -> None:
        if arguments is None:
            raise DeckError("A field of the form holds no valid value yet. Mend it, then save.")
        dialog = SaveDialog(self._parent, self._workspace, server, tool_name, arguments)
        if await dialog.ask() and dialog.saved:
            self._secrets[_identity(server, dialog.saved)] = dialog.secrets
            self._agreed.add(_identity(server, dialog.saved))

    async def rename(self, call: SavedCall) -> None:
        async def commit(name: str) -> None:
            await asyncio.to_thread(store.rename, call, name)

        await NameDialog(self._parent, "Rename saved call", call.name, commit, accept="Rename").ask()

    async def delete(self, call: SavedCall) -> None:
        where = label(f"It will be removed from {short_path(call.place.path)}.", tone="dim", wrap=True)
        dialog = Dialog(self._parent, f"Delete {one_line(call.name, 60)}?", where, accept="Delete")
        dialog.setObjectName("deleteSaved")
        if await dialog.ask():
            await asyncio.to_thread(store.delete, call)

    async def load(self, server: Server, call: SavedCall) -> None:
        if server.tools.items is not None and not server.tool(call.tool):
            raise DeckError(f"{server.name} lists no tool named {preview(call.tool)}.")
        if (values := await self._secrets_for(server, call)) is not None:
            self._in_forms.setdefault((server.key, call.tool), {}).update(values)
            self._hide_loaded(server)
            self._load(call.tool, secrets.filled(call, values))

    async def run_all(self, server: Server) -> None:
        calls, faults = await self.read(server)
        if faults:
            raise faults[0]
        if not calls:
            raise DeckError(f"{server.name} has no saved calls. Fill in a tool's form and press Save call.")
        await self.run(server, calls)

    async def run(self, server: Server, calls: list[SavedCall]) -> None:
        await server.start()
        if not isinstance(server.state, Running):
            return  # the window says why
        await server.tools.get()
        if not await self._agrees(server, calls):
            return
        steps = []
        for call in calls:
            if (values := await self._secrets_for(server, call)) is None:
                return
            secrets.hide(server, values)
            steps.append((call, secrets.filled(call, values)))
        if await RunDialog(self._parent, server, steps).run():
            return
        for call in calls:  # so that a mistyped secret can be given again
            self._secrets.pop(_identity(server, call), None)

    def _hide_loaded(self, server: Server) -> None:
        """A form outlives a restart, and each run begins with a new masker."""
        for (key, _), values in self._in_forms.items():
            if key == server.key:
                secrets.hide(server, values)

    async def _agrees(self, server: Server, calls: list[SavedCall]) -> bool:
        """A call's name need not say what it does."""
        fresh = [call for call in calls if _identity(server, call) not in self._agreed]
        foreign = [call for call in fresh if needs_leave(self._workspace, server, call)]
        harmful = [call for call in fresh if (tool := server.tool(call.tool)) and tool.destructive]
        if not (foreign or harmful):
            return True
        reasons = [
            "This project's file would run tools on a server from your own settings." if foreign else "",
            "The server marks a tool here as destructive." if harmful else "",
        ]
        dialog = Dialog(
            self._parent,
            f"Run {count(len(calls), 'saved call')} on {one_line(server.name, 60)}?",
            label(" ".join(reasons).strip(), tone="warn", wrap=True),
            framed_text("What would be sent", "\n".join(map(_in_full, calls)))[0],
            accept="Run",
        )
        dialog.setObjectName("allowSaved")
        dialog.cancel_button.setFocus()
        if agreed := await dialog.ask():
            self._agreed.update(_identity(server, call) for call in calls)
        return agreed

    async def _secrets_for(self, server: Server, call: SavedCall) -> dict[str, str] | None:
        """None if the person calls it off. A project's call gets only what they type for it."""
        names = secrets.needed(call)
        values = secrets.from_environment(names) if call.place.own else {}
        values |= self._secrets.get(_identity(server, call), {})
        missing = [name for name in names if name not in values]
        for start in range(0, len(missing), MOST_SECRETS_ASKED):
            given = await self._ask(server, call, missing[start : start + MOST_SECRETS_ASKED])
            if given is None:
                return None
            values |= given
        self._secrets[_identity(server, call)] = values
        return values

    async def _ask(self, server: Server, call: SavedCall, names: list[str]) -> dict[str, str] | None:
        editors = {name: _password_box(name) for name in names}
        fields = [
            column(label(one_line(name, 60), font=theme.font(13, bold=True)), editor, spacing=4)
            for name, editor in editors.items()
        ]
        dialog = Dialog(
            self._parent,
            f"{one_line(call.name, 60)} needs {count(len(names), 'secret')}",
            framed_text("What would be sent", _in_full(call), height=70)[0],
            *fields,
            label(f"For {one_line(server.name, 60)}. Kept in memory only.", tone="dim", wrap=True),
            accept="Continue",
        )
        dialog.setObjectName("savedSecrets")
        dialog.accept_button.setDefault(True)
        editors[names[0]].setFocus()
        if not await dialog.ask():
            return None
        return {name: editor.text().strip("\r\n") for name, editor in editors.items()}


def _password_box(name: str) -> QLineEdit:
    editor = QLineEdit()
    editor.setObjectName(f"secret:{name}")
    editor.setAccessibleName(name)
    editor.setMaxLength(1_000_000)
    editor.setEchoMode(QLineEdit.EchoMode.Password)
    return editor


def _identity(server: Server, call: SavedCall) -> object:
    return server.key, call.tool, encode(call.arguments)


def _in_full(call: SavedCall) -> str:
    return spelled_out(f"{call.tool} {encode(call.arguments).decode()}")
