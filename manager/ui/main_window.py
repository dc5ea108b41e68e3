"""Puts the panes together and keeps them on the current server."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import printable
from manager.traffic.records import Record
from manager.ui import status
from manager.ui.dialogs import room_for
from manager.ui.halves import SERVER, TRAFFIC, Halves
from manager.ui.keychain_notice import KeychainNotice
from manager.ui.menus import Menus
from manager.ui.placeholder import Placeholder
from manager.ui.questions import Questions
from manager.ui.server_page import AGENT, OVERVIEW, TOOLS, ServerPage
from manager.ui.sidebar.sidebar import Sidebar
from manager.ui.status_bar import StatusBar
from manager.ui.toast import Toast
from manager.ui.traffic.dock import TrafficDock
from manager.ui.widgets import splitter
from manager.workspace.context import Context
from manager.workspace.server import Server
from manager.workspace.states import Starting
from manager.workspace.workspace import Workspace

LEAST_SIZE = (960, 460)  # a 1920x1080 screen at 200%, less a title bar and a task bar


class MainWindow(QMainWindow):
    def __init__(self, folder: Path, config_files: Sequence[Path] = ()) -> None:
        super().__init__()
        self.workspace: Workspace = Workspace(Context(folder, Questions(self), live=True), config_files)
        self.closed = asyncio.Event()
        self.sidebar: Sidebar = Sidebar(self.workspace)
        self.menus = Menus(self)
        self.page: ServerPage = ServerPage(self.workspace, self.menus.menu("Server"))
        self.dock: TrafficDock = TrafficDock(self.workspace.traffic)
        self._status_bar = StatusBar()
        self._no_server = Placeholder()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._no_server)
        self._pages.addWidget(self.page)
        self.keychain_notice = KeychainNotice(self)
        self._clock = QTimer(self, interval=1000)
        self._lay_out()
        self._wire()

    @property
    def server(self) -> Server | None:
        return self.sidebar.current

    def notify(self, text: str, action_title: str = "", action: Callable[[], object] | None = None) -> None:
        if old := self.findChild(Toast):
            old.dismiss()
        Toast(self, text, action_title, action).show()

    def search_tools(self) -> None:
        self.page.open_tab(TOOLS)
        self.page.tools.list.search.setFocus(Qt.FocusReason.ShortcutFocusReason)  # which selects its text

    def filter_servers(self) -> None:
        self.sidebar.filter.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def filter_traffic(self) -> None:
        self.halves.reveal(TRAFFIC)
        self.dock.focus_filter()

    def open_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            raise DeckError(f"The folder {folder} no longer exists.")
        spawn(self.workspace.open_folder(folder))

    def open_palette(self) -> None:
        from manager.ui.commands import commands_of
        from manager.ui.palette import Palette

        Palette(self, list(commands_of(self))).show()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.set()

    async def shut_down(self) -> None:
        self.hide()
        self._clock.stop()
        if self.page.is_built(AGENT):
            await self.page.tab(AGENT).shut_down()
        self.dock.shut_down()
        await self.workspace.close()

    def _lay_out(self) -> None:
        room = room_for(self)
        above, below = (530, 320) if room.height() >= 820 else (470, 200)  # a low screen favours the form
        self.halves = Halves((self._pages, above), (self.dock, below))
        work = self.halves.splitter
        whole = splitter((self.sidebar, 272 if room.width() >= 1200 else 210), (work, 1168))
        whole.setStretchFactor(1, 1)
        self.splitters = {"sidebar": whole, "traffic": work}
        self.setCentralWidget(whole)
        self.setStatusBar(self._status_bar)
        self.setMinimumSize(*LEAST_SIZE)  # said outright, or what a pane comes to hold would enlarge it
        self.resize(min(1440, room.width()), min(900, room.height()))
        self.sidebar.list.setFocus()

    def _wire(self) -> None:
        self.workspace.listed.connect(self._on_listed)
        self.workspace.server_changed.connect(self._on_server_changed)
        self.workspace.context.noticed.connect(self._on_noticed)
        self.sidebar.selected.connect(self._on_selected)
        self.sidebar.list.link_clicked.connect(self._do)
        self.sidebar.list.enter_pressed.connect(self._do_main_verb)
        self.sidebar.list.customContextMenuRequested.connect(self._show_server_menu)
        self.page.header.start_stop.clicked.connect(self._do_main_verb)
        self.page.header.restart.clicked.connect(lambda: self._do("Restart"))
        self.page.header.edit.clicked.connect(self.menus.item("Edit…").trigger)
        self.sidebar.add.clicked.connect(self.menus.item("Add server…").trigger)
        self.page.opened.connect(lambda: self.halves.reveal(SERVER))
        self.page.tools.menu = self.menus.menu("Tool")
        self.page.tools.notice.connect(self.notify)
        self.workspace.context.taps.changed.connect(self._on_taps_changed)
        self.dock.bar.more.setMenu(self.menus.menu("Traffic"))
        self.dock.maskers = self.workspace.maskers
        self.dock.resend_asked.connect(self._edit_and_resend)
        self.dock.open_in_form_asked.connect(self._open_in_form)
        self.dock.count_changed.connect(self._status_bar.show_message_count)
        self._clock.timeout.connect(self._tick)

    def _on_listed(self) -> None:
        self.setWindowTitle(f"{self.workspace.folder.name} — MCP Deck")
        try:
            self.workspace.catalog.require_readable()
        except DeckError as error:
            hint = "Mend the file and its servers appear here, or press Ctrl+O to open a folder."
            self._no_server.say("The config file could not be read", f"{printable(str(error))}\n\n{hint}")
        else:
            self._no_server.say("No servers here", "Press + Add to paste or describe one.")
        if self.server:
            self.page.show_server(self.server)
        self._status_bar.show_servers(self.workspace.servers)

    def _on_noticed(self, server: Server, sentence: str) -> None:
        self.notify(sentence, "Stop", server.stop if server.stoppable else None)

    def _on_selected(self) -> None:
        server = self.server
        self._pages.setCurrentWidget(self.page if server else self._no_server)
        self._point_dock()
        if server:
            self.page.show_server(server)

    def _point_dock(self) -> None:
        if self.server:
            self.dock.set_server(self.workspace.context.taps.traffic_key(self.server), self.server.name)
        else:
            self.dock.set_server(None, "")

    def _on_taps_changed(self) -> None:
        self.sidebar.list.viewport().update()
        self._point_dock()
        if self.server:
            self.page.header.show_server(self.server)

    def _edit_and_resend(self, record: Record, line: bytes) -> None:
        from manager.ui.traffic import resending

        spawn(resending.edit_and_resend(self, record, line))

    def _open_in_form(self, record: Record, line: bytes) -> None:
        from manager.ui.traffic import resending

        spawn(resending.open_in_form(self, record, line))

    def _on_server_changed(self, server: Server) -> None:
        self._status_bar.show_servers(self.workspace.servers)
        if server is self.server:
            self.page.show_server(server)
        if server.active and not self._clock.isActive():
            self._clock.start()

    def _tick(self) -> None:
        """Moves on what shows the time: a start's seconds, and the uptime."""
        active = [server for server in self.workspace.servers if server.active]
        for server in active:
            if isinstance(server.state, Starting):
                self._on_server_changed(server)
                self.sidebar.model.refresh(server)
            elif server is self.server:
                self.page.header.show_facts()
        if not active:
            self._clock.stop()

    def _do_main_verb(self) -> None:
        if self.server:
            self._do(status.main_verb(self.server.state))

    def _do(self, verb: str) -> None:
        if verb == "Why?":
            self.page.open_tab(OVERVIEW)
            self.dock.show_server_only()
        elif verb == "Traffic":
            self.halves.reveal(TRAFFIC)
            self.dock.show_filter("", server_only=True)
        elif self.server:
            self.keychain_notice.follow(spawn(status.VERBS[verb](self.server)))

    def _show_server_menu(self, point: QPoint) -> None:
        self.menus.menu("Server").popup(self.sidebar.list.viewport().mapToGlobal(point))
