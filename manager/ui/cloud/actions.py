"""The cloud agent's view and the export. Their dialogs load when one runs."""

from typing import TYPE_CHECKING

from manager.ui.action import Action

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


def _view(window: "MainWindow") -> None:
    from manager.ui.cloud.view import open_view

    open_view(window)


def _export(window: "MainWindow") -> None:
    from manager.ui.cloud.export_dialog import open_export

    open_export(window)


ACTIONS = (
    Action("Agent", "Cloud agent's view…", _view, opens_group=True),
    Action("Agent", "Export for the cloud agent…", _export),
)
