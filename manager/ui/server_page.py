"""Everything about the current server: the header and the tabs below it."""

from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from manager.ui.header import Header
from manager.ui.overview import Overview
from manager.ui.tools.tab import ToolsTab
from manager.ui.widgets import STRETCH, column, panel, row
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running, State

TOOLS, OVERVIEW = range(2)


class ServerPage(QWidget):
    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        self.header = Header(menu)
        self.tools = ToolsTab()
        self._overview = Overview()
        self._server: Server | None = None
        self._state: State | None = None
        self._chosen = TOOLS  # by the person; a failure shows Overview without changing this
        self._tabs = QTabBar()
        self._tabs.setObjectName("tabs")
        self._tabs.setAccessibleName("Views of the server")
        self._tabs.setDrawBase(False)
        self._tabs.setExpanding(False)
        self._tabs.setUsesScrollButtons(False)
        self._pages = QStackedWidget()
        for title, page in (("Tools", self.tools), ("Overview", self._overview)):
            self._tabs.addTab(title)
            self._pages.addWidget(page)
        tabs = panel(row(self._tabs, STRETCH, margins=(16, 6, 0, 0)), "underlined")
        self.setLayout(column(self.header, tabs, self._pages, spacing=0))
        self._tabs.currentChanged.connect(self.open_tab)

    def show_server(self, server: Server) -> None:
        state, arrived = server.state, server is not self._server
        if arrived or state != self._state:
            # A crash in a call is explained beside the call, so the tab stays.
            crashed = not arrived and isinstance(self._state, Running)
            self._turn_to(OVERVIEW if isinstance(state, Failed) and not crashed else self._chosen)
        self._server, self._state = server, state
        self.header.show_server(server)
        tools = server.tools.items
        self._tabs.setTabText(TOOLS, f"Tools {len(tools):,}" if tools else "Tools")
        self.tools.show_server(server)
        self._fill_overview()

    def open_tab(self, tab: int) -> None:
        if not (tab == OVERVIEW and isinstance(self._state, Failed)):
            self._chosen = tab
        self._turn_to(tab)
        self._fill_overview()

    def _turn_to(self, tab: int) -> None:
        self._tabs.blockSignals(True)
        self._tabs.setCurrentIndex(tab)
        self._tabs.blockSignals(False)
        self._pages.setCurrentIndex(tab)

    def _fill_overview(self) -> None:
        if self._server and self._pages.currentIndex() == OVERVIEW:
            self._overview.show_server(self._server)
