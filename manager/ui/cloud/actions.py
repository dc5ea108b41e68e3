"""The cloud agent's view and the export. Their dialogs load when one runs."""

from typing import TYPE_CHECKING

from manager.ui.action import Action

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _view(window: "MainWindow") -> None:
    from manager.ui.cloud.view import open_view

    await open_view(window)


async def _export(window: "MainWindow") -> None:
    from manager.ui.cloud.export_dialog import ExportDialog

    await ExportDialog(window).ask()


ACTIONS = (
    Action("Agent", "Cloud agent's view…", _view, opens_group=True),
    Action("Agent", "Export for the cloud agent…", _export),
)
