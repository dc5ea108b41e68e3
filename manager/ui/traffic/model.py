"""Rows for the ids that match, read from the store only when someone looks at them."""

import time
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from manager.traffic.records import Record
from manager.ui import widgets
from manager.ui.traffic.cells import Cells, Column, cells_of, duration_of, hint, mark_in_words
from manager.ui.traffic.id_list import IdList

TITLES = tuple(column.name.title() for column in Column)
PAGE_ROWS = 64
MOST_CACHED = 4000

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_TEXT_ROLES = frozenset((_Role.DisplayRole, _Role.ToolTipRole, _Role.AccessibleTextRole))


class TrafficModel(QAbstractTableModel):
    def __init__(self, read: Callable[[Sequence[int]], list[Record]]) -> None:
        super().__init__()
        self.ids = IdList()
        self._read = read
        self._cache: dict[int, Cells | None] = {}  # None for a record that the store has dropped

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        return (
            TITLES[section]
            if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> object:
        if role not in _TEXT_ROLES or not index.isValid():
            return None
        row, column = index.row(), index.column()
        if self.ids[row] not in self._cache:
            start = row - row % PAGE_ROWS
            self.cells(range(start, min(start + PAGE_ROWS, len(self.ids))))
        if not (cells := self._cache[self.ids[row]]):
            return ""
        if role == _Role.ToolTipRole:
            return widgets.tooltip(hint(cells, column))
        if role == _Role.AccessibleTextRole and column == Column.DIRECTION:
            return cells.sign_in_words
        if role == _Role.AccessibleTextRole and column == Column.TIME:
            return ", ".join(filter(None, (cells.texts[column], mark_in_words(cells.record))))
        return duration_of(cells.record, time.time()) if column == Column.DURATION else cells.texts[column]

    def cells(self, rows: range) -> list[Cells | None]:
        self._bound_cache()
        ids = [self.ids[row] for row in rows]
        if missing := [record_id for record_id in ids if record_id not in self._cache]:
            found = {record.id: cells_of(record) for record in self._read(missing)}
            self._cache.update({record_id: found.get(record_id) for record_id in missing})
        return [self._cache[record_id] for record_id in ids]

    def clear(self) -> None:
        self.beginResetModel()
        self.ids = IdList()
        self._cache.clear()
        self.endResetModel()

    def read_ahead(self, cells: Iterable[Cells]) -> None:
        self._bound_cache()
        self._cache.update({each.record.id: each for each in cells})

    def append(self, batches: Sequence[Sequence[int]]) -> None:
        if added := sum(map(len, batches)):
            self.beginInsertRows(_ROOT, len(self.ids), len(self.ids) + added - 1)
            for batch in batches:
                self.ids.extend(batch)
            self.endInsertRows()

    def prepend(self, ids: Sequence[int]) -> None:
        if ids:
            self.beginInsertRows(_ROOT, 0, len(ids) - 1)
            self.ids.prepend(ids)
            self.endInsertRows()

    def drop_through(self, record_id: int) -> None:
        if dropped := self.ids.count_below(record_id + 1):
            self.beginRemoveRows(_ROOT, 0, dropped - 1)
            self.ids.drop_first(dropped)
            self.endRemoveRows()

    def drop_after(self, record_id: int) -> None:
        if (kept := self.ids.count_below(record_id + 1)) < len(self.ids):
            self.beginRemoveRows(_ROOT, kept, len(self.ids) - 1)
            self.ids.keep_first(kept)
            self.endRemoveRows()

    def reread_all(self) -> None:
        self._reread(list(self._cache))

    def reread_unanswered(self) -> None:
        """Apart from pins and problems, only a request changes: when it is answered or cancelled."""
        self._reread(
            [
                record_id
                for record_id, cells in self._cache.items()
                if cells and cells.record.kind == "request" and cells.record.seconds is None
            ]
        )

    def _reread(self, ids: list[int]) -> None:
        for record_id in ids:
            del self._cache[record_id]
        if ids and self.ids:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.ids) - 1, Column.DURATION))

    def _bound_cache(self) -> None:
        if len(self._cache) > MOST_CACHED:
            self._cache.clear()
