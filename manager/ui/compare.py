"""Two JSON documents or texts, side by side."""

import asyncio
from bisect import bisect_left, bisect_right

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.config.model import spelled_out
from manager.ui import theme
from manager.ui.dialogs import FittedDialog
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, panel, row
from manager.workspace.history.comparison import Comparison, compare

ROW_HEIGHT = 19
GUTTER = 28
ROWS_ABOVE = 3  # of a difference that is stepped to


class CompareDialog(FittedDialog):
    """Open it with `show()`. It deletes itself when closed."""

    def __init__(self, parent: QWidget, left_title: str, left: bytes, right_title: str, right: bytes) -> None:
        super().__init__(parent)
        self.setObjectName("compare")
        self.setWindowTitle("Compare")
        self.resize(1080, 640)
        self.sides = _Sides()
        self.summary = ElidedLabel("Comparing…")
        self.previous = button("Previous  Shift+F7", lambda: self._step(-1))
        self.next = button("Next  F7", lambda: self._step(1))
        for control, name, keys in ((self.previous, "Previous", "Shift+F7"), (self.next, "Next", "F7")):
            control.setAccessibleName(f"{name} difference")
            control.setEnabled(False)
            QShortcut(keys, self, control.click)
        titles = row(margins=(0, 10, 0, 8), spacing=0)
        for sign, title in (("\N{MINUS SIGN}", left_title), ("+", right_title)):
            heading = ElidedLabel(f"{sign}  {one_line(title)}", font=theme.font(bold=True))
            heading.setContentsMargins(10, 0, 10, 0)
            titles.addWidget(heading, 1)
        controls = (self.previous, self.next, button("Close", self.reject))
        bottom = row(self.summary, STRETCH, *controls, margins=(12, 10, 12, 10))
        self.setLayout(column(panel(titles, "underlined"), self.sides, panel(bottom, "side"), spacing=0))
        self.sides.setFocus()
        self._work = spawn(self._compare(bytes(left), bytes(right)))
        self.finished.connect(self.deleteLater)
        work = self._work
        self.destroyed.connect(lambda: work.done() or work.cancel())

    async def _compare(self, left: bytes, right: bytes) -> None:
        comparison = await asyncio.to_thread(compare, left, right)
        self.sides.show_comparison(comparison)
        self.summary.setText(("✓ " if comparison.identical else "") + comparison.summary)
        if comparison.differences:
            self.previous.setEnabled(True)
            self.next.setEnabled(True)
            self._step(1)

    def _step(self, way: int) -> None:
        comparison, at = self.sides.comparison, self.sides.current
        rows = comparison.differences
        number = (bisect_right(rows, at) if way > 0 else bisect_left(rows, at) - 1) % len(rows)
        self.sides.go_to(rows[number])
        self.summary.setText(f"{number + 1:,} of {comparison.summary}")


class _Sides(QAbstractScrollArea):
    """Paints only the rows on screen. One pair of scroll bars moves both sides."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Both sides")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.comparison = Comparison()
        self.current = -1
        self._advance = QFontMetricsF(theme.mono()).horizontalAdvance("0")

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.setAccessibleDescription(comparison.summary)
        self._fit()
        self.viewport().update()

    def go_to(self, number: int) -> None:
        self.current = number
        left, right = self._texts(number)
        start = _common(left or "", right or "")
        self.verticalScrollBar().setValue(number - ROWS_ABOVE)
        self.horizontalScrollBar().setValue(
            0 if start < self._columns() - 8 else start - self._columns() // 2
        )
        self.setAccessibleDescription(f"Left: {left or 'nothing'}\nRight: {right or 'nothing'}")
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(0 if event.key() == Qt.Key.Key_Home else bar.maximum())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        first, half, height = self.verticalScrollBar().value(), self.width() // 2, self.viewport().height()
        with QPainter(self.viewport()) as painter:
            painter.setFont(theme.mono())
            for number in range(first, min(first + height // ROW_HEIGHT + 1, len(self.comparison.left))):
                left, right = self._texts(number)
                area = QRect(0, (number - first) * ROW_HEIGHT, half, ROW_HEIGHT)
                self._paint_line(painter, area, left, right, "\N{MINUS SIGN}", "error")
                self._paint_line(painter, area.translated(half, 0), right, left, "+", "ok")
                if number == self.current:
                    painter.fillRect(0, area.top(), 3, ROW_HEIGHT, theme.color("accent"))
            painter.fillRect(half, 0, 1, height, theme.color("line"))

    def _paint_line(
        self, painter: QPainter, area: QRect, text: str | None, other: str | None, sign: str, tone: str
    ) -> None:
        if text is None:
            painter.fillRect(area, theme.color("side"))
            return
        skipped, body = self.horizontalScrollBar().value(), area.adjusted(GUTTER, 0, -4, 0)
        if text != other:
            painter.fillRect(area, _tint(tone, 28))
            painter.setPen(theme.color(tone))
            painter.drawText(area.adjusted(10, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, sign)
        if text != other and other is not None:
            start = _common(text, other)
            end = len(text) - _common(text[start:][::-1], other[start:][::-1])
            metrics = QFontMetricsF(theme.mono())
            x, to = (metrics.horizontalAdvance(text[skipped:at]) for at in (start, end))
            painter.fillRect(
                QRectF(body.left() + x, area.top(), to - x, ROW_HEIGHT) & QRectF(body), _tint(tone, 70)
            )
        painter.setPen(theme.color("text"))
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.drawText(body, flags, text[skipped : skipped + self._columns() + 2])

    def _texts(self, number: int) -> tuple[str | None, str | None]:
        left, right = self.comparison.left[number], self.comparison.right[number]
        return left and spelled_out(left), right and spelled_out(right)

    def _columns(self) -> int:
        return max(1, int((self.viewport().width() // 2 - GUTTER) / self._advance))

    def _fit(self) -> None:
        for bar, whole, page in (
            (self.verticalScrollBar(), len(self.comparison.left), self.viewport().height() // ROW_HEIGHT),
            (self.horizontalScrollBar(), self.comparison.widest + 2, self._columns()),
        ):
            bar.setRange(0, max(0, whole - page))
            bar.setPageStep(page)


def _common(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _tint(tone: str, alpha: int) -> QColor:
    color = QColor(theme.color(tone))
    color.setAlpha(alpha)
    return color
