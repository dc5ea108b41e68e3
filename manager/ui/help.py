"""The Help menu's dialogs."""

import platform
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QGridLayout

from manager import __version__
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.menus import keys_of
from manager.ui.widgets import STRETCH, column, label, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

COLUMNS = 3
_LICENCES = (
    "MCP Deck is free software under the MIT licence.",
    "It uses Qt and Qt for Python (PySide6), © The Qt Company Ltd. and other contributors, under the GNU "
    "Lesser General Public License, version 3 (gnu.org/licenses/lgpl-3.0.html). They are loaded as shared "
    "libraries, which you may replace with your own builds. Their source is at code.qt.io.",
    "The fonts Inter and JetBrains Mono are under the SIL Open Font License 1.1. The MCP Python SDK is under "
    "the MIT licence. Every other library is under the licence that comes with its package.",
)


async def show_shortcuts(window: "MainWindow") -> None:
    keyed = [(action, item) for action, item in window.menus.items if action.keys]
    grids = [QGridLayout() for _ in range(COLUMNS)]
    place = 0
    for menu, pairs in groupby(keyed, lambda pair: pair[0].menu.partition("/")[0]):
        grid = grids[place * COLUMNS // len(keyed)]
        heading = label(menu, font=theme.font(13, bold=True))
        heading.setContentsMargins(0, 8, 0, 0)
        grid.addWidget(heading, grid.rowCount(), 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(3)
        for action, item in pairs:
            line = grid.rowCount()
            grid.addWidget(label(action.title.rstrip("…")), line, 0)
            grid.addWidget(label(keys_of(item), tone="dim", font=theme.mono()), line, 1)
            place += 1
    body = row(*(column(grid, STRETCH) for grid in grids), spacing=36)
    dialog = Dialog(window, "Keyboard shortcuts", body)
    dialog.setObjectName("shortcuts")
    await dialog.ask()


async def show_about(window: "MainWindow") -> None:
    icon = label()
    icon.setPixmap(theme.icon().pixmap(56, 56))
    runs_on = f"Python {platform.python_version()} · Qt {qVersion()} · {QApplication.platformName()}"
    words = column(label("A desktop manager for MCP servers."), label(runs_on, tone="dim"), spacing=2)
    words.insertStretch(0)
    words.addStretch()
    notices = (label(notice, wrap=True) for notice in _LICENCES)
    dialog = Dialog(window, f"MCP Deck {__version__}", row(icon, words, STRETCH, spacing=12), *notices)
    dialog.setObjectName("about")
    await dialog.ask()
