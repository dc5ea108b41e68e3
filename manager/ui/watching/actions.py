"""Watch and Stop watching. Their dialog loads when one runs."""

from typing import TYPE_CHECKING

from manager.config.clients import owner_title
from manager.ui.action import Action
from manager.workspace.server import Server

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


async def _ask(window: "MainWindow") -> None:
    from manager.ui.watching.watch_dialog import WatchDialog

    if window.server:
        await WatchDialog(window, window.server.definition).ask()


def _listed(window: "MainWindow") -> Server | None:
    return window.server if window.server and not window.server.removed else None


def _can_watch(window: "MainWindow") -> bool:
    return bool((server := _listed(window)) and not server.definition.why_not_watchable)


def _is_watched(window: "MainWindow") -> bool:
    return bool((server := _listed(window)) and server.definition.tap)


def _watch_title(window: "MainWindow") -> str:
    return f"Watch in {owner_title(window.server.definition.source.client if window.server else '')}…"


ACTIONS = (
    Action(
        "Server", "Watch in its client…", _ask, enabled=_can_watch, opens_group=True, retitle=_watch_title
    ),
    Action("Server", "Stop watching…", _ask, enabled=_is_watched),
)
