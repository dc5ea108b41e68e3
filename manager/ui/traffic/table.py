"""The table of records.

It paints itself in one call from Qt. A delegate would be called for every cell, and each call
would wait for the GIL while the store's writer is busy.
"""

import math

from PySide6.QtCore import QItemSelection, QModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from manager.ui import theme
from manager.ui.traffic.cells import Cells, Column
from manager.ui.traffic.model import TITLES, TrafficModel

ROW_HEIGHT = 22
PADDING = 6
LONGEST_BAR = 28
LEAST_SUMMARY_WIDTH = 150
MOST_ROWS_ANNOUNCED = 100

_WIDTHS = {
    Column.TIME: 102,
    Column.SERVER: 122,
    Column.DIRECTION: 22,
    Column.METHOD: 200,
    Column.SIZE: 60,
    Column.DURATION: 92,
}
_NARROWEST = {Column.SERVER: 72, Column.METHOD: 124}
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
        return QRect(left + PADDING, 0, width - 2 * PADDING, ROW_HEIGHT)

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
        self._header = _Header()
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
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        for column, width in _WIDTHS.items():
            self.setColumnWidth(column, width)
        self._header.sectionHandleDoubleClicked.disconnect()  # Qt would read a thousand rows to fit
        self.verticalScrollBar().actionTriggered.connect(self._on_scrolled)
        self.verticalScrollBar().valueChanged.connect(self._on_moved)
        self.verticalScrollBar().rangeChanged.connect(self._keep_up)
        model.rowsAboutToBeRemoved.connect(self._before_rows_drop)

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

    def reveal(self, row: int) -> None:
        self.selectRow(row)
        self.scrollTo(self._model.index(row, 0), QTableView.ScrollHint.PositionAtCenter)

    def selected_rows(self) -> list[range]:
        return sorted(_rows(self.selectionModel().selection()), key=lambda span: span.start)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # With a screen reader on, Qt lists every cell of the change.
        if sum(map(len, _rows(selected) + _rows(deselected))) <= MOST_ROWS_ANNOUNCED:
            super().selectionChanged(selected, deselected)
        self.viewport().update()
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
        area = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            if self._model.rowCount():
                self._paint_rows(painter, area)
            else:
                painter.setPen(theme.color("dim"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._notice)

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
            if row == focused:
                painter.fillRect(0, 0, 2, ROW_HEIGHT, theme.color("accent"))
            if cells:
                _paint_cells(painter, metrics, cells, places)
            painter.translate(0, ROW_HEIGHT)

    def _on_scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self.set_following(bar.sliderPosition() == bar.maximum())

    def _on_moved(self, value: int) -> None:
        if value < self.verticalScrollBar().maximum():
            self.set_following(False)

    def _keep_up(self) -> None:
        if self.following:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    def _before_rows_drop(self, parent: QModelIndex, first: int, last: int) -> None:
        if not self.following:  # the same records stay on screen
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - (last + 1))


def _rows(selection: QItemSelection) -> list[range]:
    return [range(part.top(), part.bottom() + 1) for part in map(selection.at, range(selection.count()))]


def _paint_cells(painter: QPainter, metrics: QFontMetrics, cells: Cells, places: list[QRect]) -> None:
    for words, tone, place, alignment in zip(cells.texts, cells.tones, places, _ALIGNMENTS, strict=True):
        if words:
            shown = metrics.elidedText(words, Qt.TextElideMode.ElideRight, place.width())
            painter.setPen(theme.color(tone))
            painter.drawText(place, alignment, shown if len(words) > 1 else words)
    if duration := cells.texts[Column.DURATION]:
        # By powers of ten, so that 4 ms and 4 s can both be told from their neighbours.
        length = min(LONGEST_BAR, 4 + 7 * math.log10(max(1, (cells.record.seconds or 0) * 1000)))
        right = places[Column.DURATION].right() - metrics.horizontalAdvance(duration) - PADDING
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.6)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("accent"))
        painter.drawRoundedRect(QRectF(right - length, ROW_HEIGHT / 2 - 3, length, 6), 3, 3)
        painter.restore()
