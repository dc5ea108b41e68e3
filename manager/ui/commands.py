"""What the Ctrl+K palette offers."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from manager.base.tasks import spawn
from manager.base.text import one_line, short_path
from manager.ui.menus import keys_of
from manager.ui.palette import Command
from manager.ui.server_page import TOOLS
from manager.workspace.server import Server

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


def commands_of(window: "MainWindow") -> Iterator[Command]:
    for action, item in window.menus.items:
        if action.enabled(window):
            title = f"{action.menu.replace('/', ': ')}: {action.title_in(window)}"
            is_on = action.checked and action.checked(window)
            yield Command(f"{title} ✓" if is_on else title, keys_of(item), item.trigger)
    for server in window.workspace.servers:
        name, source = one_line(server.name), one_line(server.definition.source_label)
        yield Command(f"Go to {name} ({source})", "", partial(window.sidebar.select, server))
        verb = "Stop" if server.active else "Start"
        yield Command(f"{verb} {name} ({source})", "", partial(_start_or_stop, window, server, verb))
    for tool in (window.server.tools.items if window.server else None) or ():
        yield Command(f"Open tool {one_line(tool.name)}", "", partial(_open_tool, window, tool.name))
    for folder in window.workspace.settings.recent_folders:
        yield Command(f"Open recent: {short_path(folder)}", "", partial(window.open_folder, folder))


def _start_or_stop(window: "MainWindow", server: Server, verb: str) -> None:
    window.sidebar.select(server)
    spawn(server.start() if verb == "Start" else server.stop())


def _open_tool(window: "MainWindow", name: str) -> None:
    window.page.open_tab(TOOLS)
    window.page.select_tool(name)
    window.page.tools.list.view.setFocus()
