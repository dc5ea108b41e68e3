"""A form and JSON text: two views of one value."""

import threading
from concurrent.futures import Future
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.schema.arguments import parse_arguments
from manager.schema.validation import Problem, find_problems
from manager.schema.values import indented_pieces
from manager.ui import theme, widgets
from manager.ui.forms.completion import Completer
from manager.ui.forms.form import PAUSE_MS, Form
from manager.ui.forms.json_box import JsonBox

_READ_AT_EACH_KEY = 30_000  # characters; longer text is read in the background, after a pause
_MOST_LISTED = 4

Reading = dict[str, Any] | DeckError


class _JsonPage(QWidget):
    changed = Signal()

    def __init__(self, schema: object, parent: QWidget) -> None:
        super().__init__(parent)
        self._schema = schema
        self.value: dict[str, Any] = {}  # the last that the text made
        self.is_edited = False
        self._fault = ""
        self._is_stale = False
        self._reading: Future[Reading] | None = None
        self.box = JsonBox(self)
        self.box.setObjectName("argumentsJson")
        self.box.setAccessibleName("The value as JSON")
        self.box.edited.connect(self._typed)
        self._message = widgets.label(tone="error", font=theme.font(12), wrap=True)
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._paused)
        self.setLayout(widgets.column(self.box, self._message, margins=(0, 0, 8, 4), spacing=4))

    def show_value(self, value: dict[str, Any]) -> None:
        self.value, self._fault, self._reading = value, "", None
        self.is_edited = self._is_stale = False
        self.box.load(indented_pieces(value))
        self._message.hide()
        self._timer.start()

    def fault(self) -> str:
        """Why the text makes no value, if it does not. Brings `value` up to date."""
        if self._is_stale:
            reading = self._reading.result() if self._reading else _read(self.box.text())
            self._is_stale, self._reading = False, None
            if isinstance(reading, DeckError):
                self._fault = str(reading)
            else:
                self._fault, self.value = "", reading
        return self._fault

    def problems(self) -> list[Problem]:
        return [Problem("", fault)] if (fault := self.fault()) else find_problems(self._schema, self.value)

    def show_problems(self) -> None:
        problems = self.problems()
        lines = [
            f"✕ {one_line(each.pointer, 80)}{': ' * bool(each.pointer)}{each.message}"
            for each in problems[:_MOST_LISTED]
        ]
        if len(problems) > _MOST_LISTED:
            lines.append(f"and {len(problems) - _MOST_LISTED:,} more")
        self._message.setText("\n".join(lines))
        self._message.setVisible(bool(lines))
        self.box.setAccessibleDescription(self._message.text())

    def _is_long(self) -> bool:
        return self.box.length() > _READ_AT_EACH_KEY

    def _typed(self) -> None:
        self.is_edited = self._is_stale = True
        self._reading = None
        self._timer.start()
        if not self._is_long():
            self.changed.emit()

    def _paused(self) -> None:
        if self._is_stale and self._is_long() and not self._reading:
            self._reading = Future()
            threading.Thread(target=_read_into, args=(self._reading, self.box.text()), daemon=True).start()
        if self._reading and not self._reading.done():
            self._timer.start()
            return
        self.show_problems()
        if self.is_edited and self._is_long():
            self.changed.emit()


def _read(text: str) -> Reading:
    try:
        return parse_arguments(text) if text.strip() else {}
    except DeckError as error:
        return error


def _read_into(future: Future[Reading], text: str) -> None:
    future.set_result(_read(text))


class ValueEditor(QWidget):
    changed = Signal()
    submitted = Signal()
    reshaped = Signal()  # `tab_stops` has changed

    def __init__(self, schema: object, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._schema = schema
        self._page: _JsonPage | None = None
        self._json: _JsonPage | None = None  # the page, while it shows
        self.form = Form(schema, self)
        self.form.changed.connect(self._form_changed)
        self.form.submitted.connect(self.submitted)
        self.form.reshaped.connect(self.reshaped)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.form)

    @property
    def shows_json(self) -> bool:
        return self._json is not None

    def show_json(self, shown: bool) -> bool:
        """Whether that view now shows. Text that makes no JSON value keeps its own view, with its error."""
        if shown == self.shows_json:
            return True
        if not self.can_encode():
            self.reveal_problems()
            return False
        if self._json:
            if self._json.is_edited:
                self.form.set_value(self._json.value, exact=True)
            self._json = None
        else:
            if not self._page:
                self._page = _JsonPage(self._schema, self)
                self._page.changed.connect(self.changed)
                self._pages.addWidget(self._page)
                QWidget.setTabOrder((self.form.tab_stops() or [self])[-1], self._page.box)
            self._json = self._page
            self._json.show_value(self.form.value())
        self._pages.setCurrentWidget(self._json or self.form)
        self.reshaped.emit()
        return True

    def value(self) -> dict[str, Any]:
        """While the JSON text does not parse, the last value that it made."""
        if not self._json:
            return self.form.value()
        self._json.fault()
        return self._json.value

    def set_value(self, value: dict[str, Any]) -> None:
        """An empty dict resets it."""
        self.form.set_value(value)
        if self._json:
            self._json.show_value(self.form.value())
            self.changed.emit()

    def can_encode(self) -> bool:
        """False only while some text makes no JSON value at all."""
        return not self._json.fault() if self._json else self.form.can_encode()

    def problems(self) -> list[Problem]:
        return (self._json or self.form).problems()

    def reveal_problems(self) -> None:
        if self._json:
            self._json.show_problems()
            self._json.box.setFocus()
        else:
            self.form.reveal_problems()

    def focus_first(self) -> None:
        if self._json:
            self._json.box.setFocus()
        else:
            self.form.focus_first()

    def tab_stops(self) -> list[QWidget]:
        return [self._json.box] if self._json else self.form.tab_stops()

    def set_completer(self, completer: Completer) -> None:
        self.form.set_completer(completer)

    def dispose(self) -> None:
        self.form.dispose(self)

    def _form_changed(self) -> None:
        if not self._json:
            self.changed.emit()
