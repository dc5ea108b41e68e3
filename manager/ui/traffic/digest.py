"""A small table that sums up the rows, and leads back to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from manager.ui import theme, widgets
from manager.ui.traffic.table import ROW_HEIGHT, paint_notice

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class Field:
    title: str
    width: int  # 0 takes the spare room
    text: Callable[[Any], str]
    tone: Callable[[Any], str] = lambda item: "text"
    is_number: bool = False

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return (_Align.AlignRight if self.is_number else _Align.AlignLeft) | _Align.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__()
        self.fields = fields
        self.signs: dict[int, str] = {}
        self.items: Sequence[Any] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        field = self.fields[section]
        if role == _Role.DisplayRole:
            return f"{self.signs.get(section, '')} {field.title}".lstrip()
        if role == _Role.FontRole:
            return theme.font(11)
        return field.alignment if role == _Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if not index.isValid():
            return None
        field, item = self.fields[index.column()], self.items[index.row()]
        if role == _Role.DisplayRole:
            return field.text(item)
        if role == _Role.ToolTipRole:
            return widgets.tooltip(field.text(item))
        if role == _Role.ForegroundRole:
            return theme.color(field.tone(item))
        return field.alignment if role == _Role.TextAlignmentRole else None


class Digest(QTableView):
    chosen = Signal(object)

    def __init__(self, name: str, fields: Sequence[Field], identity: Callable[[Any], object]) -> None:
        super().__init__()
        self._identity = identity
        self._model = _Model(fields)
        self.setObjectName(f"traffic{name}")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setFont(theme.mono())
        self.setStyleSheet("QTableView { padding-left: 6px; } QTableView::item { padding: 0 3px; }")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setFixedHeight(ROW_HEIGHT + 1)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        for column, field in enumerate(fields):
            if field.width:
                self.setColumnWidth(column, field.width)
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(self._choose)

    @property
    def items(self) -> Sequence[Any]:
        return self._model.items

    def mark_column(self, column: int, sign: str) -> None:
        self._model.signs = {column: sign}
        self.horizontalHeader().viewport().update()

    def show_items(self, items: Sequence[Any], notice: str) -> None:
        """Keeps the current item and the place. `notice` shows while there are no items."""
        row, place = self.currentIndex().row(), self.verticalScrollBar().value()
        current = self._identity(self.items[row]) if row >= 0 else None
        self._model.beginResetModel()
        self._model.items = items
        self._model.endResetModel()
        self.setAccessibleDescription("" if items else notice)
        if current in (identities := list(map(self._identity, items))):
            self.selectRow(identities.index(current))
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.items:
            super().paintEvent(event)
        else:
            paint_notice(self.viewport(), self.accessibleDescription())

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.items[index.row()])
