"""Read-only text of any size, wrapped, with selection."""

from collections.abc import Iterable, Iterator
from itertools import islice

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtGui import QTextLayout as Layout
from PySide6.QtWidgets import QWidget

from manager.ui import theme
from manager.ui.viewers import search
from manager.ui.viewers.clipboard import copy_slices
from manager.ui.viewers.text_document import Piece, TextDocument
from manager.ui.viewers.viewer import LEFT, LINE, TOP, Viewer

Key = Qt.Key
Modifier = Qt.KeyboardModifier

COPY_STEP = 1_000_000  # bytes


def _encoded(text: str | bytes) -> bytes:
    return text.encode(errors="backslashreplace") if isinstance(text, str) else bytes(text)


class TextView(Viewer):
    """Positions are byte offsets into the text."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = TextDocument()
        self._anchor = self._caret = 0
        self._following = False
        self._pointer = QPoint()
        self._drag = QTimer(self, interval=30)  # keeps scrolling while the pointer rests outside
        self._drag.timeout.connect(self._drag_on)
        self._bar.valueChanged.connect(self._note_scroll)
        self.setAccessibleName("Text")
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self._offer("Copy", QKeySequence.StandardKey.Copy, self.copy)
        self._offer("Select all", QKeySequence.StandardKey.SelectAll, self.select_all)

    def set_text(self, text: str | bytes) -> None:
        self._work.stop()
        self._document = TextDocument(_encoded(text))
        self._anchor = self._caret = 0
        self._bar.setValue(0)
        self._following = False
        self._refresh()

    def set_slices(self, slices: Iterable[bytes]) -> None:
        """Shows the start at once and takes in the rest between frames."""
        self.clear()
        self._work.run(map(self._document.extend, slices))

    def append(self, text: str | bytes) -> None:
        self._following = self._bar.value() == self._bar.maximum()
        self._document.extend(_encoded(text))
        self._refresh()

    def clear(self) -> None:
        self.set_text(b"")

    def text(self) -> str:
        return self._document.data.decode(errors="replace")

    def selected_text(self) -> str:
        start, end = sorted((self._anchor, self._caret))
        return self._document.data[start:end].decode(errors="replace")

    def select_all(self) -> None:
        self._anchor, self._caret = 0, len(self._document.data)
        self.viewport().update()

    def copy(self) -> None:
        """The selection, or everything if there is none."""
        data = self._document.data
        start, end = sorted((self._anchor, self._caret)) if self._anchor != self._caret else (0, len(data))
        copy_slices(bytes(data[at : min(at + COPY_STEP, end)]) for at in range(start, end, COPY_STEP))

    def find_text(self, query: str, *, backwards: bool, afresh: bool) -> search.Search:
        """Selects the next match."""
        while self.busy:
            yield
        document = self._document
        low, high = (len(document.data), 0) if afresh else sorted((self._anchor, self._caret))
        span = yield from search.find(document.data, query, low if backwards else high, backwards=backwards)
        if not span or document is not self._document:
            return False
        self._anchor = span[0]
        self._move(span[1], select=True)
        return True

    def drop_match(self) -> None:
        self._anchor = self._caret
        self.viewport().update()

    @property
    def _wrapped(self) -> TextDocument:
        self._document.wrap_to(self._text_width)
        return self._document

    def _count_lines(self, most: int) -> int:
        return sum(1 for _ in islice(self._wrapped.lines(0), most))

    def _step(self, position: int, lines: int) -> int:
        return self._wrapped.step(position, lines)

    def _set_range(self) -> None:
        end, following = len(self._document.data), self._following
        last_top = self._step(end, 1 - self._page_lines)
        self._bar.setPageStep(max(end - last_top, 1))
        self._bar.setMaximum(last_top)
        if following:
            self._bar.setValue(last_top)
        self._following = following

    def _forget_layouts(self) -> None:
        """They hold no colours."""

    def _note_scroll(self, position: int) -> None:
        self._following = self._following and position == self._bar.maximum()

    def _visible(self) -> Iterator[tuple[Piece, int]]:
        return islice(self._wrapped.lines(self._bar.value()), self._page_lines + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = sorted((self._anchor, self._caret))
        with QPainter(self.viewport()) as painter:
            painter.setPen(theme.color("text"))
            for row, (piece, number) in enumerate(self._visible()):
                line, y = piece.layout.lineAt(number), TOP + row * LINE
                origin = QPointF(LEFT, y - number * LINE)
                if low < high and low < piece.following and high > piece.start:
                    first = max(piece.position(low), line.textStart())
                    last = min(piece.position(high), line.textStart() + line.textLength())
                    if first < last or not line.textLength():
                        left, right = _x(piece, number, first), _x(piece, number, last)
                        area = QRectF(LEFT + left, y, right - left or 4, LINE)
                        painter.fillRect(area, theme.color("selected"))
                line.draw(painter, origin)
                here = piece.start <= self._caret <= piece.end and piece.line_number(self._caret) == number
                if here and self.hasFocus():
                    piece.layout.drawCursor(painter, origin, piece.position(self._caret))

    def _offset_in_line(self, line_start: int, x: float) -> int:
        piece = self._wrapped.piece(line_start)
        return piece.offset(piece.layout.lineAt(piece.line_number(line_start)).xToCursor(x))

    def _offset_at(self, point: QPoint) -> int:
        line_start = self._step(self._bar.value(), (point.y() - TOP) // LINE)
        return self._offset_in_line(line_start, point.x() - LEFT)

    def _move(self, offset: int, *, select: bool) -> None:
        self._caret = offset
        if not select:
            self._anchor = offset
        lowest, highest = self._step(offset, 1 - self._page_lines), self._step(offset, 0)
        self._bar.setValue(max(lowest, min(self._bar.value(), highest)))
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            select = Modifier.ShiftModifier in event.modifiers()
            self._move(self._offset_at(event.position().toPoint()), select=select)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if Qt.MouseButton.LeftButton in event.buttons():
            self._pointer = event.position().toPoint()
            self._drag_on()
            self._drag.start()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag.stop()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        piece = self._wrapped.piece(self._caret)
        end = piece.layout.nextCursorPosition(piece.position(self._caret), Layout.CursorMode.SkipWords)
        start = piece.layout.previousCursorPosition(end, Layout.CursorMode.SkipWords)
        self._anchor = piece.offset(start)
        word = self._document.data[self._anchor : piece.offset(end)].rstrip()
        self._move(self._anchor + len(word), select=True)

    def _drag_on(self) -> None:
        self._move(self._offset_at(self._pointer), select=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        far = bool(event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier))
        target = self._target(event.key(), far=far)
        if target is None:
            event.ignore()
        else:
            self._move(target, select=Modifier.ShiftModifier in event.modifiers())

    def _target(self, key: int, *, far: bool) -> int | None:
        caret, end, page = self._caret, len(self._document.data), self._page_lines
        piece = self._wrapped.piece(caret)
        position = piece.position(caret)
        mode = Layout.CursorMode.SkipWords if far else Layout.CursorMode.SkipCharacters
        match key:
            case Key.Key_Left if caret > piece.end:
                return piece.end
            case Key.Key_Left if position == 0:
                return min(self._wrapped.piece(piece.start - 1).end, max(piece.start - 1, 0))
            case Key.Key_Left:
                return piece.offset(piece.layout.previousCursorPosition(position, mode))
            case Key.Key_Right:
                while caret < piece.end and piece.offset(position) <= caret:  # a spelled control is one step
                    position = piece.layout.nextCursorPosition(position, mode)
                return piece.offset(position) if caret < piece.end else piece.following
            case Key.Key_Home:
                return 0 if far else self._step(caret, 0)
            case Key.Key_End:
                return end if far else self._offset_in_line(self._step(caret, 0), self.width())
        moves: dict[int, int] = {
            Key.Key_Up: -1,
            Key.Key_Down: 1,
            Key.Key_PageUp: -page,
            Key.Key_PageDown: page,
        }
        if key not in moves:
            return None
        return self._offset_in_line(
            self._step(caret, moves[key]), _x(piece, piece.line_number(caret), position)
        )


def _x(piece: Piece, line_number: int, position: int) -> float:
    x: float = piece.layout.lineAt(line_number).cursorToX(position)[0]  # type: ignore[index]
    return x
