"""One field on screen. It keeps unset, null and empty apart, whatever its editor is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from manager.base.text import one_line, printable
from manager.schema.fields import Field, ObjectField
from manager.schema.values import Unparsed, walk
from manager.ui import theme, widgets
from manager.ui.forms.editor import ABSENT, Context, Editor, discard
from manager.ui.forms.header import Header
from manager.ui.forms.scalars import ChoiceEditor, JsonEditor

Blank = Literal["unset", "null", "empty"]  # what an editor with nothing in it stands for

_LONGEST_DESCRIPTION = 300


class Row(QWidget):
    editor: Editor[Any]

    def __init__(
        self,
        parent: QWidget,
        field: Field,
        name: str,
        pointer: str,
        context: Context,
        owner: "Row | None" = None,
        *,
        required: bool = True,
        remove: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(parent)
        self.field, self.name, self.pointer, self.context, self.owner = field, name, pointer, context, owner
        self.touched = False
        self._required, self._remove = required, remove
        self._resting: Blank = "empty" if required else "unset"
        self._blank: Blank = self._resting
        self._chosen = False  # the person, or a given value, picked `_blank`
        self._quiet = self._hovered = self._focused = False
        self._placeholder: str | None = None
        self._error: QLabel | None = None
        self._kind = context.editor_for(field)
        self._header = Header(
            self, name, field.hint, starred=required and bool(owner) and not remove, act=self.act
        )
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._header)
        if field.description and owner:
            text = one_line(field.description, _LONGEST_DESCRIPTION)
            description = QLabel(self, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
            description.setText(text)
            description.setProperty("tone", "dim")
            description.setFont(theme.font(12))
            description.setMinimumWidth(1)
            if text.endswith("…"):
                description.setToolTip(widgets.tooltip(printable(field.description[:2000])))
            self._layout.addWidget(description)
        self._layout.addWidget(self._make(self._kind))
        self._refresh()

    def is_set(self) -> bool:
        return (self._chosen and self._blank != "unset") or not self.editor.is_blank()

    def value(self) -> Any:
        if self._blank == "empty" or not self.editor.is_blank():
            return self.editor.value()
        return None if self._blank == "null" else ABSENT

    def set_value(self, value: Any, *, left_out: bool = False) -> None:
        """ABSENT resets it; with `left_out`, even a required field is then not sent."""
        is_null = value is None and self.field.nullable and self._kind not in (ChoiceEditor, JsonEditor)
        shown = ABSENT if is_null else value
        with self.quietly():
            self._use(self._kind if shown is ABSENT or self._kind.shows(self.field, shown) else JsonEditor)
            self.editor.set_value(shown)
        self._chosen = value is not ABSENT and self.editor.is_blank()
        if self._chosen:
            self._blank = "null" if is_null else "empty"
        else:
            self._blank = "unset" if left_out and value is ABSENT else self._resting
        self.touched = False
        self._refresh()

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Changes made inside are not the person's edits."""
        self._quiet = True
        try:
            yield
        finally:
            self._quiet = False

    def edited(self, *_: object) -> None:
        if not self._quiet:
            self._blank, self._chosen = self._resting, False
            self._announce()

    def actions_offered(self) -> list[str]:
        blank = self._blank if self.editor.is_blank() else None
        is_json = isinstance(self.editor, JsonEditor)
        is_open = isinstance(self.field, ObjectField) and self.field.open
        offers = {
            "Empty": bool(self.field.empty and self.owner) and blank in ("unset", "null"),
            "Null": self.field.nullable
            and blank != "null"
            and not is_json
            and self._kind is not ChoiceEditor,
            "As JSON": not is_json and (is_open or bool(self.field.empty and self.owner)),
            "Unset": (self.is_set() and not self._required)
            or blank == "null"
            or type(self.editor) is not self._kind,
            "Remove": self._remove is not None,
        }
        return [title for title, offered in offers.items() if offered]

    def act(self, title: str) -> None:
        if title == "Remove" and self._remove:
            self._remove()
            return
        if title == "As JSON":
            value = self.value()
            if any(isinstance(part, Unparsed) for _, part in walk(value)):
                return  # it would turn into a string; its error is already showing
            with self.quietly():
                self._use(JsonEditor)
                self.editor.set_value(value)
        elif title == "Empty":
            self.set_value(ABSENT)
            self._blank, self._chosen = "empty", True
        else:
            self.set_value(None if title == "Null" else ABSENT)
        self.focus()
        self._announce()

    def focus(self) -> None:
        if stop := next(self.editor.stops(), None):
            stop.setFocus()

    def walk(self) -> Iterator["Row"]:
        yield self
        for row in self.editor.rows():
            yield from row.walk()

    def show_error(self, message: str) -> None:
        if message and not self._error:
            self._error = widgets.label(tone="error", font=theme.font(12), wrap=True)
            self._layout.insertWidget(self._layout.count() if self.owner else 1, self._error)
        if self._error:
            self._error.setText(f"✕ {message}" if message else "")
            self._error.setVisible(bool(message))
            self.editor.widget.setAccessibleDescription(message or self._header.hint)
            widgets.restyle(self.editor.widget, tone="error" if message else "")
            self.editor.set_placeholder(self._placeholder or "")

    def set_focused(self, focused: bool) -> None:
        self._focused = focused
        self._show_links()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._hovered = True
        self._show_links()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = False
        self._show_links()

    def _make(self, kind: type[Editor[Any]]) -> QWidget:
        self.editor = kind(self.field, self)
        self._placeholder = None
        self._header.hint = self.field.hint + " · as JSON" * (
            kind is JsonEditor and type(self.field) is not Field
        )
        widget = self.editor.widget
        widget.setObjectName(f"{kind.prefix}:{self.pointer}")
        widget.setAccessibleName(self._header.name + ", required" * self._required)
        widget.setAccessibleDescription(self._header.hint)
        return widget

    def _use(self, kind: type[Editor[Any]]) -> None:
        if type(self.editor) is not kind:
            old = self.editor.widget
            self._layout.replaceWidget(old, self._make(kind))
            self.editor.widget.show()
            discard(old)
            self.context.reshaped()

    def _announce(self) -> None:
        row: Row | None = self
        while row:
            if row._quiet:
                return
            if row is not self and row._blank != "empty":
                row._blank, row._chosen = row._resting, False
            row._refresh()
            row = row.owner
        self.touched = True
        self.context.changed()

    def _refresh(self) -> None:
        placeholder = self._describe_blank() if self.editor.is_blank() else ""
        if placeholder != self._placeholder:
            self._placeholder = placeholder
            self.editor.set_placeholder(placeholder)
        self._show_links()

    def _describe_blank(self) -> str:
        if self._blank == "null":
            return "sends null"
        default = f" · server default {self.field.default}" if self.field.default else ""
        if self._blank == "empty" and self.field.empty:
            return (
                "sends what is below"
                if self.editor.rows() and self.value()
                else f"sends {self.field.empty}{default}"
            )
        return f"not sent{default}"

    def _show_links(self) -> None:
        titles = self.actions_offered()
        if not self.owner:
            self._header.setVisible(bool(titles) or isinstance(self.editor, JsonEditor))
        elif not (self._hovered or self._focused):
            titles = [title for title in titles if title in ("Unset", "Remove")]
        self._header.show_links(titles)
