"""The "Save call" and "Saved" buttons under a tool's form."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from manager.base.tasks import spawn
from manager.ui.widgets import button, row
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

if TYPE_CHECKING:
    from manager.ui.saved.flows import Flows

Current = Callable[[], dict[str, Any] | None]


class SavedButtons(QWidget):
    load_asked = Signal(str, object)  # a tool's name, and arguments for its form

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[Server, str, Current] | None = None
        self.save_button = button("Save call", self.save)
        self.save_button.setObjectName("saveCall")
        self.list_button = button("Saved ▾", self._open_menu)
        self.list_button.setObjectName("savedCalls")
        self.list_button.setAccessibleName("Saved calls")
        self.setLayout(row(self.save_button, self.list_button))

    def show_tool(self, server: Server, tool_name: str, current: Current) -> None:
        self._shown = (server, tool_name, current)

    def save(self) -> None:
        if self._shown:
            server, tool_name, current = self._shown
            spawn(self._flows.save(server, tool_name, current()))

    def run_all(self) -> None:
        if self._shown:
            spawn(self._flows.run_all(self._shown[0]))

    def _open_menu(self) -> None:
        from manager.ui.saved.menu import open_menu

        if self._shown:
            spawn(open_menu(self.list_button, self._flows, *self._shown[:2]))

    @cached_property
    def _flows(self) -> "Flows":
        from manager.ui.saved.flows import Flows

        return Flows(self, self._workspace, self.load_asked.emit)
