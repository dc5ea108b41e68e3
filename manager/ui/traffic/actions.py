"""What can be done with the traffic, for the Traffic menu and for the dock's own menus."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from manager.ui.action import Action
from manager.ui.traffic.bar import View

if TYPE_CHECKING:
    from manager.ui.traffic.dock import TrafficDock


class DockAction(msgspec.Struct, frozen=True):
    title: str
    run: Callable[["TrafficDock"], object]
    keys: tuple[str, ...] = ()
    enabled: Callable[["TrafficDock"], bool] = lambda dock: True
    checked: Callable[["TrafficDock"], bool] | None = None
    opens_group: bool = False
    needs_own_store: bool = False  # left out for a file that was opened to be read

    def in_window(self) -> Action:
        checked = self.checked
        return Action(
            "Traffic",
            self.title,
            lambda window: self.run(window.dock),
            self.keys,
            lambda window: self.enabled(window.dock),
            checked and (lambda window: checked(window.dock)),
            self.opens_group,
        )


def _view(title: str, view: View, *keys: str) -> DockAction:
    return DockAction(
        title,
        lambda dock: dock.show_view(view),
        keys,
        checked=lambda dock: dock.view == view,
        needs_own_store=view == View.LOG,
    )


ROW_ACTIONS = (
    DockAction(
        "Edit and resend…",
        lambda dock: dock.commands.resend(),
        enabled=lambda dock: dock.commands.can_resend,
        opens_group=True,
        needs_own_store=True,
    ),
    DockAction(
        "Open in the form",
        lambda dock: dock.commands.open_in_form(),
        enabled=lambda dock: dock.commands.can_open_in_form,
        needs_own_store=True,
    ),
    DockAction(
        "Copy as curl",
        lambda dock: dock.commands.copy_as_curl(),
        enabled=lambda dock: dock.commands.can_copy_as_curl,
    ),
    DockAction(
        "Pin",
        lambda dock: dock.commands.toggle_pin(),
        ("Ctrl+B",),
        lambda dock: dock.table.selected_count > 0,
        lambda dock: dock.commands.is_pinned,
        needs_own_store=True,
    ),
    DockAction(
        "Compare two rows",
        lambda dock: dock.commands.compare(),
        enabled=lambda dock: dock.table.selected_count == 2,
    ),
    DockAction(
        "Export the selection…",
        lambda dock: dock.commands.export_selection(),
        enabled=lambda dock: dock.table.selected_count > 0,
    ),
)

DOCK_ACTIONS = (
    _view("Rows", View.ROWS, "Ctrl+6"),
    _view("Timeline", View.TIMELINE, "Ctrl+7"),
    _view("Statistics", View.STATISTICS, "Ctrl+8"),
    _view("stderr log", View.LOG, "Ctrl+9"),
    DockAction("Previous run", lambda dock: dock.commands.step_run(-1), ("Ctrl+[",), opens_group=True),
    DockAction("Next run", lambda dock: dock.commands.step_run(1), ("Ctrl+]",)),
    DockAction("Show pinned records", lambda dock: dock.show_filter("is:pinned"), needs_own_store=True),
    *ROW_ACTIONS,
    DockAction("Export what the filter shows…", lambda dock: dock.commands.export_shown(), opens_group=True),
    DockAction("Open a traffic file…", lambda dock: dock.commands.open_file()),
    DockAction("Clear traffic…", lambda dock: dock.commands.clear(), opens_group=True, needs_own_store=True),
)

ACTIONS = (
    *(action.in_window() for action in DOCK_ACTIONS),
    Action(
        "Traffic",
        "Keep nothing on disk",
        lambda window: window.workspace.keep_on_disk(not window.workspace.keeps_on_disk),
        checked=lambda window: not window.workspace.keeps_on_disk,
    ),
)
