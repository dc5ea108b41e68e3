"""Everything about the current server: the header and the tabs below it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from manager.ui.header import Header
from manager.ui.tools.tab import ToolsTab
from manager.ui.widgets import STRETCH, column, panel, row
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running, State
from manager.workspace.workspace import Workspace


class Tab(NamedTuple):
    title: str
    build: Callable[[Workspace], QWidget]  # the widget has `show_server`, and may have `run` and `cancel`
    counted: str = ""  # the capability whose lists are counted beside the title


def _resources(_: Workspace) -> QWidget:
    from manager.ui.resources.tab import ResourcesTab

    return ResourcesTab()


def _prompts(_: Workspace) -> QWidget:
    from manager.ui.prompts.tab import PromptsTab

    return PromptsTab()


def _agent(workspace: Workspace) -> QWidget:
    from manager.ui.agent.tab import AgentTab

    return AgentTab(workspace)


def _overview(_: Workspace) -> QWidget:
    from manager.ui.overview import Overview

    return Overview()


TABS = (
    Tab("Tools", ToolsTab, "tools"),
    Tab("Resources", _resources, "resources"),
    Tab("Prompts", _prompts, "prompts"),
    Tab("Agent", _agent),
    Tab("Overview", _overview),
)
TOOLS, RESOURCES, PROMPTS, AGENT, OVERVIEW = range(len(TABS))


class ServerPage(QWidget):
    opened = Signal()  # a tab was asked for

    def __init__(self, workspace: Workspace, menu: QMenu) -> None:
        super().__init__()
        self._workspace = workspace
        self.header = Header(menu)
        self._server: Server | None = None
        self._state: State | None = None
        self._chosen = TOOLS  # by the person; a failure shows Overview without changing this
        self._awaited_tools: dict[str, str] = {}  # by server: to select once its tools are listed
        self._built: dict[int, Any] = {}
        self._pages = QStackedWidget()
        self.tools: ToolsTab = self.tab(TOOLS)
        self._tabs = QTabBar()
        self._tabs.setObjectName("tabs")
        self._tabs.setAccessibleName("Views of the server")
        self._tabs.setDrawBase(False)
        self._tabs.setExpanding(False)
        self._tabs.setUsesScrollButtons(False)
        for tab in TABS:
            self._tabs.addTab(tab.title)
        tabs = panel(row(self._tabs, STRETCH, margins=(16, 6, 0, 0)), "underlined")
        self.setLayout(column(self.header, tabs, self._pages, spacing=0))
        self._tabs.currentChanged.connect(self.open_tab)

    def tab(self, place: int) -> Any:
        """Imported and built when first asked for."""
        if place not in self._built:
            self._built[place] = TABS[place].build(self._workspace)
            self._pages.addWidget(self._built[place])
            if asked := getattr(self._built[place], "resource_asked", None):
                asked.connect(self.read_resource)
        return self._built[place]

    @property
    def chosen_tab(self) -> int:
        return self._chosen

    @property
    def tool_name(self) -> str:
        """The selected tool, or the one that will be."""
        tool = self.tools.list.current
        return tool.name if tool else self._awaited_tools.get(self._server.key if self._server else "", "")

    def select_tool(self, name: str) -> None:
        """Of the current server: now, or when it has listed its tools."""
        server = self._server
        if server and name and not server.tools.items:
            self._awaited_tools[server.key] = name
        elif server and name and name != self.tool_name:
            self.tools.list.search.clear()
            self.tools.list.show_tools(server.tools.items or [], name)

    def is_built(self, place: int) -> bool:
        return place in self._built

    def show_server(self, server: Server) -> None:
        state, arrived, place = server.state, server is not self._server, self._tabs.currentIndex()
        if place != AGENT and (arrived or state != self._state):  # the chat belongs to no one server
            # A crash in a call is explained beside the call, so the tab stays.
            crashed = not arrived and isinstance(self._state, Running)
            place = OVERVIEW if isinstance(state, Failed) and not crashed else self._chosen
        self._server, self._state = server, state
        self.header.show_server(server)
        self._show_counts(server)
        self.tools.show_server(server)  # even while hidden: the menus act on it
        self.select_tool(self._awaited_tools.pop(server.key, ""))
        comparison = server.offerings.memory.comparison
        self.tools.list.show_changes(comparison.changes if comparison else {})
        self._turn_to(place)

    def open_tab(self, tab: int) -> None:
        if not (tab == OVERVIEW and isinstance(self._state, Failed)):
            self._chosen = tab
        self._turn_to(tab)
        self.opened.emit()

    def read_resource(self, uri: str) -> None:
        self.open_tab(RESOURCES)
        self.tab(RESOURCES).read(uri)

    def run_current(self) -> None:
        self._ask_current("run")

    def cancel_current(self) -> None:
        self._ask_current("cancel")

    def _ask_current(self, verb: str) -> None:
        if act := getattr(self._pages.currentWidget(), verb, None):
            act()

    def _show_counts(self, server: Server) -> None:
        for place, tab in enumerate(TABS):
            listings = (each for each in server.offerings.listings if each.capability == tab.counted)
            count = sum(len(listing.items or ()) for listing in listings)
            self._tabs.setTabText(place, f"{tab.title} {count:,}" if count else tab.title)

    def _turn_to(self, place: int) -> None:
        self._tabs.blockSignals(True)
        self._tabs.setCurrentIndex(place)
        self._tabs.blockSignals(False)
        tab = self.tab(place)
        if self._server and place != TOOLS:
            tab.show_server(self._server)
        self._pages.setCurrentWidget(tab)
        tab.lower()  # first among the children, so a script that looks a field up by name finds this tab's
