"""The calls of one scope, newest first, read a page at a time as they are shown."""

import asyncio
from datetime import date, datetime
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from manager.base.tasks import spawn
from manager.base.text import duration, one_line, size
from manager.ui import theme
from manager.ui.painting import draw_text
from manager.ui.widgets import tooltip
from manager.workspace.history.store import History
from manager.workspace.history.tables import Entry, Extent, Scope, Status

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
PAGE_ROWS = 100
MOST_CACHED = 2000
ROW_HEIGHT = 44
SETTLE_SECONDS = 0.05  # between readings, however fast calls come

STATUSES: dict[Status, tuple[str, str]] = {
    "success": ("✓ Success", "ok"),
    "tool_error": ("✕ Tool error", "error"),
    "refused": ("✕ Protocol error", "error"),
    "lost": ("✕ No answer", "error"),
    "cancelled": ("○ Cancelled", "dim"),
    "unfinished": ("◔ Unfinished", "warn"),
}


def when(entry: Entry) -> str:
    moment = datetime.fromtimestamp(entry.time)
    return f"{moment:%H:%M:%S}" if moment.date() == date.today() else f"{moment:%Y-%m-%d %H:%M}"


def figures(entry: Entry) -> str:
    took = "" if entry.seconds is None else duration(entry.seconds)
    return took if entry.size is None else f"{took} · {size(entry.size)}"


class CallsModel(QAbstractListModel):
    refreshed = Signal()

    def __init__(self, history: History, parent: QObject) -> None:
        super().__init__(parent)
        self.scope: Scope | None = None
        self._history = history
        self._extent = Extent()
        self._entries: dict[int, Entry] = {}  # by place from the oldest, which new calls leave as it is
        self._fresh: set[int] = set()  # pages read since the last change
        self._wanted: set[int] = set()
        self._stale = False
        self._reading: asyncio.Task[None] | None = None

    def set_scope(self, scope: Scope) -> None:
        if scope != self.scope:
            self.stop()
            self.scope = scope
            self._reset(Extent())
        self.refresh()

    def refresh(self) -> None:
        self._stale = True
        self._read_soon()

    def stop(self) -> None:
        if self._reading and not self._reading.done():
            self._reading.cancel()
        self._reading = None

    def entry(self, row: int) -> Entry | None:
        """None until its page has been read."""
        if row // PAGE_ROWS not in self._fresh:
            self._wanted.add(row // PAGE_ROWS)
            self._read_soon()
        return self._entries.get(self._extent.count - row)

    async def entries_at(self, rows: list[int]) -> list[Entry]:
        """As they are now, whether or not they have been shown."""
        scope, newest = self.scope, self._extent.newest
        known = [self._entries.get(self._extent.count - row) for row in rows]
        found: list[Entry] = []
        for row, entry in zip(rows, known, strict=True):
            if entry and entry.status != "unfinished":
                found.append(entry)
            elif scope:
                found += await self._history.entries(scope, newest, row, 1)
        return found

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._extent.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        entry = self.entry(index.row()) if index.isValid() else None
        if not entry:
            return None
        head = f"{when(entry)} {STATUSES[entry.status][0]} {figures(entry)}"
        text = f"{head}\n{one_line(entry.tool_name)} {entry.preview}"
        return text if role == Qt.ItemDataRole.DisplayRole else tooltip(text)

    def _read_soon(self) -> None:
        if self.scope and (not self._reading or self._reading.done()):
            self._reading = spawn(self._read(self.scope))

    async def _read(self, scope: Scope) -> None:
        while self._stale or self._wanted:
            stale, self._stale = self._stale, False
            if stale:
                self._grow(await self._history.extent(scope, self._extent.newest))
                self.refreshed.emit()
            wanted, self._wanted = self._wanted - self._fresh, set()
            for page in wanted:
                await self._read_page(scope, page)
            if stale and self._stale:
                await asyncio.sleep(SETTLE_SECONDS)

    async def _read_page(self, scope: Scope, page: int) -> None:
        first = page * PAGE_ROWS
        entries = await self._history.entries(scope, self._extent.newest, first, PAGE_ROWS)
        if len(self._entries) > MOST_CACHED:
            self._entries.clear()
            self._fresh.clear()
        self._fresh.add(page)
        self._entries |= {self._extent.count - row: entry for row, entry in enumerate(entries, first)}
        self._tell_changed()

    def _grow(self, extent: Extent) -> None:
        self._fresh.clear()
        if extent.count > self._extent.count + extent.added:
            self._reset(extent)
            return
        if (kept := extent.count - extent.added) < self._extent.count:  # the oldest were dropped
            self.beginRemoveRows(ROOT, kept, self._extent.count - 1)
            self._extent, self._entries = Extent(kept, self._extent.newest), {}
            self.endRemoveRows()
        if extent.added:
            self.beginInsertRows(ROOT, 0, extent.added - 1)
        self._extent = extent
        if extent.added:
            self.endInsertRows()
        self._tell_changed()

    def _reset(self, extent: Extent) -> None:
        self.beginResetModel()
        self._extent, self._entries, self._fresh, self._wanted = extent, {}, set(), set()
        self.endResetModel()

    def _tell_changed(self) -> None:
        if self._extent.count:
            self.dataChanged.emit(self.index(0), self.index(self._extent.count - 1))


class CallDelegate(QStyledItemDelegate):
    def __init__(self, model: CallsModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.color("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect.left(), option.rect.top(), 2, ROW_HEIGHT, theme.color("accent"))
        entry = self._model.entry(index.row())
        if not entry:
            return
        top = option.rect.adjusted(12, 4, -12, -ROW_HEIGHT // 2)
        bottom = top.translated(0, top.height())
        clock = QFontMetrics(theme.mono(11)).horizontalAdvance(when(entry)) + 2
        draw_text(painter, top.adjusted(top.width() - clock, 0, 0, 0), when(entry), theme.mono(11), "dim")
        word, tone = STATUSES[entry.status]
        used = draw_text(painter, top, word, theme.font(12, bold=True), tone)
        draw_text(painter, top.adjusted(used + 8, 0, -clock - 8, 0), figures(entry), theme.font(12), "dim")
        if self._model.scope and self._model.scope.tool_name is None:
            used = draw_text(painter, bottom, one_line(entry.tool_name), theme.mono(), "accent")
            bottom = bottom.adjusted(used + 8, 0, 0, 0)
        draw_text(painter, bottom, entry.preview, theme.mono(), "text")
