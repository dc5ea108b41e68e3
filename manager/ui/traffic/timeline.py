"""The latest calls as bars on a time axis, which fits the calls on screen."""

import time
from collections.abc import Iterator, Sequence
from operator import attrgetter

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from manager.base import text
from manager.traffic.reader import Reader
from manager.traffic.records import CallSpan, Query
from manager.ui import theme
from manager.ui.traffic.cells import clock, outcome, outcome_tone
from manager.ui.traffic.digest import Digest, Field
from manager.ui.traffic.table import ROW_HEIGHT, TICK_MS, paint_bar
from manager.ui.traffic.time_scale import BREAK_WIDTH, TimeScale

MOST_CALLS = 2000
SHORTEST_BAR = 4
MARGIN = 12


def _name(call: CallSpan) -> str:
    return ("✕ " if call.is_error else "") + text.one_line(call.tool or call.method)


def _is_waiting(call: CallSpan) -> bool:
    return call.is_pending and call.is_live


_FIELDS = (
    Field("Time", 108, lambda call: clock(call.start), lambda call: "dim"),
    Field("Server", 122, lambda call: text.one_line(call.server)),
    Field("Call", 200, _name, lambda call: "error" if call.is_error else "text"),
    Field("Duration", 92, lambda call: outcome(call, time.time() - call.start), outcome_tone, is_number=True),
    Field(f"The latest {MOST_CALLS:,} calls; a dotted line stands for a pause", 0, lambda call: ""),
)


class Timeline(Digest):
    empty = "No calls here. Run a tool, or shorten the filter."
    ticked = Signal()  # while a call on screen waits

    def __init__(self) -> None:
        super().__init__("Timeline", _FIELDS, attrgetter("id"))
        self._tick = QTimer(self, singleShot=True, interval=TICK_MS)
        self._tick.timeout.connect(self.ticked)

    @staticmethod
    def read(query: Query, reader: Reader) -> Iterator[Sequence[CallSpan] | None]:
        yield reader.calls(query, MOST_CALLS)

    def show_items(self, items: Sequence[CallSpan], notice: str) -> None:
        bar = self.verticalScrollBar()
        was_at_end = bar.value() == bar.maximum()
        super().show_items(items, notice)
        if was_at_end:
            bar.setValue(bar.maximum())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()  # the axis has changed

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        first, height, now = max(0, self.rowAt(0)), self.viewport().height(), time.time()
        calls = self.items[first : first + height // ROW_HEIGHT + 1]
        spans = [
            (call.start, now if _is_waiting(call) else call.start + (call.seconds or 0)) for call in calls
        ]
        scale = TimeScale(spans, self.columnWidth(len(_FIELDS) - 1) - 2 * MARGIN - SHORTEST_BAR)
        with QPainter(self.viewport()) as painter:
            painter.translate(self.columnViewportPosition(len(_FIELDS) - 1) + MARGIN, 0)
            painter.setPen(QPen(theme.color("dim"), 1, Qt.PenStyle.DotLine))
            for burst in scale.bursts[1:]:
                x = round(burst.left - BREAK_WIDTH / 3)
                painter.drawLine(x, 0, x, min(height, len(calls) * ROW_HEIGHT))
            for row, (call, (start, end)) in enumerate(zip(calls, spans, strict=True), first):
                left, middle = scale.x(start), self.rowViewportPosition(row) + ROW_HEIGHT / 2
                tone = "error" if call.is_error else outcome_tone(call).replace("text", "accent")
                paint_bar(painter, left, middle, max(SHORTEST_BAR, scale.x(end) - left), tone)
        if any(map(_is_waiting, calls)) and not self._tick.isActive():
            self._tick.start()
