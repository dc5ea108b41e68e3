"""A server's tools, resources or prompts, with a search box."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter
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
from manager.ui.list_model import Index, ListModel
from manager.ui.painting import badge_width, draw_badge, draw_text
from manager.ui.widgets import column, label, row, search_box, tooltip
from manager.workspace.offered import Offered
from manager.workspace.resources import Template
from manager.workspace.tool_changes import Change
from manager.workspace.tools import Tool

ROW_HEIGHT = 42

Item = TypeVar("Item", bound=Offered)


class OfferedModel(ListModel[Any]):
    def __init__(self) -> None:
        super().__init__()
        self.changes: Mapping[str, Change] = {}

    def badges(self, item: Offered) -> list[tuple[str, str]]:
        """Each is a word and its tone."""
        badges: list[tuple[str, str]] = []
        if (change := self.changes.get(item.name)) and change.kind != "removed":
            badges.append((change.kind, "ok" if change.kind == "added" else "warn"))
        if isinstance(item, Tool) and item.destructive:
            badges.append(("destructive", "error"))
        if isinstance(item, Template):
            badges.append(("template", "dim"))
        return badges

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        item = self.rows[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return item.name or item.key
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return " · ".join([*(word for word, _ in self.badges(item)), one_line(item.summary)])
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{item.name}\n{one_line(item.summary, 400)}")
        return None


class OfferedRows(QStyledItemDelegate):
    def __init__(self, model: OfferedModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, cell = self._model.rows[index.row()], option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, theme.color("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRect(cell.left(), cell.top(), 2, cell.height()), theme.color("accent"))
        name, summary, width = one_line(item.name or item.key), one_line(item.summary, 120), cell.width() - 20
        badges = self._model.badges(item)
        spare = width - sum(badge_width(word) + 6 for word, _ in badges)
        badges_below = bool(badges) and QFontMetrics(theme.mono()).horizontalAdvance(name) > spare
        first = QRect(cell.left() + 12, cell.top() + (4 if summary or badges_below else 12), width, 18)
        second = first.translated(0, 17 if badges_below else 16)
        used = draw_text(painter, first, name or "(no name)", theme.mono(), "text" if name else "warn")
        rest = second if badges_below else first.adjusted(used + 6, 0, 0, 0)
        for word, tone in badges:
            draw_badge(painter, rest, word, tone)
            rest.setLeft(rest.left() + badge_width(word) + 6)
        draw_text(painter, second, summary, theme.font(12), "dim")


class OfferedList(QWidget, Generic[Item]):
    selected = Signal()

    def __init__(self, noun: str) -> None:
        super().__init__()
        self.current: Item | None = None
        self.search = search_box(f"Search {noun}s")
        self._all: list[Item] = []
        self._model = OfferedModel()
        self._nothing = label(f"No {noun} matches the search.", tone="dim", font=theme.font(12), wrap=True)
        self._nothing.setContentsMargins(12, 4, 12, 0)
        self._nothing.hide()
        self.view = view = QTableView()  # unlike a list view, it does not visit every row to lay them out
        view.setObjectName(f"{noun}s")
        view.setAccessibleName(f"{noun.title()}s")
        view.setModel(self._model)
        view.setItemDelegate(OfferedRows(self._model))
        view.setShowGrid(False)
        view.setTabKeyNavigation(False)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.horizontalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.setMinimumWidth(150)
        self.setLayout(column(row(self.search, margins=(12, 10, 12, 6)), self._nothing, view, spacing=0))
        self.search.textChanged.connect(lambda: self._show(self.current.key if self.current else None))
        self.search.returnPressed.connect(view.setFocus)
        view.selectionModel().currentChanged.connect(self._on_current)

    def show_items(self, items: list[Item], wanted: str | None) -> None:
        """Selects the one with the wanted key if it is there, or else the first."""
        self._all = items
        self.current = None
        if items and not self._matching():
            self.search.clear()
        self._show(wanted)
        if not items:
            self.selected.emit()

    def select_none(self) -> None:
        self.current = None
        self.view.selectionModel().clear()

    def _matching(self) -> list[Item]:
        items = self._all
        for word in self.search.text().casefold().split():
            items = [item for item in items if word in item.searched]
        return items

    def _show(self, wanted: str | None) -> None:
        items = self._matching()
        self._model.show(items)
        self._nothing.setVisible(bool(self._all) and not items)
        if items:
            found = (place for place, item in enumerate(items) if wanted is None or item.key == wanted)
            self.view.setCurrentIndex(self._model.index(next(found, 0)))

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid() and self._model.rows[index.row()] is not self.current:
            self.current = self._model.rows[index.row()]
            self.selected.emit()


class ToolList(OfferedList[Tool]):
    def __init__(self) -> None:
        super().__init__("tool")

    def show_tools(self, tools: list[Tool], wanted: str | None) -> None:
        self.show_items(tools, wanted)

    def show_changes(self, changes: Mapping[str, Change]) -> None:
        if changes is not self._model.changes:
            self._model.changes = changes
            self.view.viewport().update()
