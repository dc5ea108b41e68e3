"""Every action, in menu order."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from manager.client.sdk import Era
from manager.config import answers
from manager.ui.action import Action, on_server
from manager.ui.agent.actions import ACTIONS as AGENT_ACTIONS
from manager.ui.asking.actions import ACTIONS as PROTOCOL_ACTIONS
from manager.ui.cloud.actions import ACTIONS as CLOUD_ACTIONS
from manager.ui.desktop import open_config
from manager.ui.dialogs import choose_path
from manager.ui.editing.actions import FILE_ACTIONS, SERVER_ACTIONS
from manager.ui.server_page import AGENT, OVERVIEW, PROMPTS, RESOURCES, TOOLS
from manager.ui.sign_in.actions import ACTIONS as SIGN_IN_ACTIONS
from manager.ui.tools.tab import ToolsTab
from manager.ui.traffic.actions import ACTIONS as TRAFFIC_ACTIONS
from manager.ui.watching.actions import ACTIONS as WATCH_ACTIONS
from manager.workspace.server import Server
from manager.workspace.states import Running, Starting

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _choose_folder(window: "MainWindow") -> None:
    if folder := await choose_path(window, "Open folder", window.workspace.folder, kind="folder"):
        window.open_folder(folder)


async def _compose(window: "MainWindow") -> None:
    from manager.ui.traffic import resending

    if window.server:
        await resending.compose(window, window.server)


def _on_tool(title: str, run: Callable[[ToolsTab], object], *keys: str, opens_group: bool = False) -> Action:
    return Action(
        "Tool",
        title,
        lambda window: run(window.page.tools),
        keys,
        lambda window: window.page.tools.isVisible() and window.page.tools.can_run,
        opens_group=opens_group,
    )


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
    *SIGN_IN_ACTIONS,
    *PROTOCOL_ACTIONS,
    _era("Automatic", "auto"),
    _era("Handshake (2024-11-05 to 2025-11-25)", "handshake"),
    _era("Stateless (2026-07-28)", "stateless"),
    on_server(
        "Forget its inputs and secrets",
        lambda server: asyncio.to_thread(answers.forget, server.definition),
    ),
    *WATCH_ACTIONS,
    *SERVER_ACTIONS,
    on_server(
        "Open its config file",
        lambda server: open_config(server.definition),
        when=lambda server: server.definition.source.path is not None,
    ),
    Action("Tool", "Run", lambda window: window.page.run_current(), ("Ctrl+Return", "Ctrl+Enter")),
    _on_tool("Send anyway", ToolsTab.send_anyway, "Ctrl+Shift+Return"),
    _on_tool("Repeat…", ToolsTab.repeat),
    Action("Tool", "Cancel the call", lambda window: window.page.cancel_current(), ("Ctrl+Shift+.",)),
    _on_tool("Save call…", lambda tab: tab.pane.saved.save(), "Ctrl+S", opens_group=True),
    _on_tool("Run all saved calls", lambda tab: tab.pane.saved.run_all()),
    _on_tool("History", ToolsTab.show_history, "Ctrl+Y"),
    _on_tool("Copy as a command", lambda tab: tab.copy_call(as_python=False), opens_group=True),
    _on_tool("Copy as Python", lambda tab: tab.copy_call(as_python=True)),
    _on_tool("Reset the form", ToolsTab.reset_form),
    Action("Tool", "Search tools", lambda window: window.search_tools(), ("Ctrl+T",), opens_group=True),
    *TRAFFIC_ACTIONS,
    Action(
        "Traffic",
        "Compose a request…",
        _compose,
        enabled=lambda window: window.server is not None,
        opens_group=True,
    ),
    *AGENT_ACTIONS,
    *CLOUD_ACTIONS,
    Action("View", "Commands", lambda window: window.open_palette(), ("Ctrl+K",)),
    Action("View", "Filter servers", lambda window: window.sidebar.filter.setFocus(), ("Ctrl+P",)),
    Action("View", "Filter traffic", lambda window: window.dock.focus_filter(), ("Ctrl+L",)),
    Action("View", "Tools", lambda window: window.page.open_tab(TOOLS), ("Ctrl+1",), opens_group=True),
    Action("View", "Resources", lambda window: window.page.open_tab(RESOURCES), ("Ctrl+2",)),
    Action("View", "Prompts", lambda window: window.page.open_tab(PROMPTS), ("Ctrl+3",)),
    Action("View", "Agent", lambda window: window.page.open_tab(AGENT), ("Ctrl+4",)),
    Action("View", "Overview", lambda window: window.page.open_tab(OVERVIEW), ("Ctrl+5",)),
)
