"""Brings the window back as it was left. Whatever goes wrong with the file, only that is lost."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSplitter

from manager.base.errors import DeckError
from manager.base.folders import data_folder
from manager.base.state_file import StateFile
from manager.ui.server_page import TABS, TOOLS

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

MOST_FOLDERS = 30
MOST_PIXELS = 100_000


class _Selection(msgspec.Struct):
    server: str = ""
    tool: str = ""
    tab: str = ""


class _Layout(msgspec.Struct):
    geometry: bytes = b""
    splitters: dict[str, list[int]] = {}
    selections: dict[str, _Selection] = {}  # by folder, the latest last


def _parse(data: object) -> _Layout:
    try:
        return msgspec.convert(data, _Layout)
    except msgspec.ValidationError:
        return _Layout()


class LayoutMemory:
    """Restores in three steps, so that the first paint waits for no pane that it can do without."""

    def __init__(self, window: "MainWindow", *, with_selection: bool = True) -> None:
        self._window = window
        self._file = StateFile(data_folder() / "window.json")
        self._layout = _Layout()
        with suppress(DeckError, RecursionError):
            self._layout = _parse(self._file.read())
        selection = self._layout.selections.get(str(window.workspace.folder))
        self._selection = selection if selection and with_selection else _Selection()
        self._dragged: dict[str, list[int]] = {}  # noted at once: a hidden splitter has no true sizes
        window.restoreGeometry(QByteArray(self._layout.geometry))  # Qt moves it onto a screen that exists
        for name, splitter in window.splitters.items():
            self._restore(name, splitter)
        window.workspace.listed.connect(self._restore_server)

    def restore_panes(self) -> None:
        """Once the Tools tab is built."""
        page = self._window.page
        if splitter := page.tools.findChild(QSplitter):
            self._restore("tools", splitter)
        titles = [tab.title for tab in TABS]
        if self._selection.tab in titles and page.chosen_tab == TOOLS:
            page.open_tab(titles.index(self._selection.tab))

    def save(self) -> None:
        """The window that closes last decides the layout. Each folder keeps its own selection."""
        window, folder = self._window, str(self._window.workspace.folder)
        with suppress(DeckError, RecursionError), self._file.edit() as data:
            layout = _parse(data)
            layout.geometry = bytes(window.saveGeometry().data())
            layout.splitters |= self._dragged
            if server := window.server:
                tab = TABS[window.page.chosen_tab].title
                layout.selections.pop(folder, None)
                layout.selections[folder] = _Selection(server.key, window.page.tool_name, tab)
                layout.selections = dict(list(layout.selections.items())[-MOST_FOLDERS:])
            data.update(msgspec.to_builtins(layout))

    def _restore(self, name: str, splitter: QSplitter) -> None:
        splitter.splitterMoved.connect(lambda: self._dragged.update({name: splitter.sizes()}))
        sizes = self._layout.splitters.get(name, [])
        if len(sizes) == splitter.count() and all(0 < size < MOST_PIXELS for size in sizes):
            splitter.setSizes(sizes)

    def _restore_server(self) -> None:
        key, self._selection.server = self._selection.server, ""
        for server in self._window.workspace.servers:
            if server.key == key:
                self._window.sidebar.select(server)
                self._window.page.select_tool(self._selection.tool)
