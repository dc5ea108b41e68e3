"""A server's tools, with a search box."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from manager.base.text import one_line
from manager.ui import theme
from manager.ui.painting import badge_width, draw_badge, draw_text
from manager.ui.sidebar.model import ROOT, Index
from manager.ui.widgets import column, label, row, search_box, tooltip
from manager.workspace.tools import Tool

ROW_HEIGHT = 42


class ToolModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.tools: list[Tool] = []

    def show(self, tools: list[Tool]) -> None:
        self.beginResetModel()
        self.tools = tools
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.tools)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        tool = self.tools[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return tool.name
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return one_line(tool.description)
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{tool.name}\n{one_line(tool.description, 400)}")
        return None


class ToolRows(QStyledItemDelegate):
    def __init__(self, model: ToolModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tool, cell = self._model.tools[index.row()], option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, theme.color("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRect(cell.left(), cell.top(), 2, cell.height()), theme.color("accent"))
        line = QRect(cell.left() + 12, cell.top() + 4, cell.width() - 20, 18)
        room = line.adjusted(0, 0, -badge_width("destructive") - 6 if tool.destructive else 0, 0)
        name, tone = (one_line(tool.name), "text") if tool.name else ("(no name)", "warn")
        used = draw_text(painter, room, name, theme.mono(), tone)
        if tool.destructive:
            draw_badge(painter, line.adjusted(used + 6, 0, 0, 0), "destructive", "error")
        draw_text(painter, line.translated(0, 16), one_line(tool.description, 120), theme.font(12), "dim")


class ToolList(QWidget):
    selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.current: Tool | None = None
        self.search = search_box("Search tools")
        self._all: list[Tool] = []
        self._model = ToolModel()
        self._nothing = label("No tool matches the search.", tone="dim", font=theme.font(12), wrap=True)
        self._nothing.setContentsMargins(12, 4, 12, 0)
        self._nothing.hide()
        self.view = view = QTableView()  # unlike a list view, it does not visit every row to lay them out
        view.setObjectName("tools")
        view.setAccessibleName("Tools")
        view.setModel(self._model)
        view.setItemDelegate(ToolRows(self._model))
        view.setShowGrid(False)
        view.setTabKeyNavigation(False)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.horizontalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.setMinimumWidth(150)
        self.setLayout(column(row(self.search, margins=(12, 10, 12, 6)), self._nothing, view, spacing=0))
        self.search.textChanged.connect(lambda: self._show(self.current.name if self.current else None))
        self.search.returnPressed.connect(view.setFocus)
        view.selectionModel().currentChanged.connect(self._on_current)

    def show_tools(self, tools: list[Tool], wanted: str | None) -> None:
        """Selects the wanted tool if it is there, or else the first."""
        self._all = tools
        self.current = None
        if tools and not self._matching():
            self.search.clear()
        self._show(wanted)
        if not tools:
            self.selected.emit()

    def _matching(self) -> list[Tool]:
        tools = self._all
        for word in self.search.text().casefold().split():
            tools = [tool for tool in tools if word in f"{tool.name} {tool.description}".casefold()]
        return tools

    def _show(self, wanted: str | None) -> None:
        tools = self._matching()
        self._model.show(tools)
        self._nothing.setVisible(bool(self._all) and not tools)
        if tools:
            found = (place for place, tool in enumerate(tools) if wanted is None or tool.name == wanted)
            self.view.setCurrentIndex(self._model.index(next(found, 0)))

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid() and self._model.tools[index.row()] is not self.current:
            self.current = self._model.tools[index.row()]
            self.selected.emit()
