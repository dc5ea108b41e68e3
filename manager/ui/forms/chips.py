"""A list of plain values, as chips before a box that adds one."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QSizePolicy, QWidget

from manager.base.text import one_line
from manager.schema.containers import ListField
from manager.schema.fields import TextField
from manager.schema.formats import purpose
from manager.schema.values import Unparsed, preview
from manager.ui import theme
from manager.ui.forms.editor import ABSENT, Editor, Offers, discard
from manager.ui.forms.pickers import pickers
from manager.ui.forms.scalars import ENTER_KEYS, Line, LineEditor, as_text, entry_font, keep_font
from manager.ui.widgets import tooltip

if TYPE_CHECKING:
    from manager.ui.forms.row import Row

_MOST_CHIPS = 200
_HEIGHT, _GAP, _LEAST_ENTRY = 20, 4, 90


class Chip(QAbstractButton):
    """A click removes it."""

    def __init__(self, value: object, parent: QWidget) -> None:
        super().__init__(parent)
        self.value = value
        text = as_text(value)
        self._shown = text if text and text == one_line(text) else preview(value, 200)
        self.setFont(theme.mono())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"Remove {self._shown}")
        self.setToolTip(tooltip(f"Remove {text}"))

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._shown) + 32, _HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.rect().adjusted(8, 0, -8, 0)
        text = self.fontMetrics().elidedText(self._shown, Qt.TextElideMode.ElideMiddle, area.width() - 12)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("raised"))
            painter.drawRoundedRect(self.rect(), 10, 10)
            painter.setPen(theme.color("text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, "×")


class _Box(QWidget):
    """Looks like one text field; its chips wrap."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.chips: list[Chip] = []
        self.entry = Line(self)
        self.entry.setStyleSheet("QLineEdit { border: none; padding: 0 2px; background: transparent; }")
        self.entry.installEventFilter(self)
        self.setFocusProxy(self.entry)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.arrange()

    def arrange(self) -> None:
        left, right = _GAP + 1, self.width() - _GAP - 1
        x, y = left, _GAP
        for widget in (*self.chips, self.entry):
            width = min(_LEAST_ENTRY if widget is self.entry else widget.sizeHint().width(), right - left)
            if x > left and x + width > right:
                x, y = left, y + _HEIGHT + _GAP
            widget.setGeometry(QRect(x, y, right - x if widget is self.entry else width, _HEIGHT))
            x += width + _GAP
        self.setFixedHeight(y + _HEIGHT + _GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Automation types at the widget that has the field's name."""
        if not self.eventFilter(self.entry, event):
            self.entry.event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Backspace and not event.isAutoRepeat():
                if self.chips and not self.entry.text():
                    chip = self.chips[-1]
                    chip.click()
                    self.entry.setText(as_text(chip.value))
                    return True
            elif event.key() in ENTER_KEYS and not QApplication.activePopupWidget():
                self.entry.returnPressed.emit()
                return True
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                theme.color(self.property("tone") or ("accent" if self.entry.hasFocus() else "line"))
            )
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)


class ChipsEditor(Editor[ListField]):
    widget: _Box
    roomier = "As rows"

    def __init__(self, field: ListField, row: "Row") -> None:
        super().__init__(field, row)
        self.widget = _Box(row)
        self._entry = self.widget.entry
        self._entry.setAccessibleName(f"Add to {row.name}")
        self._entry.textChanged.connect(self._typed)
        self._entry.returnPressed.connect(self._enter)
        self._purpose = purpose(field.item, row.subject)

    @classmethod
    def draws(cls, field: ListField, name: str) -> bool:
        return field.item.plain and not (field.item.nullable or field.prefix)

    @classmethod
    def shows(cls, field: ListField, value: object) -> bool:
        return (
            isinstance(value, list)
            and len(value) <= _MOST_CHIPS
            and all(LineEditor.shows(field.item, item) for item in value)
        )

    def is_blank(self) -> bool:
        return not (self.widget.chips or self._entry.text())

    def value(self) -> Any:
        text = self._entry.text()
        return [chip.value for chip in self.widget.chips] + ([self.field.item.read(text)] if text else [])

    def set_value(self, value: Any) -> None:
        for chip in list(self.widget.chips):
            self._drop(chip)
        items = [] if value is ABSENT else list(value)
        self._entry.setText(items.pop() if items and isinstance(items[-1], Unparsed) else "")
        for item in items:
            self._add(item)
        self.widget.arrange()

    def set_placeholder(self, text: str) -> None:
        self._entry.setPlaceholderText(f"{text} · Enter adds an item" if text else "add…")
        keep_font(self._entry, entry_font(blank=bool(text)))

    def stops(self) -> Iterator[QWidget]:
        yield self._entry

    def offers(self) -> Offers:
        return pickers(
            self._purpose, self.row, self._entry.text, lambda text: self.row.enter([*self.value(), text])
        )

    def _typed(self) -> None:
        self.row.edited()
        if isinstance(self.field.item, TextField):
            self.row.complete(self._entry)

    def _enter(self) -> None:
        text = self._entry.text()
        if not text:
            self.row.context.submitted()
        elif not isinstance(item := self.field.item.read(text), Unparsed):
            self._add(item)
            self.widget.arrange()
            self._entry.clear()

    def _add(self, item: object) -> None:
        chip = Chip(item, self.widget)
        chip.clicked.connect(partial(self._remove, chip))
        chip.show()
        self.widget.chips.append(chip)

    def _remove(self, chip: Chip) -> None:
        self._drop(chip)
        self.widget.arrange()
        self.row.edited()

    def _drop(self, chip: Chip) -> None:
        self.widget.chips.remove(chip)
        discard(chip)
