"""A JSON list of like objects as a table. Only the rows on screen are parsed."""

from array import array
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QFontMetrics, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from manager.base import rawjson
from manager.base.text import one_line
from manager.ui import theme, widgets
from manager.ui.viewers.clipboard import as_text, copy_slices
from manager.ui.viewers.json_tree import path_step
from manager.ui.viewers.slicer import Slicer

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

MOST_COLUMNS = 100
SAMPLE = 10  # rows that decide whether objects are alike, and how wide the columns are
BATCH = 100  # rows between pauses
KEPT_ROWS = 500
ROW_HEIGHT = 22
WIDEST = 260


def find_rows(value: msgspec.Raw) -> tuple[str, msgspec.Raw] | None:
    """The path and value of the list of like objects that `value` is, or that just one of its members is."""
    if rawjson.kind(value) != "object":
        return ("$", value) if _are_alike(value) else None
    members = islice(rawjson.children(value), SAMPLE)
    lists = [("$" + path_step(name), member) for name, member in members if _are_alike(member)]
    return lists[0] if len(lists) == 1 else None


def _are_alike(items: msgspec.Raw) -> bool:
    if rawjson.kind(items) != "array":
        return False
    keys = []
    for _, item in islice(rawjson.children(items), SAMPLE // 2):
        keys.append(set(_cells(item) or ()))
        if not keys[-1] or len(keys[0] & keys[-1]) * 2 < min(len(keys[0]), len(keys[-1])):
            return False
    return len(keys) > 1


def _cells(item: msgspec.Raw) -> dict[str, msgspec.Raw] | None:
    """None for what no row can show whole."""
    if rawjson.kind(item) != "object":
        return None
    pairs = list(islice(rawjson.children(item), MOST_COLUMNS + 1))
    cells = dict(pairs)
    return cells if len(cells) == len(pairs) <= MOST_COLUMNS else None


def _shown(value: msgspec.Raw) -> str:
    if rawjson.kind(value) == "string":
        return one_line(next(rawjson.text_slices(value, 1000), b"").decode(errors="replace")) or '""'
    return one_line(bytes(memoryview(value)[:500]).decode(errors="replace"))


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self._items = msgspec.Raw()
        self._ends = array("I", [1])
        self._parsed: dict[int, dict[str, msgspec.Raw]] = {}
        self.names: list[str] = []
        self.misfits = 0  # rows that the columns do not show whole

    def reset(self, items: msgspec.Raw) -> None:
        self.beginResetModel()
        self._items, self._ends, self._parsed, self.names, self.misfits = items, array("I", [1]), {}, [], 0
        self.endResetModel()

    def read(self) -> Iterator[None]:
        scan, known, after = rawjson.child_ends(self._items), set[str](), 1
        while ends := list(islice(scan, BATCH)):
            for end in ends:
                cells = _cells(rawjson.child(self._items, after, end)[1])
                after = end
                new = [name for name in cells or () if name not in known]
                if cells is None or len(known) + len(new) > MOST_COLUMNS:
                    self.misfits += 1
                elif new:
                    self.beginInsertColumns(QModelIndex(), len(known), len(known) + len(new) - 1)
                    self.names += new
                    known.update(new)
                    self.endInsertColumns()
                yield
            self.beginInsertRows(QModelIndex(), self.rowCount(), self.rowCount() + len(ends) - 1)
            self._ends.extend(ends)
            self.endInsertRows()

    def cell(self, index: Index) -> msgspec.Raw | None:
        if not index.isValid():
            return None
        if (row := index.row()) not in self._parsed:
            if len(self._parsed) > KEPT_ROWS:
                self._parsed.clear()
            self._parsed[row] = (
                _cells(rawjson.child(self._items, self._ends[row], self._ends[row + 1])[1]) or {}
            )
        return self._parsed[row].get(self.names[index.column()])

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self._ends) - 1

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        return one_line(self.names[section]) if orientation == Qt.Orientation.Horizontal else str(section)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES or (value := self.cell(index)) is None:
            return None
        if role == Role.ForegroundRole:
            tone = "text" if rawjson.kind(value) == "string" else "number"
            return theme.color("dim" if rawjson.is_container(value) else tone)
        return widgets.tooltip(_shown(value)) if role == Role.ToolTipRole else _shown(value)


_ROLES = {Role.DisplayRole.value, Role.ForegroundRole.value, Role.ToolTipRole.value}


class TableView(QTableView):
    content_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._path, self._sized = "$", 0
        self.rows = _Rows(self)
        self._work = Slicer(self)
        self._work.advanced.connect(self._refresh)
        self.setModel(self.rows)
        self.setFont(theme.mono())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        for title, keys, run in (
            ("Copy value", "Ctrl+C", self.copy_value),
            ("Copy path", "Ctrl+Shift+C", self.copy_path),
        ):
            action = QAction(title, self, shortcut=QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(run)
            self.addAction(action)

    @property
    def busy(self) -> bool:
        return self._work.busy

    def set_rows(self, path: str, items: msgspec.Raw) -> None:
        """Takes what `find_rows` gives."""
        self._work.stop()
        self._path, self._sized = path, 0
        self.rows.reset(items)
        self._work.run(self.rows.read())

    def clear(self) -> None:
        self._work.stop()
        self.rows.reset(msgspec.Raw())

    def fitting_height(self, most: int) -> int:
        return min(most, (self.rows.rowCount() + 2) * ROW_HEIGHT)

    def copy_value(self) -> None:
        if (value := self.rows.cell(self.currentIndex())) is not None:
            copy_slices(as_text(value))

    def copy_path(self) -> None:
        if (index := self.currentIndex()).isValid():
            step = path_step(self.rows.names[index.column()])
            QGuiApplication.clipboard().setText(f"{self._path}[{index.row()}]{step}")

    def _refresh(self) -> None:
        if sample := range(min(self.rows.rowCount(), SAMPLE)):
            measure = QFontMetrics(theme.mono()).horizontalAdvance
            for column in range(self._sized, self.rows.columnCount()):
                cells = (self.rows.data(self.rows.index(row, column)) or "" for row in sample)
                widest = max((self.rows.names[column][:60], *cells), key=len)
                self.setColumnWidth(column, min(measure(widest) + 24, WIDEST))
            self._sized = self.rows.columnCount()
        self.content_changed.emit()
