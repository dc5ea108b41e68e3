"""The Repeat dialog."""

from typing import Any

from PySide6.QtWidgets import QWidget

from manager.workspace.server import Server


async def open_repeat(parent: QWidget, server: Server, tool_name: str, arguments: dict[str, Any]) -> None: ...
