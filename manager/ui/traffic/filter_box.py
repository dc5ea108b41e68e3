"""The box for the filter language: it completes, marks a fault at its place, and explains itself."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from manager.ui import theme, widgets

if TYPE_CHECKING:
    from manager.traffic.filter import FilterError
    from manager.ui.traffic.filter_popups import Note, Suggestions

_HELP_WIDTH = 24
_HINT = "Filter: words, tool:add, is:error, ms:>100"


class FilterBox(QLineEdit):
    filter_changed = Signal(str)  # valid text only

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("trafficFilter")
        self.setAccessibleName("Traffic filter")
        self.setPlaceholderText(_HINT)
        self.setFont(theme.mono())
        self.setTextMargins(0, 0, _HELP_WIDTH - 6, 0)
        self.valid_text = ""  # the last text that parsed
        self.error: FilterError | None = None
        self.suggestions: Suggestions | None = None
        self.note: Note | None = None
        self._values: Callable[[str], Iterable[str]] = lambda field: ()
        self.help_button = widgets.button("?", self.toggle_help, kind="link")
        self.help_button.setParent(self)
        self.help_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # F1 does the same
        self.help_button.setAccessibleName("Filter help")
        self.help_button.setToolTip("What a filter can say (F1)")
        self.textChanged.connect(self._check)
        self.textEdited.connect(lambda: self._suggest(is_asked=False))

    def set_values_provider(self, values: Callable[[str], Iterable[str]]) -> None:
        """It is given server, method, tool or client on a keystroke, and must answer at once."""
        self._values = values

    def add_term(self, field: str, value: str, negated: bool = False) -> None:
        """Narrows the filter that is in force. With no field, the value is searched for as text."""
        from manager.traffic.filter import with_term

        self._replace(0, len(self.text()), with_term(self.valid_text, field, value, negated))

    def toggle_help(self) -> None:
        self.setFocus()
        if self.note and self.note.is_help:
            self._show_error()
        else:
            self._note().show_help()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_listing = event.key(), self._is_listing
        if self.suggestions and is_listing and self.suggestions.takes(key):
            return
        if key == Qt.Key.Key_F1 or (key == Qt.Key.Key_Escape and self.note and self.note.is_help):
            self.toggle_help()
        elif not is_listing and key == Qt.Key.Key_Down:
            self._suggest(is_asked=True)
        elif self.error and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.setCursorPosition(self._units(self.error.position + self.error.length))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.error or self._is_listing:
            return
        left, right = (self._x(self.error.position + offset) for offset in (0, self.error.length))
        base = self.cursorRect().bottom()
        wave = [QPoint(x, base + (x - left) % 4) for x in range(left, max(right, left + 6) + 1, 2)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self.rect().adjusted(4, 0, -_HELP_WIDTH, 0))
            painter.setPen(theme.color("error"))
            painter.drawPolyline([point for point in wave if -4 < point.x() < self.width()])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.help_button.setGeometry(self.width() - _HELP_WIDTH, 0, _HELP_WIDTH, self.height())
        if self.note:
            self.note.place()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._show_error()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.note:
            self.note.hide()

    @property
    def _is_listing(self) -> bool:
        return bool(self.suggestions and self.suggestions.is_open)

    def _check(self, text: str) -> None:
        from manager.traffic.filter import FilterError, parse

        try:
            parse(text)
            self.error = None
        except FilterError as error:
            self.error = error.with_traceback(None)
        self.setAccessibleDescription(str(self.error or ""))
        if self.error or not (self.note and self.note.is_help):
            self._show_error()
        if not self.error and text.strip() != self.valid_text:
            self.valid_text = text.strip()
            self.filter_changed.emit(self.valid_text)

    def _show_error(self) -> None:
        """While a list offers the rest of a term, that the term is unfinished is no news."""
        self.update()
        if self.error and not self._is_listing:
            self._note().show_error(str(self.error))
        elif self.note:
            self.note.hide()

    def _note(self) -> "Note":
        if not self.note:
            from manager.ui.traffic.filter_popups import Note  # late: the first paint needs none

            self.note = Note(self)
        return self.note

    def _suggest(self, *, is_asked: bool) -> None:
        from manager.traffic.filter.completion import complete  # late, as above
        from manager.ui.traffic.filter_popups import Suggestions

        if not self.suggestions:
            self.suggestions = Suggestions(self)
            self.suggestions.chosen.connect(self._accept)
            self.suggestions.toggled.connect(self._show_error)
        completion = complete(self.text(), self._cursor(), self._values)
        if not is_asked and completion.start == completion.end:
            completion = completion._replace(suggestions=[])
        self.suggestions.offer(completion, self._x(completion.start))

    def _accept(self, start: int, end: int, text: str) -> None:
        is_whole = not text.endswith(":")
        self._replace(start, end, text + " " * (is_whole and end == len(self.text())))
        if not is_whole:
            self._suggest(is_asked=True)

    def _replace(self, start: int, end: int, text: str) -> None:
        """Unlike `setText`, this can be undone."""
        self.setSelection(self._units(start), self._units(end) - self._units(start))
        self.insert(text)
        if self.suggestions:
            self.suggestions.close()

    def _units(self, position: int) -> int:
        """Qt counts in UTF-16."""
        return len(self.text()[:position].encode("utf-16-le", "surrogatepass")) // 2

    def _cursor(self) -> int:
        before = self.text().encode("utf-16-le", "surrogatepass")[: 2 * self.cursorPosition()]
        return len(before.decode("utf-16-le", "surrogatepass"))

    def _x(self, position: int) -> int:
        """Measured from the cursor, because the text may be scrolled."""
        width, text = self.fontMetrics().horizontalAdvance, self.text()
        return self.cursorRect().center().x() + 1 + width(text[:position]) - width(text[: self._cursor()])
