"""Ping, roots, log level and tasks, for the Server menu."""

from typing import TYPE_CHECKING

from manager.ui.action import Action, on_server
from manager.workspace import controls
from manager.workspace.settings import LOG_LEVEL, PREFER_TASKS
from manager.workspace.states import Running

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _ping(window: "MainWindow") -> None:
    if window.server:
        window.notify(await controls.ping(window.server))


async def _edit_roots(window: "MainWindow") -> None:
    from manager.ui.asking.roots_dialog import RootsDialog

    if server := window.server:
        dialog = RootsDialog(window, server)
        if await dialog.ask():
            controls.choose_roots(server, dialog.roots)


def _has_server(window: "MainWindow") -> bool:
    return window.server is not None


def _log_level(title: str, level: str | None) -> Action:
    async def choose(window: "MainWindow") -> None:
        if window.server:
            window.notify(await controls.choose_log_level(window.server, level))

    return Action(
        "Server/Log level",
        title,
        choose,
        enabled=_has_server,
        checked=lambda window: window.server is not None and window.server.setting(LOG_LEVEL) == level,
    )


ACTIONS = (
    Action(
        "Server",
        "Ping",
        _ping,
        enabled=lambda window: window.server is not None and isinstance(window.server.state, Running),
        opens_group=True,
    ),
    Action("Server", "Roots…", _edit_roots, enabled=_has_server),
    _log_level("Default", None),
    *(_log_level(level.capitalize(), level) for level in controls.LOG_LEVELS),
    on_server(
        "Run tools as tasks where optional",
        lambda server: server.choose(PREFER_TASKS, not server.setting(PREFER_TASKS)),
        checked=lambda server: bool(server.setting(PREFER_TASKS)),
    ),
)
