"""Handing things to other programs."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from manager.base.errors import DeckError
from manager.config.model import ServerDefinition


def open_config(definition: ServerDefinition) -> None:
    path = definition.source.path
    if path and not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        raise DeckError(f"No program is set up to open {path}.")
