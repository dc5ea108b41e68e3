"""Editors that hold rows of their own: objects, and lists of anything."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from manager.base.text import count
from manager.schema.fields import ListField, ObjectField
from manager.schema.values import Unparsed, pointer, walk
from manager.ui import theme, widgets
from manager.ui.forms.editor import ABSENT, Editor, F, discard
from manager.ui.forms.row import Row
from manager.ui.forms.scalars import entry_font

_MOST_ROWS = 500  # in one object or list
_DEEPEST = 12
_DEEPEST_UNASKED = 2
_UNFILLED = Unparsed.because("", "Fill in this item or remove it")


class _Indented(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(2, 0, 2, self.height(), theme.color("line"))


class _Group(Editor[F]):
    """A note on what is sent, then the rows, then perhaps a link that adds more."""

    def __init__(self, field: F, row: Row) -> None:
        super().__init__(field, row)
        self.widget = _Indented(row) if row.pointer else QWidget(row)
        self._note = widgets.ElidedLabel(tone="dim", font=entry_font(blank=True))
        margins = (14, 2, 0, 2) if row.pointer else widgets.NO_MARGINS
        self._layout = widgets.column(self._note, margins=margins, spacing=10)
        self.widget.setLayout(self._layout)
        self._rows: list[Row] = []
        self._link: QPushButton | None = None

    @classmethod
    def shows(cls, field: F, value: object) -> bool:
        parts = list(islice(walk(value), _MOST_ROWS + 2))
        return field.holds(value) and len(parts) <= _MOST_ROWS + 1 and len(parts[-1][0]) <= _DEEPEST

    def set_placeholder(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text and self.row.pointer))

    def rows(self) -> list[Row]:
        return self._rows

    def stops(self) -> Iterator[QWidget]:
        for row in self._rows:
            yield from row.editor.stops()
        if self._link:
            yield self._link

    def _offer(self, text: str, action: Callable[[], None]) -> None:
        self._link = widgets.button(text, action, kind="link")
        self._link.setAccessibleName(f"{self.row.name}: {text}")
        self._layout.addLayout(widgets.row(self._link, widgets.STRETCH))

    def _append(self, row: Row) -> Row:
        self._rows.append(row)
        self._layout.insertWidget(len(self._rows), row)
        if self.widget.isVisible():
            row.show()
        self.row.context.reshaped()
        return row

    def _truncate(self, length: int) -> None:
        while len(self._rows) > length:
            row = self._rows.pop()
            self._layout.removeWidget(row)
            discard(row)


class ObjectEditor(_Group[ObjectField]):
    def __init__(self, field: ObjectField, row: Row) -> None:
        super().__init__(field, row)
        depth, size = row.pointer.count("/"), len(field.names)
        if not depth:
            self._open()
        elif depth <= _DEEPEST_UNASKED and size <= row.context.spare_rows:
            row.context.spare_rows -= size
            self._open()
        else:
            self._offer(f"Show {count(size, 'field')}", self._unfold)

    @classmethod
    def draws(cls, field: ObjectField) -> bool:
        return len(field.names) <= _MOST_ROWS

    def is_blank(self) -> bool:
        return not any(row.is_set() for row in self._rows)

    def value(self) -> Any:
        return {row.name: value for row in self._rows if (value := row.value()) is not ABSENT}

    def set_value(self, value: Any) -> None:
        members = {} if value is ABSENT else value
        if members:
            self._open()
        self._truncate(len(self.field.names))
        declared = set(self.field.names)
        for name in members:
            if name not in declared:
                self._add(name)
        for row in self._rows:
            row.set_value(
                members.get(row.name, ABSENT),
                left_out=value is not ABSENT and bool(self.row.pointer or members),
            )

    def _add(self, name: str) -> None:
        field, required = self.field.member(name), name in self.field.required
        self._append(
            Row(
                self.widget,
                field,
                name,
                self.row.pointer + pointer(name),
                self.row.context,
                self.row,
                required=required,
            )
        )

    def _open(self) -> None:
        if not self._rows:
            for name in self.field.names:
                self._add(name)
        if self._link:
            discard(self._link)
            self._layout.takeAt(self._layout.count() - 1)
            self._link = None

    def _unfold(self) -> None:
        self._open()
        next(self.stops()).setFocus()
        self.row.context.changed()


class ListEditor(_Group[ListField]):
    def __init__(self, field: ListField, row: Row) -> None:
        super().__init__(field, row)
        self._offer("+ Add item", self._add_blank)

    def is_blank(self) -> bool:
        return not self._rows

    def value(self) -> Any:
        return [_UNFILLED if (value := row.value()) is ABSENT else value for row in self._rows]

    def set_value(self, value: Any) -> None:
        items = [] if value is ABSENT else value
        self._truncate(len(items))
        for index, item in enumerate(items):
            row = self._rows[index] if index < len(self._rows) else self._add()
            row.set_value(ABSENT if item is _UNFILLED else item)

    def _add(self) -> Row:
        index, context = len(self._rows), self.row.context
        place = self.row.pointer + pointer(index)
        row = Row(
            self.widget,
            self.field.item,
            f"item {index + 1}",
            place,
            context,
            self.row,
            remove=lambda: self._remove(index),
        )
        return self._append(row)

    def _add_blank(self) -> None:
        self.row.context.spare_rows = _MOST_ROWS // 10
        row = self._add()
        if isinstance(row.editor, ObjectEditor):
            row.editor._open()
        next(row.editor.stops()).setFocus()
        self.row.edited()

    def _remove(self, index: int) -> None:
        """Later values move up a row, so that every row keeps its pointer."""
        items = self.value()
        del items[index]
        if self._link:
            self._link.setFocus()
        with self.row.quietly():
            self.set_value(items)
        self.row.edited()
