"""Editors that are one text control: a line, several lines, or a box of JSON."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from manager.schema.fields import Field, TextField
from manager.schema.formats import purpose
from manager.schema.values import Malformed, Unparsed, encode, indented_pieces
from manager.ui import theme
from manager.ui.forms.editor import ABSENT, Editor, Offers
from manager.ui.forms.json_box import JsonBox
from manager.ui.forms.pickers import pickers
from manager.ui.forms.text_box import FRAGILE, LONGEST_LINE, TextBox

if TYPE_CHECKING:
    from manager.ui.forms.row import Row

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)

_NOT_FOR_A_LINE = re.compile(f"[\t\n{FRAGILE}]")


@cache
def entry_font(*, blank: bool) -> QFont:
    font = QFont(theme.mono())
    font.setItalic(blank)
    return font


def keep_font(widget: QWidget, font: QFont) -> None:
    """A style sheet notes a widget's first font, and puts that back at each new theme or tone."""
    widget.setProperty("_q_styleSheetWidgetFont", font)
    widget.setFont(font)


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str) else encode(value).decode()


def fits_a_line(text: str) -> bool:
    return len(text) <= LONGEST_LINE and not _NOT_FOR_A_LINE.search(text)


class Line(QLineEdit):
    broken = Signal()  # Shift+Enter

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMaxLength(2**31 - 1)  # by default a long paste is cut short

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and QApplication.activePopupWidget():
            event.ignore()  # it takes a completion
        elif event.key() in ENTER_KEYS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.broken.emit()
        else:
            super().keyPressEvent(event)


class LineEditor(Editor[Field]):
    widget: Line

    def __init__(self, field: Field, row: "Row") -> None:
        super().__init__(field, row)
        self.widget = Line(row)
        self.widget.textChanged.connect(self._typed)
        self.widget.returnPressed.connect(row.context.submitted)
        self._purpose = purpose(field, row.subject)
        if isinstance(field, TextField):
            self.roomier = "Multi-line"
            self.widget.broken.connect(self._break_line)
        if self._purpose == "password":
            self.widget.setEchoMode(QLineEdit.EchoMode.Password)

    @classmethod
    def draws(cls, field: Field, name: str) -> bool:
        return not isinstance(field, TextField) or field.text_at("format") not in ("textarea", "multi-line")

    @classmethod
    def shows(cls, field: Field, value: object) -> bool:
        is_mistyped = isinstance(value, str) and bool(value) and isinstance(field.read(value), Unparsed)
        return (is_mistyped or field.holds(value)) and fits_a_line(as_text(value))

    def is_blank(self) -> bool:
        return not self.widget.text()

    def value(self) -> Any:
        text = self.widget.text()
        return self.field.read(text) if text or self.field.empty else ABSENT

    def set_value(self, value: Any) -> None:
        self.widget.setText("" if value is ABSENT else as_text(value))

    def set_placeholder(self, text: str) -> None:
        self.widget.setPlaceholderText(text)
        keep_font(self.widget, entry_font(blank=bool(text)))

    def offers(self) -> Offers:
        if self._purpose != "password":
            return pickers(self._purpose, self.row, self.widget.text, self.row.enter)
        modes = QLineEdit.EchoMode
        if self.widget.echoMode() == modes.Password:
            return {"Show": lambda: self.widget.setEchoMode(modes.Normal)}
        return {"Hide": lambda: self.widget.setEchoMode(modes.Password)}

    def _typed(self, text: str) -> None:
        if self.roomier and not fits_a_line(text) and self._purpose != "password":
            self._widen(text.replace("\r\n", "\n"), len(text) - self.widget.cursorPosition())
            return
        self.row.edited()
        if self.roomier and self._purpose != "password":
            self.row.complete(self.widget)

    def _break_line(self) -> None:
        self.widget.insert("\n")

    def _widen(self, text: str, after_caret: int) -> None:
        row = self.row
        row.enter(text)
        if isinstance(box := row.editor.widget, TextBox):
            cursor = box.textCursor()
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter, n=max(after_caret, 0))
            box.setTextCursor(cursor)


class _BoxEditor(Editor[Field]):
    widget: TextBox
    least_lines = 2

    def _take(self, box: TextBox) -> None:
        self.widget = box
        box.edited.connect(self._typed)
        self._fit_height()

    def set_placeholder(self, text: str) -> None:
        self.widget.setPlaceholderText(text)
        keep_font(self.widget, entry_font(blank=bool(text)))

    def _typed(self) -> None:
        self._fit_height()
        self.row.edited()

    def _fit_height(self) -> None:
        wrapped = self.widget.document().characterCount() // 60
        lines = min(max(self.widget.blockCount(), wrapped + 1, self.least_lines), 14)
        self.widget.setFixedHeight(lines * self.widget.fontMetrics().lineSpacing() + 20)


class LinesEditor(_BoxEditor):
    least_lines = 4

    def __init__(self, field: Field, row: "Row") -> None:
        super().__init__(field, row)
        self._purpose = purpose(field, row.subject)
        self._take(TextBox(row))

    def is_blank(self) -> bool:
        return not self.widget.text()

    def value(self) -> Any:
        return self.widget.text()

    def set_value(self, value: Any) -> None:
        self.widget.set_text("" if value is ABSENT else str(value))
        self._fit_height()

    def offers(self) -> Offers:
        return pickers(self._purpose, self.row, self.widget.text, self.row.enter)


class JsonEditor(_BoxEditor):
    """Any JSON is taken, and validation says if its type is wrong."""

    def __init__(self, field: Field, row: "Row") -> None:
        super().__init__(field, row)
        self._value = ABSENT
        self._take(JsonBox(row))

    @classmethod
    def shows(cls, field: Field, value: object) -> bool:
        return True

    def is_blank(self) -> bool:
        return self._value is ABSENT

    def value(self) -> Any:
        return self.field.tree.field(True).parse(self.field.empty) if self._is_empty() else self._value

    def set_value(self, value: Any) -> None:
        if value is ABSENT or isinstance(value, Malformed):
            self.widget.set_text("" if value is ABSENT else str(value))
        else:
            self.widget.load(indented_pieces(value))
        self._value = value
        self._fit_height()

    def _is_empty(self) -> bool:
        return self.is_blank() and bool(self.field.empty)

    def _typed(self) -> None:
        text = self.widget.text()
        self._value = self.field.tree.field(True).read(text) if text.strip() else ABSENT
        super()._typed()
