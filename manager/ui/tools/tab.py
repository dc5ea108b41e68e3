"""list | form | result"""

from PySide6.QtWidgets import QStackedWidget

from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.ui.placeholder import Placeholder
from manager.ui.results.pane import ResultPane
from manager.ui.tools.tool_list import ToolList
from manager.ui.tools.tool_pane import ToolPane
from manager.ui.widgets import splitter
from manager.workspace.server import Server
from manager.workspace.states import Failed, Running, Starting, Stopping
from manager.workspace.tools import Tool


class ToolsTab(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.list = ToolList()
        self.pane = ToolPane()
        self._result = ResultPane()
        self._placeholder = Placeholder()
        self._panes = splitter((self.list, 230), (self.pane, 470), (self._result, 470))
        self._panes.setStretchFactor(1, 1)
        self._panes.setStretchFactor(2, 1)
        self.addWidget(self._placeholder)
        self.addWidget(self._panes)
        self._server: Server | None = None
        self._listed: list[Tool] | None = None
        self._chosen: dict[str, str] = {}  # by server: the tool last selected
        self.list.selected.connect(self._on_selected)
        self.list.view.activated.connect(self._focus_form)
        self.pane.run_asked.connect(self.run)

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
            self._placeholder.say(*_why_no_tools(server))
        self.setCurrentWidget(self._panes if tools else self._placeholder)
        self.pane.run_button.setText(f"{'Run' if server.active else 'Start and run'}  Ctrl+Enter")
        self.pane.run_button.setEnabled(self.can_run)

    def run(self) -> None:
        server, tool, form = self._server, self.list.current, self.pane.form
        if not (server and tool and form and self.can_run):
            return
        if form.problems():
            self.pane.show_form()
            form.reveal_problems()
        elif isinstance(server.state, Running):
            self._result.show_call(server.call_tool(tool.name, form.value()))
        else:
            spawn(self._start_and_run(server, tool.name, form.value()))

    def cancel(self) -> None:
        server, tool = self._server, self.list.current
        if server and tool and tool.name in server.last_calls:
            server.last_calls[tool.name].cancel()

    async def _start_and_run(self, server: Server, name: str, arguments: dict[str, object]) -> None:
        await server.start()
        if isinstance(server.state, Running):
            server.call_tool(name, arguments)
            self._on_selected()

    def _on_selected(self) -> None:
        server, tool = self._server, self.list.current
        if server and tool:
            self._chosen[server.key] = tool.name
            self.pane.show_tool(server, tool)
        else:
            self.pane.clear()
        self._result.show_call(server.last_calls.get(tool.name) if server and tool else None)
        self.pane.run_button.setEnabled(self.can_run)

    def _focus_form(self) -> None:
        if self.pane.form:
            self.pane.form.focus_first()


def _why_no_tools(server: Server) -> tuple[str, str]:
    name = one_line(server.name, 60)
    match server.state:
        case Starting():
            last = one_line("".join(server.stderr_tail()[-1:]))
            return f"Starting {name}…", last or "A first start by npx or uvx can take a while."
        case Running() if server.tools.error:
            return "The tools could not be listed", one_line(str(server.tools.error), 600)
        case Running() if server.tools.items is None:
            return "Listing tools…", "The server has not answered tools/list yet."
        case Running():
            return f"{name} has no tools", "The Overview tab shows what it offers."
        case Failed():
            return f"{name} failed", "The Overview tab says why."
    return f"{name} is not running", "Press Start, or Ctrl+R, to see its tools."
