"""Editors that are one standard control: a line, a dropdown or a box of JSON."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from manager.schema.fields import ChoiceField, Field
from manager.schema.values import Unparsed, encode
from manager.ui import theme
from manager.ui.forms.editor import ABSENT, Editor
from manager.ui.widgets import restyle

if TYPE_CHECKING:
    from manager.ui.forms.row import Row

_LONGEST_LINE = 20_000
_MOST_OPTIONS = 5_000
# Qt's text controls hide these or turn them into other characters.
_FRAGILE = "\x7f-\x9f\u2028\u2029\ufdd0\ufdd1\ufeff\ufffc\ufffe\uffff"
_NOT_FOR_A_LINE = re.compile(f"[\x00-\x1f\ud800-\udfff{_FRAGILE}]")


@cache
def entry_font(*, blank: bool) -> QFont:
    font = QFont(theme.mono())
    font.setItalic(blank)
    return font


def line_edit(parent: QWidget) -> QLineEdit:
    widget = QLineEdit(parent)
    widget.setMaxLength(2**31 - 1)  # by default a long paste is cut short
    return widget


def as_text(value: object) -> str:
    return str(value) if isinstance(value, str) else encode(value).decode()


class LineEditor(Editor[Field]):
    widget: QLineEdit

    def __init__(self, field: Field, row: "Row") -> None:
        super().__init__(field, row)
        self.widget = line_edit(row)
        self.widget.textChanged.connect(row.edited)
        self.widget.returnPressed.connect(row.context.submitted)

    @classmethod
    def shows(cls, field: Field, value: object) -> bool:
        if isinstance(value, Unparsed):
            is_own = isinstance(field.read(value), Unparsed)
        else:
            is_own = field.holds(value)
        return is_own and len(text := as_text(value)) <= _LONGEST_LINE and not _NOT_FOR_A_LINE.search(text)

    def is_blank(self) -> bool:
        return not self.widget.text()

    def value(self) -> Any:
        text = self.widget.text()
        return self.field.read(text) if text or self.field.empty else ABSENT

    def set_value(self, value: Any) -> None:
        self.widget.setText("" if value is ABSENT else as_text(value))

    def set_placeholder(self, text: str) -> None:
        self.widget.setPlaceholderText(text)
        self.widget.setFont(entry_font(blank=bool(text)))


class _Dropdown(QComboBox):
    entered = Signal()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change what is sent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class ChoiceEditor(Editor[ChoiceField]):
    """The first item stands for no choice."""

    widget: _Dropdown

    def __init__(self, field: ChoiceField, row: "Row") -> None:
        super().__init__(field, row)
        self.widget = _Dropdown(row)
        self.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.widget.setMinimumWidth(1)  # a long option must not widen the form
        self.widget.addItems(["not sent", *field.labels])
        self.widget.currentIndexChanged.connect(row.edited)
        self.widget.entered.connect(row.context.submitted)

    @classmethod
    def draws(cls, field: ChoiceField) -> bool:
        return len(field.options) <= _MOST_OPTIONS

    def is_blank(self) -> bool:
        return self.widget.currentIndex() <= 0

    def value(self) -> Any:
        return ABSENT if self.is_blank() else self.field.options[self.widget.currentIndex() - 1]

    def set_value(self, value: Any) -> None:
        index = self.field.index(value)
        self.widget.setCurrentIndex(0 if index is None else index + 1)

    def set_placeholder(self, text: str) -> None:
        if text:
            self.widget.setItemText(0, text)
        if self.widget.property("tone") is None and not self.widget.isVisible():
            self.widget.setProperty("tone", "dim" if text else "")  # not styled yet, so this is enough
        elif self.widget.property("tone") != "error":
            restyle(self.widget, tone="dim" if text else "")
        self.widget.setFont(entry_font(blank=bool(text)))


class JsonEditor(Editor[Field]):
    widget: QPlainTextEdit
    prefix = "json"

    def __init__(self, field: Field, row: "Row") -> None:
        super().__init__(field, row)
        self.widget = QPlainTextEdit(row)
        self.widget.setTabChangesFocus(True)
        self.widget.document().setDocumentMargin(2)
        self.widget.textChanged.connect(self._typed)
        self._value = ABSENT
        self._fit_height()

    @classmethod
    def shows(cls, field: Field, value: object) -> bool:
        return True

    def is_blank(self) -> bool:
        return self._value is ABSENT

    def value(self) -> Any:
        return self.field.parse(self.field.empty) if self.is_blank() and self.field.empty else self._value

    def set_value(self, value: Any) -> None:
        if value is ABSENT or isinstance(value, Unparsed):
            text = "" if value is ABSENT else str(value)
        else:
            written = encode(value, indent=2).decode()
            text = re.sub(f"[{_FRAGILE}]", lambda match: f"\\u{ord(match[0]):04x}", written)
        self.widget.setPlainText(text)

    def set_placeholder(self, text: str) -> None:
        self.widget.setPlaceholderText(text)
        self.widget.setFont(entry_font(blank=bool(text)))

    def _typed(self) -> None:
        # toPlainText() would turn no-break spaces into plain ones.
        text = self.widget.document().toRawText().replace("\u2029", "\n")
        # Inside the arguments any JSON is taken, and validation says if its type is wrong.
        reader = Field({}, None) if self.row.pointer else self.field
        self._value = reader.read(text) if text.strip() else ABSENT
        self._fit_height()
        self.row.edited()

    def _fit_height(self) -> None:
        lines = min(max(self.widget.blockCount(), 2 if self.row.pointer else 8), 14)
        self.widget.setFixedHeight(lines * 16 + 18)
