"""Opens Repeat. Its widgets are imported only then."""

from typing import Any

from PySide6.QtWidgets import QWidget

from manager.workspace.server import Server


async def open_repeat(parent: QWidget, server: Server, tool_name: str, arguments: dict[str, Any]) -> None:
    from manager.ui.repeat.repeat_dialog import RepeatDialog

    dialog = RepeatDialog(parent, server, tool_name, arguments)
    try:
        await dialog.ask()
    finally:
        dialog.stop()
