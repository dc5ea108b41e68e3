"""The dock's own menus: a row's, and the one behind ⋯."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from manager.base.text import one_line
from manager.traffic.records import Record
from manager.ui.traffic.actions import ROW_ACTIONS, DockAction
from manager.ui.traffic.cells import Column
from manager.ui.widgets import literal

if TYPE_CHECKING:
    from manager.ui.traffic.dock import TrafficDock

LONGEST_VALUE = 200


def add_actions(menu: QMenu, dock: "TrafficDock", actions: Iterable[DockAction]) -> None:
    for action in actions:
        if action.opens_group:
            menu.addSeparator()
        if not (dock.read_only and action.needs_own_store):
            item = menu.addAction(action.title, partial(action.run, dock))
            item.setEnabled(action.enabled(dock))
            if action.checked:
                item.setCheckable(True)
                item.setChecked(action.checked(dock))


def fill_row_menu(menu: QMenu, dock: "TrafficDock", record: Record, column: int) -> None:
    """The clicked value comes first; the row's other values are a level down."""
    from manager.traffic.filter import term

    def offer(holder: QMenu, title: str, field: str, value: str, negated: bool) -> None:

        words = f"{title}{one_line(term(field, value, False), 60)}"
        holder.addAction(literal(words), partial(dock.bar.filter.add_term, field, value, negated))

    values = [each for each in _values(record) if each[2] and len(each[2]) <= LONGEST_VALUE]
    for title, negated in (("Filter by ", False), ("Exclude ", True)):
        for _, field, value in [each for each in values if each[0] == column][:1]:
            offer(menu, title, field, value, negated)
    for title, negated in (("Filter by", False), ("Exclude", True)):
        more = menu.addMenu(title)
        for _, field, value in values:
            offer(more, "", field, value, negated)
    add_actions(menu, dock, ROW_ACTIONS)
    menu.addAction("Copy", dock.commands.copy)


def _values(record: Record) -> Iterator[tuple[Column | None, str, str]]:
    yield Column.SERVER, "server", record.server
    yield Column.METHOD, "method", record.method or ""
    yield Column.METHOD, "kind", record.kind
    yield Column.SUMMARY, "tool", record.tool or ""
    yield Column.DIRECTION, "dir", record.direction or ""
    yield Column.TIME, "run", str(record.run)
    yield None, "id", (record.rpc_id or "").strip('"')
    yield None, "client", record.client or ""
    yield Column.SIZE, "size", f">={record.size}"
    if record.seconds is not None:
        yield Column.DURATION, "ms", f">={int(record.seconds * 1000)}"
    if record.kind in ("stderr", "stdout"):
        yield Column.SUMMARY, "", record.summary.removesuffix("…").strip()
