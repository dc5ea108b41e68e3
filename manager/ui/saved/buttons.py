"""The "Save call" and "Saved" buttons under a tool's form."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


class SavedButtons(QWidget):
    load_asked = Signal(str, object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()

    def show_tool(
        self, server: Server, tool_name: str, current: Callable[[], dict[str, Any] | None]
    ) -> None: ...

    def save(self) -> None: ...

    def run_all(self) -> None: ...
