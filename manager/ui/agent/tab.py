"""tools | chat"""

from PySide6.QtWidgets import QWidget

from manager.ui.agent.picker import ToolPicker
from manager.ui.widgets import column
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace


class AgentTab(QWidget):
    busy = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.picker = ToolPicker(workspace)
        self.setLayout(column(self.picker))

    def show_server(self, server: Server) -> None:
        """The chat belongs to the workspace, whichever server is selected."""

    def rehearse(self, tools: list[tuple[str, str]], title: str) -> None:
        """Starts a new chat with exactly these server keys and tool names ticked."""
        self.picker.tick_only(tools)
