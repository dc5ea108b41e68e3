"""An action is declared once, for the menus, the shortcuts and the palette."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from manager.workspace.server import Server

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class Action(msgspec.Struct, frozen=True):
    menu: str  # "Server", or "Server/Protocol" for a submenu
    title: str
    run: Callable[["MainWindow"], object]  # may return a coroutine
    keys: tuple[str, ...] = ()
    enabled: Callable[["MainWindow"], bool] = lambda window: True
    checked: Callable[["MainWindow"], bool] | None = None
    opens_group: bool = False
    retitle: Callable[["MainWindow"], str] | None = None  # where the title depends on what is selected

    def title_in(self, window: "MainWindow") -> str:
        return self.retitle(window) if self.retitle else self.title


def on_server(
    title: str,
    run: Callable[[Server], object],
    *keys: str,
    when: Callable[[Server], bool] = lambda server: True,
    checked: Callable[[Server], bool] | None = None,
    menu: str = "Server",
    opens_group: bool = False,
) -> Action:
    """An action on the current server."""
    return Action(
        menu,
        title,
        lambda window: window.server and run(window.server),
        keys,
        lambda window: window.server is not None and when(window.server),
        checked and (lambda window: window.server is not None and checked(window.server)),
        opens_group,
    )
