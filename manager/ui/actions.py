"""Every action, in menu order."""

import asyncio
from typing import TYPE_CHECKING

from manager.client.connection import Era
from manager.config import answers
from manager.ui.action import Action, on_server
from manager.ui.desktop import open_config
from manager.ui.dialogs import choose_path
from manager.ui.editing.actions import FILE_ACTIONS, SERVER_ACTIONS
from manager.ui.server_page import OVERVIEW, TOOLS
from manager.workspace.server import Server
from manager.workspace.states import Running, Starting

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _choose_folder(window: "MainWindow") -> None:
    if folder := await choose_path(window, "Open folder", window.workspace.folder, kind="folder"):
        window.open_folder(folder)


def _era(title: str, era: Era) -> Action:
    return on_server(
        title, lambda server: server.choose_era(era), checked=lambda s: s.era == era, menu="Server/Protocol"
    )


ACTIONS = (
    Action("File", "Open folder…", _choose_folder, ("Ctrl+O",)),
    *FILE_ACTIONS,
    Action("File", "Quit", lambda window: window.close(), ("Ctrl+Q",), opens_group=True),
    on_server("Start", Server.start, "Ctrl+R", when=lambda server: not server.active),
    on_server("Stop", Server.stop, "Ctrl+.", when=lambda s: isinstance(s.state, Starting | Running)),
    on_server("Restart", Server.restart, "Ctrl+Shift+R"),
    on_server(
        "Restart when its files change",
        lambda server: server.restart_on_change(not server.restarts_on_change),
        when=lambda server: server.definition.transport == "stdio",
        checked=lambda server: server.restarts_on_change,
        opens_group=True,
    ),
    _era("Automatic", "auto"),
    _era("Handshake (2024-11-05 to 2025-11-25)", "handshake"),
    _era("Stateless (2026-07-28)", "stateless"),
    on_server(
        "Forget its inputs and secrets",
        lambda server: asyncio.to_thread(answers.forget, server.definition),
    ),
    *SERVER_ACTIONS,
    on_server(
        "Open its config file",
        lambda server: open_config(server.definition),
        when=lambda server: server.definition.source.path is not None,
    ),
    Action("Tool", "Run", lambda window: window.page.tools.run(), ("Ctrl+Return", "Ctrl+Enter")),
    Action("Tool", "Cancel the call", lambda window: window.page.tools.cancel(), ("Ctrl+Shift+.",)),
    Action("Tool", "Search tools", lambda window: window.search_tools(), ("Ctrl+T",)),
    Action("View", "Commands", lambda window: window.open_palette(), ("Ctrl+K",)),
    Action("View", "Filter servers", lambda window: window.sidebar.filter.setFocus(), ("Ctrl+P",)),
    Action("View", "Filter traffic", lambda window: window.dock.focus_filter(), ("Ctrl+L",)),
    Action("View", "Tools", lambda window: window.page.open_tab(TOOLS), ("Ctrl+1",), opens_group=True),
    Action("View", "Overview", lambda window: window.page.open_tab(OVERVIEW), ("Ctrl+5",)),
)
