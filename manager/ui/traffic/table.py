"""The table of records.

It paints itself in one call from Qt. A delegate would be called for every cell, and each call
would wait for the GIL while the store's writer is busy.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from manager.ui import theme
from manager.ui.traffic.cells import Cells, Column, duration_of
from manager.ui.traffic.model import TITLES, TrafficModel

ROW_HEIGHT = 22
PADDING = 6
LONGEST_BAR = 28
LEAST_SUMMARY_WIDTH = 150
MOST_ROWS_ANNOUNCED = 100
GUTTER = 14  # before the time, for a pin, a problem's mark or the line that joins an exchange
TICK_MS = 500

_WIDTHS = {
    Column.TIME: 114,
    Column.SERVER: 122,
    Column.DIRECTION: 22,
    Column.METHOD: 180,
    Column.SIZE: 60,
    Column.DURATION: 92,
}
_NARROWEST = {Column.SERVER: 88, Column.METHOD: 110}
_SIDES = {
    Column.DIRECTION: Qt.AlignmentFlag.AlignHCenter,
    Column.SIZE: Qt.AlignmentFlag.AlignRight,
    Column.DURATION: Qt.AlignmentFlag.AlignRight,
}
_ALIGNMENTS = [
    _SIDES.get(column, Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter for column in Column
]


class _Header(QHeaderView):
    """Qt's own painting asks whether whole columns are selected, which visits every selected row."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFixedHeight(ROW_HEIGHT + 1)
        self.setMinimumSectionSize(_WIDTHS[Column.DIRECTION])

    def text_area(self, column: int) -> QRect:
        left, width = self.sectionViewportPosition(column), self.sectionSize(column)
        indent = PADDING + (GUTTER if column == Column.TIME else 0)
        return QRect(left + indent, 0, width - indent - PADDING, ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.color("bg"))
            painter.fillRect(0, ROW_HEIGHT, self.width(), 1, theme.color("line"))
            painter.setFont(theme.font(11))
            painter.setPen(theme.color("dim"))
            for column in Column:
                if column != Column.DIRECTION:
                    painter.drawText(self.text_area(column), _ALIGNMENTS[column], TITLES[column])


