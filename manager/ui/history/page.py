"""Earlier calls: show one, run it again, edit it, copy it, or compare two."""

from collections.abc import Callable, Coroutine
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QHideEvent, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QStackedLayout, QTableView, QWidget

from manager.base.tasks import spawn
from manager.base.text import count, one_line
from manager.ui.dialogs import Dialog
from manager.ui.history.model import ROW_HEIGHT, STATUSES, CallDelegate, CallsModel, when
from manager.ui.placeholder import Placeholder
from manager.ui.widgets import STRETCH, Pills, button, column, label, row, tooltip
from manager.workspace.history.masks import refill
from manager.workspace.history.tables import Entry, Scope
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

POLL_MS = 1000  # for calls that other processes make
LEAST_WIDTH = 300
ROOM_FOR_LINKS = 370  # in a narrower page, Edit and Compare are under More only

Deed = Callable[[Server, list[Entry]], Coroutine[Any, Any, None]]


class HistoryPage(QWidget):
    count_changed = Signal(int)
    show_asked = Signal(object)  # a finished Call
    # `object`, since Qt would sort a dict's keys and round its numbers.
    edit_asked = Signal(object, object, object)  # tool name, arguments, pointers of what is missing
    run_asked = Signal(object, object)  # tool name, arguments

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("History")
        self._workspace = workspace
        self._shown: tuple[Server, str] | None = None
        self._count: int | None = None
        self._needs: dict[QAction, tuple[int, ...]] = {}  # how many selected calls each takes
        self.model = model = CallsModel(workspace.history, self)
        self.calls = _list_of(model)
        self.scopes = Pills("This tool", "All tools")
        self.menu = QMenu(self)
        self._add("Show result", self._show, "Return", "Enter")
        run = self._add("Run again", self._run, "R")
        edit = self._add("Edit and run…", self._edit, "E")
        compare = self._add("Compare", self._compare, "D", needs=(1, 2))
        compare.setToolTip("Compare two selected calls, or one with the call before it")
        self.menu.addSeparator()
        self._add("Copy as command", partial(self._copy, python=False), "Ctrl+C")
        self._add("Copy as Python", partial(self._copy, python=True), "Ctrl+Shift+C")
        self.menu.addSeparator()
        self._add("Clear…", self._clear, "Shift+Del", needs=(0, 1, 2, 3))

        self._links = {
            action: button(title, action.trigger, kind="link")
            for title, action in (("Run again", run), ("Edit", edit), ("Compare", compare))
        }
        self._links[compare].setToolTip(tooltip(compare.toolTip()))
        self._more = button("More", self._open_menu_at_link, kind="link")
        self.fault = label(tone="error", wrap=True)
        self.fault.setContentsMargins(12, 0, 12, 4)
        self.fault.hide()
        self.note = label(tone="dim", wrap=True)
        self.note.setContentsMargins(12, 2, 12, 6)
        self._body = QStackedLayout()
        bar = row(self.scopes, STRETCH, *self._links.values(), self._more, margins=(10, 2, 12, 2), spacing=10)
        layout = column(bar, self.fault, self.note, spacing=4)
        layout.insertLayout(2, self._body, 1)
        self.setLayout(layout)  # before any page is added: one with no parent would show as a window
        self._body.addWidget(
            Placeholder("No calls yet", "Press Run. Each call is kept here with its result.")
        )
        self._body.addWidget(self.calls)

        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(model.refresh)
        self.scopes.chosen.connect(self._choose_scope)
        model.refreshed.connect(self._on_refresh)
        self.calls.selectionModel().selectionChanged.connect(self._on_selection)
        self.calls.doubleClicked.connect(self.menu.actions()[0].trigger)
        self.calls.customContextMenuRequested.connect(self._open_menu)
        changed = workspace.history.changed
        changed.connect(model.refresh)
        self.destroyed.connect(lambda: changed.disconnect(model.refresh))
        self.destroyed.connect(lambda: model.stop())
        self.setFocusProxy(self.calls)
        self.setMinimumWidth(LEAST_WIDTH)
        self._on_selection()

    def show_tool(self, server: Server, tool_name: str) -> None:
        self._shown, self._count = (server, tool_name), None
        self._choose_scope()

    def showEvent(self, event: QShowEvent) -> None:
        self.model.refresh()
        self._poll.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_links()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def _add(self, title: str, deed: Deed, *keys: str, needs: tuple[int, ...] = (1,)) -> QAction:
        action = self.menu.addAction(title)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setAutoRepeat(False)
        action.triggered.connect(lambda: self._begin(deed))
        self.calls.addAction(action)
        self._needs[action] = needs
        return action

    def _choose_scope(self) -> None:
        if self._shown:
            server, tool_name = self._shown
            self.model.set_scope(Scope(server.key, None if self.scopes.current else tool_name))
            self._on_selection()

    def _on_refresh(self) -> None:
        total, fault = self.model.rowCount(), self._workspace.history.fault
        self._body.setCurrentIndex(1 if total else 0)
        self.fault.setText(f"✕ {fault} New calls are held in memory, not on disk." if fault else "")
        self.fault.setVisible(bool(fault))
        grew_unseen = total > (self._count or 0) and not self.isVisible()
        if total and (grew_unseen or not self.calls.currentIndex().isValid()):
            self.calls.setCurrentIndex(self.model.index(0))
        if total != self._count:
            self._count = total
            self._on_selection()
            self.count_changed.emit(total)

    def _selected_rows(self) -> list[int]:
        """At most three, however many are selected."""
        spans = self.calls.selectionModel().selection().toList()
        return sorted(islice((row for span in spans for row in range(span.top(), span.bottom() + 1)), 3))

    def _on_selection(self) -> None:
        selected, total = len(self._selected_rows()), self.model.rowCount()
        for action, needs in self._needs.items():
            action.setEnabled(selected in needs and total > 0)
        for action, link in self._links.items():
            link.setEnabled(action.isEnabled())
        self._show_links()
        self.note.setText("Enter shows the result. Select two calls to compare them." if total else "")

    def _show_links(self) -> None:
        has_calls = self.model.rowCount() > 0
        for place, link in enumerate(self._links.values()):
            link.setVisible(has_calls and (place == 0 or self.width() >= ROOM_FOR_LINKS))
        self._more.setVisible(has_calls)

    def _open_menu(self, place: QPoint) -> None:
        self.menu.popup(self.calls.viewport().mapToGlobal(place))

    def _open_menu_at_link(self) -> None:
        self.menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def _begin(self, deed: Deed) -> None:
        async def with_entries(shown: tuple[Server, str], rows: list[int]) -> None:
            entries = await self.model.entries_at(rows)
            if len(entries) == len(rows):
                await deed(shown[0], entries)

        if self._shown:
            spawn(with_entries(self._shown, self._selected_rows()))

    def _still_shows(self, server: Server) -> bool:
        """A signal names no server, so one that comes after the person moved on would reach another."""
        return self._shown is not None and self._shown[0] is server

    async def _show(self, server: Server, entries: list[Entry]) -> None:
        call = await self._workspace.history.call(entries[0])
        if self._still_shows(server):
            self.show_asked.emit(call)

    async def _run(self, server: Server, entries: list[Entry]) -> None:
        await self._edit(server, entries, run=True)

    async def _edit(self, server: Server, entries: list[Entry], *, run: bool = False) -> None:
        arguments, missing = refill(server, await self._workspace.history.arguments(entries[0]))
        if not self._still_shows(server):
            return
        if run and not missing:
            self.run_asked.emit(entries[0].tool_name, arguments)
        else:
            self.edit_asked.emit(entries[0].tool_name, arguments, missing)

    async def _copy(self, server: Server, entries: list[Entry], *, python: bool) -> None:
        from manager.workspace.history.copy_as import as_command, as_python

        arguments = await self._workspace.history.arguments(entries[0])
        write = as_python if python else as_command
        QGuiApplication.clipboard().setText(write(self._workspace, server, entries[0].tool_name, arguments))
        self.note.setText("✓ Copied as Python." if python else "✓ Copied as a command.")

    async def _compare(self, server: Server, entries: list[Entry]) -> None:
        from manager.ui.compare import CompareDialog

        history, newer = self._workspace.history, entries[0]
        older = entries[1:] or await history.entries(
            Scope(server.key, newer.tool_name), newer.id - 1, limit=1
        )
        if not older:
            self.note.setText("This tool has no earlier call. Select two calls to compare them.")
            return
        left, right = await history.outcome_bytes(older[0]), await history.outcome_bytes(newer)
        CompareDialog(self, _title(older[0]), left, _title(newer), right).show()

    async def _clear(self, server: Server, entries: list[Entry]) -> None:
        scope = self.model.scope
        assert scope
        owner = one_line(server.name if scope.tool_name is None else scope.tool_name)
        what = f"This deletes {count(self.model.rowCount(), 'call')} and the kept form values."
        body = label(f"{what} The same messages stay in Traffic.", wrap=True)
        if await Dialog(self, f"Clear the history of {owner}?", body, accept="Clear").ask():
            await self._workspace.history.clear(scope)


class _Calls(QTableView):
    def keyboardSearch(self, search: str) -> None:
        """Off: it would ask for every row, and letters are shortcuts here."""


def _list_of(model: CallsModel) -> QTableView:
    """A table, since a list view visits every row to lay itself out."""
    view = _Calls()
    view.setObjectName("history")
    view.setAccessibleName("Earlier calls")
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    view.verticalHeader().hide()
    view.horizontalHeader().setStretchLastSection(True)
    view.horizontalHeader().hide()
    view.setModel(model)
    view.setItemDelegate(CallDelegate(model))
    view.setShowGrid(False)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    return view


def _title(entry: Entry) -> str:
    return f"{when(entry)}  {STATUSES[entry.status][0]}  {entry.tool_name} {entry.preview}"
