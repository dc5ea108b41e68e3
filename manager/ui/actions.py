"""Every action, in menu order."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from manager.client.sdk import Era
from manager.ui.action import Action, on_server
from manager.ui.agent.actions import ACTIONS as AGENT_ACTIONS
from manager.ui.asking.actions import ACTIONS as PROTOCOL_ACTIONS
from manager.ui.cloud.actions import ACTIONS as CLOUD_ACTIONS
from manager.ui.desktop import open_config
from manager.ui.dialogs import choose_path
from manager.ui.editing.actions import FILE_ACTIONS, SERVER_ACTIONS
from manager.ui.halves import SERVER, TRAFFIC
from manager.ui.server_page import AGENT, OVERVIEW, PROMPTS, RESOURCES, TOOLS
from manager.ui.sign_in.actions import ACTIONS as SIGN_IN_ACTIONS
from manager.ui.tools.tab import ToolsTab
from manager.ui.traffic.actions import ACTIONS as TRAFFIC_ACTIONS
from manager.ui.watching.actions import ACTIONS as WATCH_ACTIONS
from manager.workspace.crash_restart import RESTART_ON_CRASH
from manager.workspace.group_start import START_ON_LAUNCH
from manager.workspace.server import Server

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _choose_folder(window: "MainWindow") -> None:
    if folder := await choose_path(window, "Open folder", window.workspace.folder, kind="folder"):
        window.open_folder(folder)


async def _compose(window: "MainWindow") -> None:
    from manager.ui.traffic import resending

    if window.server:
        await resending.compose(window, window.server)


async def _start_all(window: "MainWindow") -> None:
    window.notify(await window.workspace.start_all())


async def _edit_settings(window: "MainWindow") -> None:
    from manager.ui.settings.dialog import SettingsDialog

    await SettingsDialog(window).edit()


async def _show_shortcuts(window: "MainWindow") -> None:
    from manager.ui.help import show_shortcuts

    await show_shortcuts(window)


async def _show_about(window: "MainWindow") -> None:
    from manager.ui.help import show_about

    await show_about(window)


def _under(menu: str, actions: Iterable[Action]) -> Iterator[Action]:
    return (replace(action, menu=menu) for action in actions)


def _automatically(title: str, setting: str) -> Action:
    return on_server(
        title,
        lambda server: server.choose(setting, not server.setting(setting)),
        checked=lambda server: bool(server.setting(setting)),
        menu="Server/Automatically",
    )


async def _forget(server: Server) -> None:
    from manager.config import answers

    await asyncio.to_thread(answers.forget, server.definition)


def _has_server(window: "MainWindow") -> bool:
    """With none, the hidden page still holds the last one."""
    return window.server is not None


def _has_tool(window: "MainWindow") -> bool:
    return _has_server(window) and window.page.tools.isVisibleTo(window.page) and window.page.tools.can_run


def _on_tool(title: str, run: Callable[[ToolsTab], object], *keys: str, opens_group: bool = False) -> Action:
    return Action(
        "Tool", title, lambda window: run(window.page.tools), keys, _has_tool, opens_group=opens_group
    )


def _alone(title: str, half: int, keys: str, *, opens_group: bool = False) -> Action:
    return Action(
        "View",
        title,
        lambda window: window.halves.toggle_alone(half),
        (keys,),
        checked=lambda window: window.halves.is_alone(half),
        opens_group=opens_group,
    )


def _era(title: str, era: Era) -> Action:
    return on_server(
        title, lambda server: server.choose_era(era), checked=lambda s: s.era == era, menu="Server/Protocol"
    )


_EDIT, *_ENTRY_ACTIONS = SERVER_ACTIONS

ACTIONS = (
    Action("File", "Open folder…", _choose_folder, ("Ctrl+O",)),
    *FILE_ACTIONS,
    Action("File", "Settings…", _edit_settings, ("Ctrl+,",), opens_group=True),
    Action("File", "Quit", lambda window: window.close(), ("Ctrl+Q",), opens_group=True),
    on_server("Start", Server.start, "Ctrl+R", when=lambda server: not server.active),
    on_server("Stop", Server.stop, "Ctrl+.", when=lambda server: server.stoppable),
    on_server("Restart", Server.restart, "Ctrl+Shift+R"),
    _automatically("Start on launch", START_ON_LAUNCH),
    _automatically("Restart after a crash", RESTART_ON_CRASH),
    on_server(
        "Restart when its files change",
        lambda server: server.restart_on_change(not server.restarts_on_change),
        when=lambda server: server.definition.transport == "stdio",
        checked=lambda server: server.restarts_on_change,
        menu="Server/Automatically",
    ),
    Action(
        "Server",
        "Start all",
        _start_all,
        enabled=lambda window: not all(server.active for server in window.workspace.servers),
        opens_group=True,
    ),
    Action(
        "Server",
        "Stop all",
        lambda window: window.workspace.stop_all(),
        enabled=lambda window: window.workspace.stoppable,
    ),
    _EDIT,
    *_under("Server/Entry", _ENTRY_ACTIONS),
    on_server(
        "Open its config file",
        lambda server: open_config(server.definition),
        when=lambda server: server.definition.source.path is not None,
        menu="Server/Entry",
        opens_group=True,
    ),
    *_under("Server/Credentials", (replace(action, opens_group=False) for action in SIGN_IN_ACTIONS)),
    on_server(
        "Forget its inputs and secrets",
        _forget,
        menu="Server/Credentials",
        opens_group=True,
    ),
    *WATCH_ACTIONS,
    *PROTOCOL_ACTIONS,
    _era("Automatic", "auto"),
    _era("Handshake (2024-11-05 to 2025-11-25)", "handshake"),
    _era("Stateless (2026-07-28)", "stateless"),
    Action(
        "Tool", "Run", lambda window: window.page.run_current(), ("Ctrl+Return", "Ctrl+Enter"), _has_server
    ),
    _on_tool("Send anyway", ToolsTab.send_anyway, "Ctrl+Shift+Return"),
    _on_tool("Repeat…", ToolsTab.repeat),
    Action(
        "Tool", "Cancel the call", lambda window: window.page.cancel_current(), ("Ctrl+Shift+.",), _has_server
    ),
    _on_tool("Save call…", lambda tab: tab.pane.saved.save(), "Ctrl+S", opens_group=True),
    _on_tool("Run all saved calls", lambda tab: tab.pane.saved.run_all()),
    _on_tool("History", ToolsTab.show_history, "Ctrl+Y"),
    _on_tool("Copy as a command", lambda tab: tab.copy_call(as_python=False), opens_group=True),
    _on_tool("Copy as Python", lambda tab: tab.copy_call(as_python=True)),
    _on_tool("Reset the form", ToolsTab.reset_form),
    Action(
        "Tool",
        "Search tools",
        lambda window: window.search_tools(),
        ("Ctrl+T",),
        _has_server,
        opens_group=True,
    ),
    *TRAFFIC_ACTIONS,
    Action("Traffic", "Compose a request…", _compose, enabled=_has_server, opens_group=True),
    *AGENT_ACTIONS,
    *CLOUD_ACTIONS,
    Action("View", "Commands", lambda window: window.open_palette(), ("Ctrl+K",)),
    Action("View", "Filter servers", lambda window: window.filter_servers(), ("Ctrl+P",)),
    Action("View", "Filter traffic", lambda window: window.filter_traffic(), ("Ctrl+L",)),
    Action("View", "Tools", lambda window: window.page.open_tab(TOOLS), ("Ctrl+1",), opens_group=True),
    Action("View", "Resources", lambda window: window.page.open_tab(RESOURCES), ("Ctrl+2",)),
    Action("View", "Prompts", lambda window: window.page.open_tab(PROMPTS), ("Ctrl+3",)),
    Action("View", "Agent", lambda window: window.page.open_tab(AGENT), ("Ctrl+4",)),
    Action("View", "Overview", lambda window: window.page.open_tab(OVERVIEW), ("Ctrl+5",)),
    _alone("Hide the traffic", SERVER, "Ctrl+J", opens_group=True),
    _alone("Traffic only", TRAFFIC, "Ctrl+Shift+J"),
    Action("Help", "Keyboard shortcuts", _show_shortcuts, ("F1",)),
    Action("Help", "About MCP Deck", _show_about),
)
