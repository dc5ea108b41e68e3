"""The one question before a destructive tool's first call."""

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line
from manager.ui.dialogs import Dialog
from manager.ui.widgets import label
from manager.workspace.server import Server
from manager.workspace.tools import Tool


def needs_confirming(server: Server, tool: Tool | None) -> bool:
    return bool(tool and tool.destructive and tool.name not in server.confirmed)


async def confirmed(parent: QWidget, server: Server, tool: Tool | None) -> bool:
    if not (tool and needs_confirming(server, tool)):
        return True
    warning = (
        f"{one_line(server.name, 60)} marks this tool as destructive: it may delete or overwrite things. "
        "You will not be asked again while this window is open."
    )
    dialog = Dialog(
        parent, f"Run {one_line(tool.name, 60)}?", label(warning, tone="dim", wrap=True), accept="Run"
    )
    dialog.setObjectName("destructive")
    dialog.accept_button.setDefault(True)
    if not await dialog.ask():
        return False
    server.confirmed.add(tool.name)
    return True
