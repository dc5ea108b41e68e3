"""Read-only JSON of any size, as a tree that folds."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextLayout,
)
from PySide6.QtWidgets import QDialog, QWidget

from manager.base import rawjson
from manager.base.text import one_line
from manager.ui import theme, widgets
from manager.ui.viewers import json_rows, search
from manager.ui.viewers.clipboard import as_text, copy_slices
from manager.ui.viewers.json_tree import STEP_BYTES, Node
from manager.ui.viewers.text_view import TextView
from manager.ui.viewers.viewer import LEFT, LINE, TOP, Viewer, character_width

Key = Qt.Key

GUTTER = 14  # pixels for a fold mark
KEPT_LAYOUTS = 600
COUNTED_AT_ONCE = STEP_BYTES // 20  # a longer folded value is counted between frames


class Row(NamedTuple):
    node: Node
    closing: bool
    left: float
    layout: QTextLayout


class JsonView(Viewer):
    """Positions are row numbers. What cannot be a tree shows as text, under the reason."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._root: Node | None = None
        self._current = 0
        self._match: int | None = None  # the offset of the one on the current row
        self._indent = 2 * character_width()
        self._layouts: dict[tuple[tuple[json_rows.Run, ...], float], QTextLayout] = {}
        self._counting: set[Node] = set()
        self._fallback: _Fallback | None = None
        self.setAccessibleName("JSON")
        self._offer("Copy value", QKeySequence.StandardKey.Copy, self.copy_value)
        self._offer("Copy path", "Ctrl+Shift+C", self.copy_path)
        self._offer("Show as text", "Shift+Return", self.show_in_full)

    def set_json(self, data: bytes | msgspec.Raw) -> None:
        self.clear()
        self._work.run(self._guarded(self._read(data), data))

    def clear(self) -> None:
        self._work.stop()
        if self._root:
            self._root.release()
        self._root, self._current, self._match = None, 0, None
        self._counting.clear()
        if self._fallback:
            self._fallback.hide()
            self._fallback.view.clear()
            self.setFocusProxy(None)  # type: ignore[arg-type]
        self._refresh()

    @property
    def row_count(self) -> int:
        return self._root.rows if self._root else 0

    def row_text(self, number: int) -> str:
        return self._row(number).layout.text()

    def copy_value(self) -> None:
        if node := self._current_node():
            copy_slices(_as_text(node))

    def copy_path(self) -> None:
        if node := self._current_node():
            QGuiApplication.clipboard().setText(node.path())

    def find_text(self, query: str, *, backwards: bool, afresh: bool) -> search.Search:
        """Unfolds to the next row with a match in its key or value."""
        while self.busy:
            yield
        if self._fallback and not self._fallback.isHidden():
            return (yield from self._fallback.view.find_text(query, backwards=backwards, afresh=afresh))
        if not (root := self._root):
            return False
        data = memoryview(root.value)
        at = len(data) if backwards else 0
        if self._match is not None and not afresh:
            node = yield from root.open_to(self._match)
            start, end = (self._match, self._match + 1) if node.foldable else node.span()
            at = start if backwards else max(end, self._match + 1)
        span = yield from search.find(data, query, at, backwards=backwards, in_json=True)
        if not span:
            return False
        node = yield from root.open_to(span[0])
        if root is not self._root:
            return False
        self._match = span[0]
        self._refresh()
        self._go(node.row())
        return True

    def drop_match(self) -> None:
        self._match = None
        self.viewport().update()

    def show_in_full(self) -> None:
        if node := self._current_node():
            dialog, view = QDialog(self), TextView()
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle(one_line(node.path()))
            buttons = widgets.button("Copy", view.copy), widgets.button("Close", dialog.close)
            foot = widgets.row(widgets.STRETCH, *buttons, margins=(12, 0, 12, 0))
            dialog.setLayout(widgets.column(view, foot, margins=(0, 8, 0, 12)))
            dialog.resize(760, 520)
            dialog.show()
            view.set_slices(_as_text(node))

    def _read(self, data: bytes | msgspec.Raw) -> Iterator[None]:
        self._root = Node(rawjson.checked(data))
        yield
        yield from self._root.unfold()

    def _guarded(self, job: Iterator[None], data: bytes | msgspec.Raw) -> Iterator[None]:
        try:
            yield from job
        except rawjson.NotJsonError as error:
            self.clear()
            if not self._fallback:
                self._fallback = _Fallback()
                self._fallback.view.content_changed.connect(self.content_changed)
                self.setLayout(widgets.column(self._fallback))
            self._fallback.show()
            self._fallback.reason.setText(f"{error}. Shown as text.")
            self._fallback.view.set_text(bytes(data))
            self.setFocusProxy(self._fallback.view)

    def _index(self, node: Node) -> None:
        if self._root and not node.indexed and not node.too_deep and node not in self._counting:
            self._counting.add(node)
            self._work.queue(self._guarded(node.index_all(), self._root.value))

    def _current_node(self) -> Node | None:
        return self._root.at(self._current)[0] if self._root else None

    def _row(self, number: int) -> Row:
        assert self._root
        node, closing = self._root.at(number)
        if not node.indexed and len(node.value) <= COUNTED_AT_ONCE:
            node.index_more()
        indent = GUTTER + min(node.depth * self._indent, self._text_width * 0.6)
        key = tuple(json_rows.runs(node, closing)), self._text_width - indent
        if key not in self._layouts:
            if len(self._layouts) > KEPT_LAYOUTS:
                self._layouts.clear()
            self._layouts[key] = json_rows.lay_out(*key)
        return Row(node, closing, LEFT + indent, self._layouts[key])

    def _visible(self) -> Iterator[tuple[int, Row, QRectF]]:
        y = TOP
        for number in range(self._bar.value(), self.row_count):
            if y >= self.height():
                return
            row = self._row(number)
            height = row.layout.lineCount() * LINE
            yield number, row, QRectF(0, y, self.width(), height)
            y += height

    def _count_lines(self, most: int) -> int:
        if self._fallback and not self._fallback.isHidden():
            return 2 + self._fallback.view.fitting_height(most * LINE) // LINE
        if self.row_count >= most:
            return most
        return sum(self._row(number).layout.lineCount() for number in range(self.row_count))

    def _step(self, position: int, lines: int) -> int:
        room, direction = abs(lines), 1 if lines > 0 else -1
        while room > 0 and 0 <= position + direction < self.row_count:
            room -= self._row(position).layout.lineCount()
            position += direction
        return position

    def _top_showing(self, last: int) -> int:
        """The first row of a screen that ends with `last`."""
        room = self._page_lines
        for number in range(last, -1, -1):
            room -= self._row(number).layout.lineCount()
            if room < 0:
                return min(number + 1, last)
        return 0

    def _set_range(self) -> None:
        far = self.busy and self.row_count > 10 * self._page_lines  # the end moves on: do not lay it out
        self._bar.setPageStep(self._page_lines)
        self._bar.setMaximum(
            self.row_count - self._page_lines if far else self._top_showing(self.row_count - 1)
        )

    def _forget_layouts(self) -> None:
        self._layouts = {}

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, row, area in self._visible():
                self._index(row.node)
                if number == self._current and (self.hasFocus() or self._match is not None):
                    painter.fillRect(area, theme.color("selected"))
                row.layout.draw(painter, QPointF(row.left, area.top()))
                if row.node.foldable and not row.closing and not row.node.too_deep:
                    _paint_fold_mark(painter, QPointF(row.left - 10, area.top() + LINE / 2), row.node.open)

    def _go(self, number: int) -> None:
        self._current = max(min(number, self.row_count - 1), 0)
        self._bar.setValue(max(self._top_showing(self._current), min(self._bar.value(), self._current)))
        self.setAccessibleDescription(self.row_text(self._current))
        self.viewport().update()

    def _activate(self, node: Node) -> None:
        if node.foldable and not node.too_deep:
            node.set_open(not node.open)
            self._index(node)
            self._refresh()
            self._go(node.row())
        elif node.kind == "string" or json_rows.is_cut(node):
            self.show_in_full()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        for number, row, area in self._visible():
            if area.contains(point):
                self._go(number)
                last = row.layout.lineAt(row.layout.lineCount() - 1).naturalTextRect()
                link = last.translated(row.left, area.top())
                link.setLeft(link.right() - 8 * self._indent)
                on_link = json_rows.is_cut(row.node) and link.contains(point)
                on_fold = row.node.foldable and (point.x() < row.left or not row.node.open)
                if event.button() == Qt.MouseButton.LeftButton and (on_link or on_fold):
                    self._activate(row.node)
                return

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        node = self._current_node()
        if node and not node.foldable and not json_rows.is_cut(node):
            self._activate(node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        node = self._current_node()
        if not node or (event.key() == Key.Key_Return and event.modifiers()):
            event.ignore()
            return
        match event.key():
            case Key.Key_Return | Key.Key_Enter | Key.Key_Space:
                self._activate(node)
            case Key.Key_Left if node.open:
                self._activate(node)
            case Key.Key_Right if node.foldable and not node.open:
                self._activate(node)
            case Key.Key_Left:
                self._go((node.parent or node).row())
            case Key.Key_Down | Key.Key_Right:
                self._go(self._current + 1)
            case Key.Key_Up:
                self._go(self._current - 1)
            case Key.Key_PageDown:
                self._go(self._step(self._current, self._page_lines))
            case Key.Key_PageUp:
                self._go(self._step(self._current, -self._page_lines))
            case Key.Key_Home:
                self._go(0)
            case Key.Key_End:
                self._go(self.row_count - 1)
            case _:
                event.ignore()


class _Fallback(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reason = widgets.ElidedLabel(tone="warn", font=theme.font(12))
        self.reason.setContentsMargins(LEFT, TOP, LEFT, 0)
        self.view = TextView()
        self.setLayout(widgets.column(self.reason, self.view, spacing=2))


def _as_text(node: Node) -> Iterator[bytes]:
    return rawjson.slices(node.value) if node.too_deep else as_text(node.value)


def _paint_fold_mark(painter: QPainter, centre: QPointF, is_open: bool) -> None:
    corners = ((-3, -2), (3, -2), (0, 2.5)) if is_open else ((-2, -3), (-2, 3), (2.5, 0))
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color("dim"))
    painter.drawPolygon([centre + QPointF(x, y) for x, y in corners])
    painter.restore()
