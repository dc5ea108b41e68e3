"""list | form | result"""

import asyncio
import importlib
from functools import cached_property
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget

from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui import status
from manager.ui.placeholder import Placeholder
from manager.ui.tools.confirm import confirmed, needs_confirming
from manager.ui.tools.tool_list import ToolList
from manager.ui.widgets import splitter
from manager.workspace.call import Call
from manager.workspace.server import Server
from manager.workspace.states import Running, Stopping
from manager.workspace.tools import Tool
from manager.workspace.workspace import Workspace

if TYPE_CHECKING:
    from manager.ui.history.page import HistoryPage
    from manager.ui.results.pane import ResultPane
    from manager.ui.tools.tool_pane import ToolPane

Arguments = dict[str, Any]

STEP_SECONDS = 0.005  # for the window to paint and answer in


class ToolsTab(QStackedWidget):
    """Most of it is built after the first paint, by `prepare`, or else when there are tools to show."""

    notice = Signal(str)
    resource_asked = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.list = ToolList()
        self.menu: QMenu | None = None  # for the button beside Run
        self._workspace = workspace
        self._placeholder = Placeholder()
        self._panes = splitter((self.list, 210))
        self.addWidget(self._placeholder)
        self.addWidget(self._panes)
        self._server: Server | None = None
        self._listed: list[Tool] | None = None
        self._chosen: dict[str, str] = {}  # by server: the tool last selected
        self._has_shown_a_tool = False
        self.list.selected.connect(self._on_selected)
        self.list.view.activated.connect(self._focus_form)
        workspace.context.called.connect(self._on_called)

    async def prepare(self) -> None:
        """In steps, and not on a thread: PySide makes a class when it is first named, with no lock."""
        for module, part in (
            ("tools.tool_pane", "pane"),
            ("results.pane", "result"),
            ("history.page", "_history"),
        ):
            importlib.import_module(f"manager.ui.{module}")
            await asyncio.sleep(STEP_SECONDS)
            getattr(self, part)
            await asyncio.sleep(STEP_SECONDS)

    @cached_property
    def pane(self) -> "ToolPane":
        from manager.ui.tools.tool_pane import ToolPane

        pane = ToolPane(self._workspace)
        self._panes.insertWidget(1, pane)
        self._panes.setStretchFactor(1, 1)
        if self.menu:
            pane.more.setMenu(self.menu)
        pane.run_asked.connect(self.run)
        pane.send_anyway_asked.connect(self.send_anyway)
        pane.saved.load_asked.connect(self.fill_in)
        return pane

    @cached_property
    def result(self) -> "ResultPane":
        from manager.ui.results.pane import ResultPane

        result = ResultPane()
        place = self._panes.indexOf(self.pane) + 1
        self._panes.insertWidget(place, result)
        self._panes.setStretchFactor(place, 1)
        self._panes.setSizes([210, 470, 490])
        result.resource_asked.connect(self.resource_asked)
        return result

    @cached_property
    def _history(self) -> "HistoryPage":
        from manager.ui.history.page import HistoryPage

        history = HistoryPage(self._workspace)
        self._history_pill = self.result.add_page("History", history)
        history.count_changed.connect(self._show_history_count)
        history.show_asked.connect(self._show_call)
        history.edit_asked.connect(self.fill_in)
        history.run_asked.connect(self._send)
        return history

    @property
    def can_run(self) -> bool:
        tool, server = self.list.current, self._server
        return bool(tool and tool.name and server and not isinstance(server.state, Stopping))

    def show_server(self, server: Server) -> None:
        tools = server.tools.items
        if server is not self._server or tools is not self._listed:
            self._server, self._listed = server, tools
            self.list.show_tools(tools or [], self._chosen.get(server.key))
        if not tools:
            self._placeholder.say(*status.why_none(server, "tools", (server.tools,)))
        self.setCurrentWidget(self._panes if tools else self._placeholder)
        if tools:
            self.pane.show_verb("Run" if server.active else "Start and run")
            self.pane.run_button.setEnabled(self.can_run)

    def run(self) -> None:
        if self.list.current and self.can_run and (arguments := self.pane.valid_arguments()) is not None:
            self._send(self.list.current.name, arguments)

    def send_anyway(self) -> None:
        if self.list.current and self.can_run and (arguments := self.pane.arguments()) is not None:
            self._send(self.list.current.name, arguments)

    def cancel(self) -> None:
        server, tool = self._server, self.list.current
        if server and tool and tool.name in server.last_calls:
            server.last_calls[tool.name].cancel()

    def reset_form(self) -> None:
        if self.pane.form:
            self.pane.form.set_value({})

    def show_history(self) -> None:
        self._history_pill.click()

    async def repeat(self) -> None:
        from manager.ui.repeat.dialog import open_repeat

        server, tool, arguments = self._server, self.list.current, self.pane.arguments()
        if server and tool and arguments is not None and await self._ready(server, tool.name):
            await open_repeat(self, server, tool.name, arguments)

    def copy_call(self, *, as_python: bool) -> None:
        from manager.workspace.history import copy_as

        server, tool, arguments = self._server, self.list.current, self.pane.arguments()
        if server and tool and arguments is not None:
            write = copy_as.as_python if as_python else copy_as.as_command
            QApplication.clipboard().setText(write(self._workspace, server, tool.name, arguments))
            self.notice.emit("Copied.")

    def fill_in(self, tool_name: str, arguments: Arguments, missing: list[str] | None = None) -> None:
        """Opens a tool of the current server with these arguments. `missing` were secret, and not kept."""
        server = self._server
        if not (server and server.tool(tool_name)):
            raise DeckError(f"The server does not list a tool named {one_line(tool_name, 80)} now.")
        self.list.search.clear()
        self.list.show_tools(self._listed or [], tool_name)
        if self.pane.form:
            self.pane.form.set_value(arguments)
            self.pane.form.focus_first()
        if missing:
            self.notice.emit(f"Secrets are not kept. Enter these again: {', '.join(missing)}")

    def _send(self, name: str, arguments: Arguments) -> None:
        server = self._server
        if server and isinstance(server.state, Running) and not needs_confirming(server, server.tool(name)):
            server.call_tool(name, arguments)
        elif server:
            spawn(self._send_when_ready(server, name, arguments))

    async def _send_when_ready(self, server: Server, name: str, arguments: Arguments) -> None:
        if await self._ready(server, name):
            server.call_tool(name, arguments)

    async def _ready(self, server: Server, name: str) -> bool:
        await server.start()
        return isinstance(server.state, Running) and await confirmed(self, server, server.tool(name))

    def _on_called(self, server: Server, call: Call) -> None:
        if server is self._server and (self._history.isVisible() or call is self._last_call()):
            self._show_call(call)

    def _last_call(self) -> Call | None:
        server, tool = self._server, self.list.current
        return server.last_calls.get(tool.name) if server and tool else None

    def _show_call(self, call: Call) -> None:
        self.result.show_call(call)
        self.result.show_result_page()

    def _show_history_count(self, calls: int) -> None:
        self._history_pill.setText(f"History {calls:,}" if calls else "History")

    def _on_selected(self) -> None:
        server, tool = self._server, self.list.current
        if not (tool or self._has_shown_a_tool):
            return
        self._has_shown_a_tool = True
        if server and tool:
            self._chosen[server.key] = tool.name
            self.pane.show_tool(server, tool)
            self._history.show_tool(server, tool.name)
        else:
            self.pane.clear()
        self.result.show_call(self._last_call())
        self.pane.run_button.setEnabled(self.can_run)

    def _focus_form(self) -> None:
        if self.pane.form:
            self.pane.form.focus_first()
