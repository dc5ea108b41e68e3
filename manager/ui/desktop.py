"""Handing things to other programs."""

import shutil
import sys

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from manager.base.errors import DeckError
from manager.config.model import ServerDefinition, Source

# Editors that open FILE:LINE: program -> its flags for that, and its URL scheme.
_EDITORS = {
    "code": (["--goto"], "vscode"),
    "code-insiders": (["--goto"], "vscode-insiders"),
    "codium": (["--goto"], "vscodium"),
    "cursor": (["--goto"], "cursor"),
    "windsurf": (["--goto"], "windsurf"),
    "zed": ([], "zed"),
}


def open_config(definition: ServerDefinition) -> None:
    open_at(definition.source, definition.line)


def open_at(source: Source, line: int) -> None:
    """In the editor that owns the file, or else any that takes a line, or else the system's choice."""
    if source.path is None:
        return
    for name in sorted(_EDITORS, key=lambda name: name != source.client):
        if program := shutil.which(name):
            flags, scheme = _EDITORS[name]
            if sys.platform == "win32":  # the program is a .cmd, which would read the path as script
                opened = QDesktopServices.openUrl(QUrl(f"{scheme}://file/{source.path.as_uri()[8:]}:{line}"))
            else:
                opened, _ = QProcess.startDetached(program, [*flags, f"{source.path}:{line}"])
            if opened:
                return
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(source.path)):
        raise DeckError(f"No editor was found to open {source.path} (line {line}).")
