"""One field on screen. It keeps unset, null and empty apart, whatever its variant and editor are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from PySide6.QtCore import QEvent
from PySide6.QtGui import QEnterEvent, QKeyEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QVBoxLayout, QWidget

from manager.base.text import one_line
from manager.schema.containers import ObjectField, UnionField
from manager.schema.fields import ChoiceField, Field
from manager.schema.formats import shape
from manager.schema.values import Malformed, preview, unparsed_in
from manager.ui import theme, widgets
from manager.ui.forms.description import Description
from manager.ui.forms.editor import ABSENT, SPARE_ROWS, Context, Editor, Offers, discard
from manager.ui.forms.header import ON_APPROACH, Header
from manager.ui.forms.scalars import JsonEditor
from manager.ui.forms.variants import VariantPicker

Blank = Literal["unset", "null", "empty"]  # what an editor with nothing in it stands for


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
        bare: bool = False,
    ) -> None:
        """A `bare` row takes and gives values, but has only its editor until `dress`."""
        super().__init__(parent)
        self.field, self.name, self.pointer, self.context, self.owner = field, name, pointer, context, owner
        self.variant = field.variants[0]
        # The name that says what it is for: an item goes by its list's.
        self.subject: str = name if not owner or isinstance(owner.variant, ObjectField) else owner.subject
        self.touched = False
        self.rename: Callable[[], None] | None = None
        self._required, self._remove = required, remove
        self._sent_with: str = ""  # the name of the optional field that it is part of
        if owner and not remove:
            self._sent_with = owner._sent_with if owner._required else one_line(owner.name, 30)
        self._resting: Blank = "empty" if required else "unset"
        self._blank: Blank = self._resting
        self._chosen = False  # the person, or a given value, picked `_blank`
        self._quiet = self._hovered = self._focused = False
        self._placeholder: str | None = None
        self._error: QLabel | None = None
        self._description: Description | None = None
        self._picker: VariantPicker | None = None
        self._header: Header | None = None
        self._is_union = isinstance(field, UnionField)
        if self._is_union:
            self.setObjectName(f"field:{pointer}")
        if not bare:
            self._make_head()
        self._kinds = context.editors_for(self.variant, name)
        self._make(self._kinds[0])
        if not bare:
            self._place_editor()
        self._refresh()

    def dress(self) -> None:
        if not self._header:
            self._make_head()
            self._place_editor()
            self._refresh()
            if self._is_union:
                self.context.reshaped()

    def is_set(self) -> bool:
        return (self._chosen and self._blank != "unset") or not self.editor.is_blank()

    def value(self) -> Any:
        if self._blank == "empty" or not self.editor.is_blank():
            return self.editor.value()
        return None if self._blank == "null" else ABSENT

    def set_value(self, value: Any, *, left_out: bool = False, variant: Field | None = None) -> None:
        """ABSENT resets it; with `left_out`, even a required field is then not sent."""
        is_null = value is None and self.field.nullable and not self.variant.holds(None)
        shown = ABSENT if is_null else value
        if not variant and isinstance(self.field, UnionField) and shown is not ABSENT:
            variant = self.field.variant_for(shown, self.variant)
        if variant and variant is not self.variant:
            self.variant, self._kinds = variant, self.context.editors_for(variant, self.name)
        if self._picker:
            self._picker.show_variant(self.variant)
        kinds = [JsonEditor] if isinstance(shown, Malformed) else self._kinds
        self._show(next(kind for kind in kinds if shown is ABSENT or kind.shows(self.variant, shown)), shown)
        self._chosen = value is not ABSENT and self.editor.is_blank()
        if self._chosen:
            self._blank = "null" if is_null else "empty"
        else:
            self._blank = "unset" if left_out and value is ABSENT else self._resting
        self.touched = False
        self._refresh()

    def enter(self, value: Any) -> None:
        """Sets a value as the person's own edit."""
        self.set_value(value)
        self.focus()
        self._announce()

    def pick(self, variant: Field, value: Any) -> None:
        """Picking a kind of object is enough to send it."""
        self.context.spare_rows = SPARE_ROWS
        self.set_value(value, variant=variant)
        self.editor.unfold()
        if isinstance(variant, ObjectField):
            for row in self.editor.rows():
                if not row.is_set():
                    row.set_value(ABSENT)
            self._blank, self._chosen = "empty", True
        self._announce()

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Changes made inside are not the person's edits."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def edited(self, *_: object) -> None:
        if not self._quiet:
            self._blank, self._chosen = self._resting, False
            self._announce()

    def complete(self, line: QLineEdit) -> None:
        if self.context.completions and not self._quiet and line.isModified():
            self.context.completions.ask(self.pointer, line)

    def offers(self) -> Offers:
        """What its links do."""
        offers = self.editor.offers() | (self._description.offers() if self._description else {})
        if not self.owner:
            return offers
        blank = self._blank if self.editor.is_blank() else None
        is_json, is_choice = isinstance(self.editor, JsonEditor), isinstance(self.variant, ChoiceField)
        if self.variant.empty and not is_choice and blank in ("unset", "null"):
            offers["Empty"] = self._empty
        if self.field.nullable and blank != "null" and not self.variant.holds(None):
            offers["Null"] = lambda: self.enter(None)
        if self.editor.roomier:
            offers[self.editor.roomier] = lambda: self._switch(self._kinds[1])
        if not is_json:
            offers["As JSON"] = lambda: self._switch(JsonEditor)
        is_switched = type(self.editor) is not self._kinds[0]
        if (self.is_set() and not self._required) or blank == "null" or is_switched:
            offers["Unset"] = lambda: self.enter(ABSENT)
        if self.rename:
            offers["Rename"] = self.rename
        if self._remove:
            offers["Remove"] = self._remove
        return offers

    def act(self, title: str) -> None:
        self.offers()[title]()
        self._show_links()

    def focus(self) -> None:
        if stop := next(self.editor.stops(), None):
            stop.setFocus()

    def stops(self) -> Iterator[QWidget]:
        if self._picker:
            yield self._picker
        yield from self.editor.stops()

    def walk(self) -> Iterator["Row"]:
        yield self
        for row in self.editor.rows():
            yield from row.walk()

    def show_error(self, message: str) -> None:
        if message and not self._error:
            self.dress()
            self._error = widgets.label(tone="error", font=theme.font(12), wrap=True)
            self._layout.insertWidget(self._layout.count() if self.owner else 1, self._error)
        if self._error:
            self._error.setText(f"✕ {message}" if message else "")
            self._error.setVisible(bool(message))
            self.editor.widget.setAccessibleDescription(message or self._hint())
            widgets.restyle(self.editor.widget, tone="error" if message else "")

    def set_focused(self, focused: bool) -> None:
        self._focused = focused
        self._show_links()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A script types at `field:/pointer`, which for a union is the row. A control's spare keys go by."""
        target, focus = next(self.editor.stops(), None), self.window().focusWidget()
        is_outside = focus is None or focus is self or not self.isAncestorOf(focus)
        is_for_row = is_outside or (focus is target and bool(event.text()) and event.text().isprintable())
        if not (self._is_union and target and is_for_row):
            event.ignore()
            return
        target.event(event)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._hovered = True
        self._show_links()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = False
        self._show_links()

    def _empty(self) -> None:
        self.set_value(ABSENT)
        self._blank, self._chosen = "empty", True
        self.focus()
        self._announce()

    def _switch(self, kind: type[Editor[Any]]) -> None:
        is_blank = self.editor.is_blank() and not self.editor.rows()
        value = ABSENT if is_blank else self.value()
        if kind is JsonEditor and any(isinstance(text, Malformed) for _, text in unparsed_in(value)):
            return  # it would turn into a string; its error is already showing
        self.context.spare_rows = SPARE_ROWS
        self._show(kind, value)
        self.focus()
        self._announce()

    def _make_head(self) -> None:
        self._header = Header(self, self.name, starred=self._required and not self._remove, act=self.act)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._header)
        if not self.owner:
            self._header.hide()
        elif self.field.description:
            self._description = Description(self.field.description, self)
            self._layout.addWidget(self._description)
        if isinstance(self.field, UnionField):
            self._picker = VariantPicker(self.field, self, self._layout)

    def _make(self, kind: type[Editor[Any]]) -> None:
        self.editor = kind(self.variant, self)
        self._placeholder = None
        prefix = "json" if kind is JsonEditor else "value" if self._is_union else "field"
        self.editor.widget.setObjectName(f"{prefix}:{self.pointer}")
        self.editor.widget.setAccessibleName((one_line(self.name) or '""') + ", required" * self._required)

    def _place_editor(self, instead_of: QWidget | None = None) -> None:
        if not self._header:
            return
        if instead_of:
            self._layout.replaceWidget(instead_of, self.editor.widget)
        else:
            self._layout.addWidget(self.editor.widget)
        self._header.hint = self._hint()
        self._header.update()
        self.editor.widget.setAccessibleDescription(self._header.hint)

    def _hint(self) -> str:
        is_json, title = isinstance(self.editor, JsonEditor), self.field.title
        # Generators make a title out of each name.
        is_telling = _letters(title) != _letters(self.name)
        parts = (
            title * is_telling,
            self.field.hint,
            "as JSON" * (is_json and type(self.variant) is not Field),
        )
        return " · ".join(filter(None, parts))

    def _show(self, kind: type[Editor[Any]], value: Any) -> None:
        with self.quietly():
            if type(self.editor) is not kind or self.editor.field is not self.variant:
                old = self.editor.widget
                self._make(kind)
                self._place_editor(instead_of=old)
                self.editor.set_value(value)
                self.editor.widget.show()
                discard(old)
                self.context.reshaped()
            else:
                self.editor.set_value(value)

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
        if not self._header:
            return
        placeholder = self._describe_blank() if self.editor.is_blank() else ""
        if placeholder != self._placeholder:
            self._placeholder = placeholder
            self.editor.set_placeholder(placeholder)
        self._show_links()

    def _describe_blank(self) -> str:
        if self._blank == "null":
            return "sends null"
        sends = "not sent"
        if self._blank == "empty" and self.variant.empty:
            condition = f" if {self._sent_with} is sent" if self._sent_with and not self._chosen else ""
            if self.editor.rows() and self.value():
                return f"sends what is below{condition}"
            sends = f"sends {preview(self.value())}{condition}"
        default, examples = self.field.default, self.field.examples or self.variant.examples
        notes = (
            default and f"server default {default}",
            f"e.g. {examples}" if examples else shape(self.variant),
        )
        return " · ".join(filter(None, (sends, *notes)))

    def _show_links(self) -> None:
        is_near = self._hovered or self._focused
        if self._header:
            self._header.show_links([title for title in self.offers() if is_near or title not in ON_APPROACH])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:200].lower()))