class TrafficTable(QTableView):
    following_changed = Signal(bool)
    selection_changed = Signal()
    copy_asked = Signal()

    def __init__(self, model: TrafficModel) -> None:
        super().__init__()
        self.following = True
        self._model = model
        self._notice = ""
        self._is_rearranging = False
        self._header = _Header()
        self._related: frozenset[int] = frozenset()
        self._tick = QTimer(self, singleShot=True, interval=TICK_MS)  # runs while a pending row is on screen
        self._tick.timeout.connect(model.reread_unanswered)  # its run may have been killed
        self.setObjectName("traffic")
        self.setAccessibleName("Traffic")
        self.setHorizontalHeader(self._header)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.setModel(model)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        for column, width in _WIDTHS.items():
            self.setColumnWidth(column, width)
        self._header.sectionHandleDoubleClicked.disconnect()  # Qt would read a thousand rows to fit
        self.verticalScrollBar().actionTriggered.connect(self._on_scrolled)
        self.verticalScrollBar().valueChanged.connect(self._on_moved)
        self.verticalScrollBar().rangeChanged.connect(self._keep_up)

    def set_notice(self, notice: str) -> None:
        """Shown while there are no rows."""
        if notice != self._notice:
            self._notice = notice
            self.setAccessibleDescription(notice)
            self.viewport().update()

    def set_following(self, following: bool) -> None:
        if following != self.following:
            self.following = following
            self.following_changed.emit(following)
        self._keep_up()

    def set_related(self, ids: frozenset[int]) -> None:
        """The records of the selected exchange."""
        if ids != self._related:
            self._related = ids
            self.viewport().update()

    @property
    def selected_count(self) -> int:
        return sum(map(len, self.selected_rows()))

    def reveal(self, row: int) -> None:
        self.selectRow(row)
        self.updateGeometries()
        self.scrollTo(self._model.index(row, 0), QTableView.ScrollHint.PositionAtCenter)

    def selected_rows(self) -> list[range]:
        return sorted(_rows(self.selectionModel().selection()), key=lambda span: span.start)

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        """While rows come and go above the end, the same records stay selected and on screen."""
        model, choice, bar = self._model, self.selectionModel(), self.verticalScrollBar()
        ids, row = model.ids, self.currentIndex().row()
        spans = [(ids[span[0]], ids[span[-1]]) for span in self.selected_rows()]
        top, current = (ids[at] if 0 <= at < len(ids) else 0 for at in (bar.value(), row))
        self._is_rearranging = True
        choice.clear()  # or Qt would move the current row, and scroll to it
        try:
            yield
        finally:
            selection = QItemSelection()
            for first, last in spans:
                if rows := range(ids.count_below(first), ids.count_below(last + 1)):
                    selection.select(model.index(rows[0], 0), model.index(rows[-1], Column.DURATION))
            if (found := ids.row_of(current)) is not None:
                choice.setCurrentIndex(model.index(found, 0), QItemSelectionModel.SelectionFlag.NoUpdate)
            choice.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            self.updateGeometries()
            bar.setValue(bar.maximum() if self.following else ids.count_below(top))
            self._is_rearranging = False
            self.selection_changed.emit()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # With a screen reader on, Qt lists every cell of the change.
        if sum(map(len, _rows(selected) + _rows(deselected))) <= MOST_ROWS_ANNOUNCED:
            super().selectionChanged(selected, deselected)
        self.viewport().update()
        if not self._is_rearranging:
            if not selected.isEmpty():
                self.set_following(False)
            self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows = self._model.rowCount()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_asked.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        elif event.key() == Qt.Key.Key_Home and rows:
            self.setCurrentIndex(self._model.index(0, 0))
        elif event.key() == Qt.Key.Key_End and rows:
            self.setCurrentIndex(self._model.index(rows - 1, 0))
            self.set_following(True)
        else:
            super().keyPressEvent(event)

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        if self.currentIndex().isValid():
            return super().moveCursor(action, modifiers)
        # Tabbing in starts among the rows on screen, not at the oldest record.
        return self._model.index(self._model.rowCount() - 1 if self.following else self.rowAt(0), 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The summary takes the spare width; in a narrow table the names give some up."""
        width = self.viewport().width()
        if event.oldSize().width() != width:
            lack = max(0, sum(_WIDTHS.values()) + LEAST_SUMMARY_WIDTH - width)
            for column, least in _NARROWEST.items():
                self.setColumnWidth(column, max(least, _WIDTHS[column] - lack // len(_NARROWEST)))
            spare = width - sum(map(self.columnWidth, _WIDTHS))
            self.setColumnWidth(Column.SUMMARY, max(spare, LEAST_SUMMARY_WIDTH // 2))
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._model.rowCount():
            with QPainter(self.viewport()) as painter:
                self._paint_rows(painter, self.viewport().rect())
        else:
            paint_notice(self.viewport(), self._notice)

    def _paint_rows(self, painter: QPainter, area: QRect) -> None:
        first = max(0, self.rowAt(0))
        rows = range(first, min(self._model.rowCount(), first + area.height() // ROW_HEIGHT + 2))
        selected = self.selected_rows()
        focused = self.currentIndex().row() if self.hasFocus() else -1
        places = [self._header.text_area(column) for column in Column]
        painter.setFont(theme.mono())
        metrics = painter.fontMetrics()
        painter.translate(0, self.rowViewportPosition(first))
        for row, cells in zip(rows, self._model.cells(rows), strict=True):
            if any(row in span for span in selected):
                painter.fillRect(0, 0, area.width(), ROW_HEIGHT, theme.color("selected"))
            elif cells and cells.record.id in self._related:
                painter.fillRect(0, 0, area.width(), ROW_HEIGHT, theme.color("raised"))
            if row == focused:
                painter.fillRect(0, 0, 2, ROW_HEIGHT, theme.color("accent"))
            if cells:
                _paint_cells(painter, metrics, cells, places)
                _paint_mark(painter, cells, places[0].left() - GUTTER - 2, cells.record.id in self._related)
                if cells.is_waiting and not self._tick.isActive():
                    self._tick.start()
            painter.translate(0, ROW_HEIGHT)

    def _on_scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self.set_following(bar.sliderPosition() == bar.maximum())

    def _on_moved(self, value: int) -> None:
        if value < self.verticalScrollBar().maximum() and not self._is_rearranging:
            self.set_following(False)

    def _keep_up(self) -> None:
        if self.following:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())


def paint_notice(viewport: QWidget, notice: str) -> None:
    with QPainter(viewport) as painter:
        painter.setFont(theme.font())
        painter.setPen(theme.color("dim"))
        painter.drawText(viewport.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, notice)


def paint_bar(painter: QPainter, left: float, middle: float, length: float, tone: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(0.7)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color(tone))
    painter.drawRoundedRect(QRectF(left, middle - 3, length, 6), 3, 3)
    painter.restore()


def _rows(selection: QItemSelection) -> list[range]:
    return [range(part.top(), part.bottom() + 1) for part in map(selection.at, range(selection.count()))]


def _paint_mark(painter: QPainter, cells: Cells, left: int, is_related: bool) -> None:
    if cells.mark:
        painter.setPen(theme.color("accent" if cells.record.is_pinned else "warn"))
        painter.drawText(QRect(left, 0, GUTTER, ROW_HEIGHT), Qt.AlignmentFlag.AlignCenter, cells.mark)
    elif is_related:
        painter.fillRect(left + 5, 0, 1, ROW_HEIGHT, theme.color("accent"))
        painter.fillRect(left + 5, ROW_HEIGHT // 2, 6, 1, theme.color("accent"))


def _paint_cells(painter: QPainter, metrics: QFontMetrics, cells: Cells, places: list[QRect]) -> None:
    record, texts = cells.record, cells.texts
    if cells.is_waiting:
        texts = (*texts[: Column.DURATION], duration_of(record, time.time()))
    for words, tone, place, alignment in zip(texts, cells.tones, places, _ALIGNMENTS, strict=True):
        if words:
            shown = metrics.elidedText(words, Qt.TextElideMode.ElideRight, place.width())
            painter.setPen(theme.color(tone))
            painter.drawText(place, alignment, shown if len(words) > 1 else words)
    if record.kind == "request" and record.seconds is not None:
        # By powers of ten, so that 4 ms and 4 s can both be told from their neighbours.
        length = min(LONGEST_BAR, 4 + 7 * math.log10(max(1, record.seconds * 1000)))
        right = places[Column.DURATION].right() - metrics.horizontalAdvance(texts[Column.DURATION]) - PADDING
        paint_bar(painter, right - length, ROW_HEIGHT / 2, length, "accent")
