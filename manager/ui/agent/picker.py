"""Which tools the model is offered."""

from collections import defaultdict
from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from manager.base.tasks import spawn
from manager.base.text import count
from manager.ui import theme
from manager.ui.agent.picker_rows import FOLD_WIDTH, Group, PickerModel, PickerRows, Row
from manager.ui.widgets import column, label, row, search_box
from manager.workspace import tokens
from manager.workspace.server import Server
from manager.workspace.workspace import Workspace

MOST_UNFOLDED = 30  # a server with more tools is listed folded


class _View(QTableView):
    used = Signal(int)
    fold_asked = Signal(int, bool)

    def __init__(self, model: PickerModel) -> None:
        super().__init__()
        self._model = model
        self.setObjectName("agentTools")
        self.setAccessibleName("Tools for the model. Space ticks one, or starts a server")
        self.setModel(model)
        self.setItemDelegate(PickerRows(model))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(26)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        place = self.indexAt(event.position().toPoint()).row()
        if place >= 0 and event.button() == Qt.MouseButton.LeftButton:
            group, name = self._model.rows[place]
            if event.position().x() < FOLD_WIDTH - 2 and not name:
                self.fold_asked.emit(place, not group.folded)
            else:
                self.used.emit(place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place, key = self.currentIndex().row(), event.key()
        if place >= 0 and key in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.used.emit(place)
        elif place >= 0 and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.fold_asked.emit(place, key == Qt.Key.Key_Left)
        else:
            super().keyPressEvent(event)


class ToolPicker(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._ticked: defaultdict[str, set[str]] = defaultdict(set)
        self._groups: dict[Server, Group] = {}
        self._model = PickerModel()
        self.view = _View(self._model)
        self.search = search_box("Search tools")
        self.search.setObjectName("agentToolSearch")
        self._total = label(tone="dim", font=theme.font(12), wrap=True)
        self._total.setObjectName("agentToolCount")
        self.setMinimumWidth(180)
        top, foot = row(self.search, margins=(12, 10, 12, 6)), row(self._total, margins=(12, 6, 12, 10))
        self.setLayout(column(top, self.view, foot, spacing=0))
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self.view.setFocus)
        self.view.used.connect(self._use)
        self.view.fold_asked.connect(self._fold)
        self._model.ticks_changed.connect(self.changed)
        self.changed.connect(self._show_total)
        workspace.listed.connect(self._list_servers)
        workspace.server_changed.connect(self._on_server_changed)
        self._list_servers()

    @property
    def ticked(self) -> set[tuple[str, str]]:
        """Server keys and tool names, those of stopped servers too."""
        return {(key, name) for key, names in self._ticked.items() for name in names}

    def tick_only(self, tools: Iterable[tuple[str, str]]) -> None:
        for names in self._ticked.values():
            names.clear()
        for key, name in tools:
            self._ticked[key].add(name)
        self.search.clear()
        self.view.viewport().update()
        self.changed.emit()

    def _list_servers(self) -> None:
        self._groups = {
            server: self._groups.get(server) or Group(server, self._ticked[server.key])
            for server in self._workspace.servers
        }
        for group in self._groups.values():
            self._take_tools(group)
        self._show_rows()

    def _on_server_changed(self, server: Server) -> None:
        if server in self._groups and self._take_tools(self._groups[server]):
            self._show_rows()
        self.view.viewport().update()

    def _take_tools(self, group: Group) -> bool:
        """Whether they have changed."""
        listed = group.server.tools.items if group.running and group.server.tools.fresh else None
        if listed is group.listed:
            return False
        group.listed = listed
        group.tools = {tool.name: tool for tool in listed or () if tool.name}
        group.folded = len(group.tools) > MOST_UNFOLDED and not self.search.text()
        spawn(self._estimate(group))
        return True

    async def _estimate(self, group: Group) -> None:
        tools = group.tools
        costs = await tokens.estimate_all(list(tools.values()))
        if tools is group.tools:
            group.costs = dict(zip(tools, costs, strict=True))
            self.view.viewport().update()
            self._show_total()

    def _search(self, text: str) -> None:
        for group in self._groups.values():
            group.folded = len(group.tools) > MOST_UNFOLDED and not text
        self._show_rows()

    def _show_rows(self) -> None:
        place, scrolled = self.view.currentIndex().row(), self.view.verticalScrollBar().value()
        current = self._model.rows[place] if place >= 0 else None
        rows: list[Row] = []
        for group in sorted(self._groups.values(), key=lambda group: not group.tools):
            server = group.server.name.casefold()
            words = [word for word in self.search.text().casefold().split() if word not in server]
            group.matching = list(group.tools)
            for word in words:
                group.matching = [name for name in group.matching if word in group.tools[name].searched]
            if group.matching or not words:
                rows += [(group, name) for name in (None, *(() if group.folded else group.matching))]
        self._model.show(rows)
        self.view.verticalScrollBar().setValue(scrolled)
        if current and current in rows:
            self.view.setCurrentIndex(self._model.index(rows.index(current)))
        self._show_total()

    def _use(self, place: int) -> None:
        group, _ = self._model.rows[place]
        if group.tools:
            self._model.toggle(place)
        elif not group.server.active:
            spawn(group.server.start())

    def _fold(self, place: int, folded: bool) -> None:
        group, _ = self._model.rows[place]
        group.folded = folded
        self.view.setCurrentIndex(self._model.index(self._model.rows.index((group, None))))
        self._show_rows()

    def _show_total(self) -> None:
        groups = self._groups.values()
        offered = sum(len(group.offered) for group in groups)
        if offered:
            cost = tokens.rounded(sum(group.cost for group in groups))
            text = f"{count(offered, 'tool')} · ≈ {cost} tokens a request"
        elif any(group.tools for group in groups):
            text = "Tick the tools that the model may ask for."
        else:
            text = "Start a server to offer its tools."
        if missing := sum(map(len, self._ticked.values())) - offered:
            text += f"\n{count(missing, 'ticked tool')} left out: not listed by a running server."
        self._total.setText(text if self._model.rows else f"No tool matches the search.\n{text}")
