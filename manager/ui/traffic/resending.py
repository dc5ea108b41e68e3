"""From a record in the traffic back to the server that it was for."""

from typing import TYPE_CHECKING

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.traffic.records import Record
from manager.ui.dialogs import Dialog
from manager.ui.server_page import TOOLS
from manager.ui.traffic.resend_dialog import ResendDialog
from manager.ui.widgets import label
from manager.workspace import resend
from manager.workspace.server import Server

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def compose(window: "MainWindow", server: Server) -> None:
    await ResendDialog(window, server, resend.BLANK_REQUEST).ask()


async def edit_and_resend(window: "MainWindow", record: Record, line: bytes) -> None:
    server = _server_of(window, record)
    await ResendDialog(window, server, resend.editable(server, line)).ask()


async def open_in_form(window: "MainWindow", record: Record, line: bytes) -> None:
    server = _server_of(window, record)
    name, arguments, missing = resend.tool_call(server, line)
    window.sidebar.select(server)
    if not server.tool(name):
        why = label(
            "The form needs the tool's schema, so MCP Deck runs a copy of its own.", tone="dim", wrap=True
        )
        question = Dialog(window, f"Start {one_line(server.name, 60)} here?", why, accept="Start")
        if not server.active and not await question.ask():
            return
        await server.start()
        if not server.active:
            return
        await server.tools.get()
        window.sidebar.select(server)
    window.page.open_tab(TOOLS)
    window.page.tools.fill_in(name, arguments, missing)


def _server_of(window: "MainWindow", record: Record) -> Server:
    """By its entry or, for a tap that was set up by hand, by its name."""
    servers = window.workspace.servers
    found = [server for server in servers if server.key == record.server_key]
    found = found or [server for server in servers if server.name == record.server and record.is_tapped]
    if len(found) != 1:
        raise DeckError(
            f'"{one_line(record.server, 60)}" is not in the list here, so nothing can be sent to it.'
        )
    return found[0]
