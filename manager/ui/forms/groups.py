"""Editors that hold rows of their own: objects and maps, lists and tuples.

Rows are made a page at a time. The part of a value that has no rows yet is held, and sent.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from manager.base.text import count
from manager.schema.containers import ListField, ObjectField
from manager.schema.fields import Field
from manager.schema.values import Malformed, pointer, preview
from manager.ui import theme, widgets
from manager.ui.forms.editor import ABSENT, SPARE_ROWS, Editor, F, Offers, discard
from manager.ui.forms.row import Row
from manager.ui.forms.scalars import Line, entry_font

_MOST_AT_TOP = 500
_PAGE = 40
_DEEPEST = 12  # for a given value
_DEEPEST_UNASKED = 2
_UNFILLED = Malformed.because("", "Fill this in or remove it")


class _Indented(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(2, 0, 2, self.height(), theme.color("line"))


class _Group(Editor[F]):
    """A note on what is sent, then the rows, then links that show or add more."""

    part = "field"

    def __init__(self, field: F, row: Row) -> None:
        super().__init__(field, row)
        self.widget = _Indented(row) if row.pointer else QWidget(row)
        if not row.pointer:
            self.widget.ensurePolished()  # while it is empty, or Qt would style every hidden row with it
        self._layout = QVBoxLayout(self.widget)
        self._layout.setContentsMargins(*((14, 2, 0, 2) if row.pointer else widgets.NO_MARGINS))
        self._layout.setSpacing(10)
        self._note = widgets.ElidedLabel(tone="dim", font=entry_font(blank=True))
        self._layout.addWidget(self._note)
        self._rows: list[Row] = []
        self._more: QPushButton | None = None
        self._adder: QWidget | None = None
        self._depth = row.pointer.count("/")

    @abstractmethod
    def _folded(self) -> int:
        """How many parts have no row yet."""

    @abstractmethod
    def _next_rows(self) -> Iterator[Row]:
        """Makes them, one by one."""

    def set_placeholder(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text and self.row.pointer))

    def rows(self) -> list[Row]:
        return self._rows

    def stops(self) -> Iterator[QWidget]:
        for row in self._rows:
            yield from row.stops()
        for control in (self._more, self._adder):
            if control and control.focusPolicy() != Qt.FocusPolicy.NoFocus:
                yield control

    def unfold(self) -> None:
        if not self._rows:
            self._show(_PAGE)

    def _open_unasked(self) -> None:
        fits = self._depth <= _DEEPEST_UNASKED and self._folded() <= self.row.context.spare_rows
        self._show(self._folded() if fits else 0)

    def _open_for_value(self) -> None:
        self._show(self.row.context.spare_rows if self._depth <= _DEEPEST else 0, within_budget=True)

    def _show(self, most: int, *, within_budget: bool = False) -> None:
        context, most = self.row.context, min(most, self._folded())
        if not within_budget and self._depth:
            context.spare_rows -= most
        with self.row.quietly():
            rows = self._next_rows()
            for _ in range(most):
                if within_budget and context.spare_rows <= 0:
                    break
                context.spare_rows -= within_budget
                next(rows)
        self._offer_more()

    def _offer_more(self) -> None:
        folded = self._folded()
        if folded and not self._more:
            self._more = self._link("", self._show_page, len(self._rows) + 1)
        if self._more and folded:
            text = f"Show more of {folded:,} folded" if self._rows else f"Show {count(folded, self.part)}"
            self._more.setText(text)
            self._more.setAccessibleName(f"{self.row.name}: {text}")
        elif self._more:
            discard(self._more)
            self._more = None
        self.row.context.reshaped()

    def _show_page(self) -> None:
        first = len(self._rows)
        self.row.context.spare_rows = SPARE_ROWS + _PAGE
        self._show(_PAGE)
        self._rows[first].focus()
        self.row.context.changed()

    def _link(self, text: str, action: Callable[[], None], place: int = -1) -> QPushButton:
        link = widgets.button(text, action, kind="link")
        link.setAccessibleName(f"{self.row.name}: {text}")
        self._layout.insertWidget(place, link, alignment=Qt.AlignmentFlag.AlignLeft)
        return link

    def _append(
        self, field: Field, name: str, key: str | int, required: bool, remove: Callable[[], None] | None
    ) -> Row:
        owner, context = self.row, self.row.context
        place = owner.pointer + pointer(key)
        context.at_once -= 1
        bare = context.at_once < 0
        row = Row(
            self.widget, field, name, place, context, owner, required=required, remove=remove, bare=bare
        )
        self._rows.append(row)
        self._layout.insertWidget(len(self._rows), row)
        if bare:
            row.hide()
            context.waiting.add(row)
        elif self.widget.isVisible():
            row.show()
        context.reshaped()
        return row

    def _drop(self, row: Row) -> None:
        self._rows.remove(row)
        self._layout.removeWidget(row)
        discard(row)
        self.row.context.reshaped()


class ObjectEditor(_Group[ObjectField]):
    def __init__(self, field: ObjectField, row: Row) -> None:
        super().__init__(field, row)
        self._held: dict[str, Any] = {}
        self._renamed: str | None = None  # the key that the box for a key holds
        self._given: dict[str, Any] = {}  # its keys keep their order
        self._is_given = False
        if self._depth:
            self._open_unasked()
        else:
            self._show(_MOST_AT_TOP)
        if field.is_map or (self._depth and field.allows_more and not field.names):
            self._adder = self._link("+ Add key", self._ask_key)

    def is_blank(self) -> bool:
        return not self._held and not any(row.is_set() or self._is_extra(row) for row in self._rows)

    def value(self) -> Any:
        members = self._given.copy()
        for row in self._rows:
            if (value := row.value()) is not ABSENT or self._is_extra(row):
                members[row.name] = _UNFILLED if value is ABSENT else value
            else:
                members.pop(row.name, None)
        return members

    def set_value(self, value: Any) -> None:
        self._is_given = value is not ABSENT
        self._held = dict(value) if self._is_given else {}
        self._given = self._held.copy()
        for row in list(self._rows):
            if self._is_extra(row):
                self._drop(row)
            else:
                self._fill(row)
        if self._held:
            self._open_for_value()
        else:
            self._offer_more()

    def offers(self) -> Offers:
        return {"Add key": self._ask_key} if self.field.allows_more else {}

    def _is_extra(self, row: Row) -> bool:
        return row.name not in self.field.names

    def _unshown_names(self) -> list[str]:
        shown = {row.name for row in self._rows}
        return [name for name in self.field.names if name not in shown]

    def _folded(self) -> int:
        return len(self._held) + sum(name not in self._held for name in self._unshown_names())

    def _next_rows(self) -> Iterator[Row]:
        yield from map(self._add, self._unshown_names())
        yield from map(self._add, list(self._held))

    def _add(self, name: str) -> Row:
        remove = None if name in self.field.names else partial(self._remove, name)
        row = self._append(
            self.field.member(name), name, name, bool(remove) or self.field.needs(name), remove
        )
        if remove:
            row.rename = partial(self._ask_key, name)
        if self._is_given and (name in self._held or not remove):
            self._fill(row)
        return row

    def _fill(self, row: Row) -> None:
        value = self._held.pop(row.name, ABSENT)
        row.set_value(ABSENT if value is _UNFILLED else value, left_out=self._is_given)

    def _remove(self, name: str) -> None:
        self._drop(next(row for row in self._rows if row.name == name))
        self._given.pop(name, None)
        (self._adder or next(self.stops(), self.widget)).setFocus()
        self.row.edited()

    def _ask_key(self, renamed: str | None = None) -> None:
        if not isinstance(self._adder, Line):
            if self._adder:
                discard(self._adder)
            line = self._adder = Line(self.widget)
            line.setObjectName(f"key:{self.row.pointer}")
            line.setAccessibleName(f"New key in {self.row.name}")
            line.setPlaceholderText(" · ".join(filter(None, ("New key, then Enter", self.field.key_hint))))
            line.setFont(entry_font(blank=False))
            line.editingFinished.connect(partial(self._take_key, line))
            self._layout.addWidget(line)
            line.show()
            self.row.context.reshaped()
        self._renamed = renamed
        self._adder.setText(renamed or "")
        self._adder.selectAll()
        self._adder.setFocus()
        self.row.context.changed()

    def _take_key(self, line: Line) -> None:
        name, renamed, self._renamed = line.text(), self._renamed, None
        line.clear()
        if not name:
            return
        if renamed is not None and renamed in self.value():
            self._rename(renamed, name)
            return
        self.row.context.spare_rows = SPARE_ROWS
        with self.row.quietly():
            row = next((row for row in self._rows if row.name == name), None) or self._add(name)
            row.editor.unfold()
        self._offer_more()
        self.row.edited()
        row.focus()

    def _rename(self, old: str, new: str) -> None:
        """The value and its place stay. No other key is overwritten."""
        members = self.value()
        is_taken = new in members
        if not is_taken:
            self.row.context.spare_rows = SPARE_ROWS + len(self._rows)
            with self.row.quietly():
                self.set_value({new if name == old else name: value for name, value in members.items()})
            self.row.edited()
        if row := next((row for row in self._rows if row.name == (old if is_taken else new)), None):
            row.focus()
            if is_taken and new != old:
                row.show_error(f"Not renamed: the key {preview(new)} is taken")


class ListEditor(_Group[ListField]):
    part = "item"

    def __init__(self, field: ListField, row: Row) -> None:
        super().__init__(field, row)
        self._held: list[Any] = []
        self._is_given = False
        self._open_unasked()
        if field.grows:
            self._adder = self._link("+ Add item", self._add_blank)

    def is_blank(self) -> bool:
        is_tuple = len(self._rows) <= len(self.field.prefix)
        return is_tuple and not self._held and not any(row.is_set() for row in self._rows)

    def value(self) -> Any:
        items = [row.value() for row in self._rows]
        while items and items[-1] is ABSENT and len(items) <= len(self.field.prefix) and not self._held:
            items.pop()
        return [_UNFILLED if item is ABSENT else item for item in items] + self._held

    def set_value(self, value: Any) -> None:
        self._is_given = value is not ABSENT
        self._held = list(value) if self._is_given else []
        for row in self._rows[max(len(self._held), len(self.field.prefix)) :]:
            self._drop(row)
        for row in self._rows:
            self._fill(row)
        if self._held:
            self._open_for_value()
        else:
            self._offer_more()

    def _folded(self) -> int:
        return max(len(self._held), len(self.field.prefix) - len(self._rows))

    def _next_rows(self) -> Iterator[Row]:
        while True:
            row = self._add()
            self._fill(row)
            yield row

    def _add(self) -> Row:
        index = len(self._rows)
        remove = None if index < len(self.field.prefix) else partial(self._remove, index)
        required = bool(remove) or index < self.field.least
        return self._append(self.field.item_at(index), f"item {index + 1}", index, required, remove)

    def _fill(self, row: Row) -> None:
        value = self._held.pop(0) if self._held else ABSENT
        row.set_value(
            ABSENT if value is _UNFILLED else value, left_out=self._is_given and value is not _UNFILLED
        )

    def _add_blank(self) -> None:
        """A new item goes at the end, so the folded ones open first."""
        if self._folded():
            self._show_page()
            if self._folded():
                return
        self.row.context.spare_rows = SPARE_ROWS
        row = self._add()
        row.editor.unfold()
        next(row.stops(), row).setFocus()
        self.row.edited()

    def _remove(self, index: int) -> None:
        """Later values move up a row, so that every row keeps its pointer."""
        items = self.value()
        del items[index]
        if self._adder:
            self._adder.setFocus()
        with self.row.quietly():
            self.set_value(items)
        self.row.edited()
