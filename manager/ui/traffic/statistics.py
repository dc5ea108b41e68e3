"""Counts, errors, times and sizes for each tool."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from manager.base import text
from manager.traffic.reader import Reader
from manager.traffic.records import Query, ToolStatistics
from manager.ui.traffic.digest import Digest, Field

_Key = Callable[[ToolStatistics], Any]


def _number(title: str, key: _Key, show: Callable[[Any], str], tone: str = "text") -> tuple[Field, _Key]:
    def shown(tool: ToolStatistics) -> str:
        return "" if key(tool) is None else show(key(tool))

    field = Field(title, 90, shown, lambda tool: tone if key(tool) else "dim", is_number=True)
    return field, lambda tool: key(tool) or 0


def _mean_response(tool: ToolStatistics) -> int | None:
    return tool.response_bytes // tool.answered if tool.answered else None


_COLUMNS = (
    (Field("Server", 130, lambda tool: text.one_line(tool.server)), attrgetter("server")),
    (Field("Tool", 0, lambda tool: text.one_line(tool.tool)), attrgetter("tool")),
    _number("Calls", attrgetter("calls"), "{:,}".format),
    _number("Errors", attrgetter("errors"), "{:,}".format, "error"),
    _number("No answer", lambda tool: tool.calls - tool.answered, "{:,}".format, "warn"),
    _number("p50", attrgetter("p50"), text.duration),
    _number("p95", attrgetter("p95"), text.duration),
    _number("Mean sent", lambda tool: tool.request_bytes // tool.calls, text.size),
    _number("Mean result", _mean_response, text.size),
    _number("Largest", lambda tool: tool.largest_response or None, text.size),
)
_CALLS = 2


class Statistics(Digest):
    empty = "No tool calls here. Run a tool, or shorten the filter."

    def __init__(self) -> None:
        super().__init__("Statistics", [field for field, _ in _COLUMNS], attrgetter("server", "tool"))
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicator(_CALLS, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(lambda: self.show_items(self.items, self.accessibleDescription()))

    @staticmethod
    def read(query: Query, reader: Reader) -> Iterator[Sequence[ToolStatistics] | None]:
        return reader.statistics(query)

    def show_items(self, items: Sequence[ToolStatistics], notice: str) -> None:
        header = self.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        key = _COLUMNS[header.sortIndicatorSection()][1]
        self.mark_column(header.sortIndicatorSection(), "↓" if descending else "↑")
        super().show_items(sorted(items, key=key, reverse=descending), notice)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right choose the column to sort by."""
        if way := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            column = (self.horizontalHeader().sortIndicatorSection() + way) % len(_COLUMNS)
            order = Qt.SortOrder.AscendingOrder if column < _CALLS else Qt.SortOrder.DescendingOrder
            self.horizontalHeader().setSortIndicator(column, order)
        else:
            super().keyPressEvent(event)
