"""Latency by call. Neighbouring calls share a column, so a paint costs the same for any number of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from manager.ui import theme

MOST_COLUMNS = 512

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Column(NamedTuple):
    low: float
    high: float
    mean: float
    failed: bool


class LatencyPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Latency of each call")
        self.setMinimumSize(640, 240)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.clear()

    def clear(self) -> None:
        self.columns: list[Column] = []
        self._calls = 0
        self._each = 1  # calls in a column
        self._marks: dict[str, float] = {}
        self.update()

    def follow(self, latencies: Sequence[float], failed: Sequence[int], marks: dict[str, float]) -> None:
        """Both sequences have only grown since `clear`, so only their ends are read."""
        while len(latencies) > self._each * MOST_COLUMNS:
            whole = self.columns[: self._calls // self._each]
            self.columns = [*map(_merged, whole[::2], whole[1::2])]
            self._each *= 2
        del self.columns[self._calls // self._each :]
        self._calls, self._marks = len(latencies), marks
        for start in range(len(self.columns) * self._each, self._calls, self._each):
            part = latencies[start : start + self._each]
            any_failed = any(failed[start : start + self._each])
            self.columns.append(Column(min(part), max(part), sum(part) / len(part), any_failed))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font(11 if self.columns else 13))
            painter.setPen(theme.color("dim"))
            if not self.columns:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Each call's latency shows here.")
                return
            area = QRectF(self.rect()).adjusted(62, 16, -34, -24)
            # Logarithmic, or one slow call would flatten all the others.
            bottom = math.floor(math.log10(max(min(column.low for column in self.columns), 1e-6)))
            top = max(math.ceil(math.log10(max(column.high for column in self.columns))), bottom + 1)

            def height_of(seconds: float) -> float:
                share = (math.log10(max(seconds, 1e-6)) - bottom) / (top - bottom)
                return area.bottom() - share * area.height()

            self._draw_axes(
                painter, area, {10.0**power: height_of(10.0**power) for power in range(bottom, top + 1)}
            )
            self._draw_columns(painter, area, [(*map(height_of, column[:3]),) for column in self.columns])
            self._draw_marks(painter, area, {name: height_of(value) for name, value in self._marks.items()})

    def _draw_axes(self, painter: QPainter, area: QRectF, heights: dict[float, float]) -> None:
        for seconds, y in heights.items():
            painter.setPen(theme.color("line"))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            painter.setPen(theme.color("dim"))
            text = f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1000:g} ms"
            painter.drawText(QRectF(0, y - 8, area.left() - 8, 16), _RIGHT, text)
        below = QRectF(area.left(), area.bottom() + 6, area.width(), 16)
        painter.drawText(below, _LEFT, "call 1")
        painter.drawText(below, _RIGHT, f"call {self._calls:,}")
        legend = [f"mean and range of each {self._each:,}"] if self._each > 1 else []
        legend += ["× error"] if any(column.failed for column in self.columns) else []
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, "   ·   ".join(legend))

    def _draw_columns(self, painter: QPainter, area: QRectF, heights: list[tuple[float, ...]]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        step = area.width() / len(heights)
        faint = theme.color("accent").toRgb()
        faint.setAlpha(70)
        dots, crosses = [], []
        for index, (low, high, mean) in enumerate(heights):
            x = area.left() + step * (index + 0.5)
            painter.fillRect(QRectF(x - step / 2, high, step, low - high), faint)
            dots.append(QPointF(x, mean))
            if self.columns[index].failed:
                y = area.top() - 9
                crosses += [QLineF(x - 3, y - 3, x + 3, y + 3), QLineF(x - 3, y + 3, x + 3, y - 3)]
        size = min(max(step, 2.5), 5)
        painter.setPen(QPen(theme.color("accent"), size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        painter.drawPoints(dots)
        painter.setPen(theme.color("error"))
        painter.drawLines(crosses)

    def _draw_marks(self, painter: QPainter, area: QRectF, heights: dict[str, float]) -> None:
        painter.setPen(QPen(theme.color("dim"), 1, Qt.PenStyle.DashLine))
        written = math.inf
        for name, y in heights.items():
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            written = min(y, written - 12)
            painter.drawText(QRectF(area.right() + 6, written - 8, 30, 16), _LEFT, name)


def _merged(first: Column, second: Column) -> Column:
    low, high = min(first.low, second.low), max(first.high, second.high)
    return Column(low, high, (first.mean + second.mean) / 2, first.failed or second.failed)
