"""A form for a JSON Schema. It gives back exactly what the person entered."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from manager.schema.containers import ObjectField
from manager.schema.tree import root_field
from manager.schema.validation import Problem, find_problems
from manager.schema.values import Malformed, unparsed_in
from manager.ui import widgets
from manager.ui.forms.completion import Completer, Completions
from manager.ui.forms.editor import ABSENT, SPARE_ROWS, Context, withdraw
from manager.ui.forms.editors import editors_for
from manager.ui.forms.header import KEYS
from manager.ui.forms.row import Row
from manager.ui.viewers.background import Background

PAUSE_MS = 150  # in typing, before errors are looked for
_FIRST_ROWS, _ROWS_AT_ONCE, _ROWS_PER_SLICE = 16, 40, 15
_BETWEEN_SLICES_MS = 5


class Form(QScrollArea):
    changed = Signal()
    submitted = Signal()
    reshaped = Signal()  # `tab_stops` has changed

    def __init__(self, schema: object, parent: QWidget | None = None) -> None:
        """A long form opens faster when given the widget that will hold it."""
        super().__init__(parent)
        self._schema = schema
        self._revealed = False
        self._needs_tab_order = False
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._timer.timeout.connect(self._paused)
        self._checking = Background(self)
        self._found: list[Problem] | None = None  # by `problems`, since the last edit
        self._showing = QTimer(self, singleShot=True, interval=_BETWEEN_SLICES_MS)
        self._showing.timeout.connect(self._show_rows)
        field = root_field(schema)
        self.setWidgetResizable(True)
        body = QWidget(self.viewport())
        self.setWidget(body)
        self._context = Context(editors_for, self._edited, self._reshaped, self._submit, set())
        with self._in_slices():
            self._root = Row(body, field, "arguments", "", self._context)
        layout = widgets.column(self._root, widgets.STRETCH, margins=(0, 0, 4, 8))
        if isinstance(field, ObjectField) and not field.names and not field.is_map:
            layout.insertWidget(0, widgets.label("No arguments to fill in.", tone="dim"))
        # Styling and laying out is most of the cost, so rows far below the fold get it after the first paint.
        for row in self._root.editor.rows()[_FIRST_ROWS:]:
            row.hide()
            self._context.waiting.add(row)
        body.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._needs_tab_order = False  # rows made in order are in order
        for keys in set(KEYS.values()):
            shortcut = QShortcut(QKeySequence(keys), self, partial(self._act, keys))
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)

    def value(self) -> dict[str, Any]:
        """Text that makes no value yet stands in it as `Unparsed`, and is among the problems."""
        value = self._root.value()
        return value if isinstance(value, dict) else {}

    def set_value(self, value: dict[str, Any], *, exact: bool = False) -> None:
        """An empty dict resets the form, unless `exact`: then even required fields are left out."""
        self._context.spare_rows = 2 * SPARE_ROWS
        exact = exact or bool(value) or self._root.field.misfit({}) == 0
        with self._in_slices():
            self._root.set_value(value if exact else ABSENT)
        self._revealed = False
        self._edited()

    def problems(self) -> list[Problem]:
        self._found = self._check()()
        return self._found

    def reveal_problems(self) -> None:
        self._revealed = True
        self._checking.stop()
        self._show_rows(None)
        if rows := self._show_problems(self._found or self.problems()):
            rows[0].focus()
            _settle(rows[0].pointer.count("/"))
            self.ensureWidgetVisible(next(rows[0].editor.stops(), rows[0]))

    def focus_first(self) -> None:
        next(self._root.stops(), self).setFocus()

    def can_encode(self) -> bool:
        """False only while some text makes no JSON value at all."""
        return not any(isinstance(text, Malformed) for _, text in unparsed_in(self._root.value()))

    def tab_stops(self) -> list[QWidget]:
        return list(self._root.stops())

    def set_completer(self, completer: Completer) -> None:
        self._context.completions = Completions(completer, self)

    def dispose(self, holder: QWidget | None = None) -> None:
        """Deletes it, or its `holder`, a few rows at a time. `setParent(None)` would restyle them all."""
        whole = holder or self
        whole.blockSignals(True)
        withdraw(whole)
        for work in (self._timer, self._checking, self._showing):
            work.stop()
        self._delete_rows(self._root.editor.rows(), whole)

    def _delete_rows(self, rows: list[Row], last: QWidget) -> None:
        if len(rows) <= _ROWS_PER_SLICE:
            last.deleteLater()
            return
        for _ in range(_ROWS_PER_SLICE):
            rows.pop().deleteLater()
        QTimer.singleShot(_BETWEEN_SLICES_MS, self, lambda: self._delete_rows(rows, last))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._context.waiting:
            self._showing.start()

    @contextmanager
    def _in_slices(self) -> Iterator[None]:
        """Of the rows made inside, only the first few show at once."""
        self._context.at_once = _ROWS_AT_ONCE
        try:
            yield
        finally:
            self._context.at_once = math.inf
        if self._context.waiting and self.isVisible():
            self._showing.start()

    def _show_rows(self, count: int | None = _ROWS_PER_SLICE) -> None:
        """The next of those that wait, or all of them."""
        if not self._context.waiting:
            return
        rows = [row for row in self._root.walk() if row in self._context.waiting]  # some may be gone
        ready = rows[:count]
        self._context.waiting = set(rows[len(ready) :])
        layouts = {layout for row in ready if row.owner and (layout := row.owner.editor.widget.layout())}
        for layout in layouts:
            layout.setEnabled(False)  # or each row lays out all the others
        for row in ready:
            row.dress()
            row.show()
        for layout in layouts:
            layout.setEnabled(True)
            layout.invalidate()
        # Or one frame shows the rows squeezed into the old height.
        _settle(max((row.pointer.count("/") for row in ready), default=0))
        if self._context.waiting:
            self._showing.start()
        else:
            self._order_tabs()

    def _submit(self) -> None:
        self.submitted.emit()

    def _reshaped(self) -> None:
        self._needs_tab_order = True

    def _order_tabs(self) -> None:
        if self._needs_tab_order:
            self._needs_tab_order = False
            # The form itself anchors the chain, and Qt orders only widgets that take focus.
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            for first, second in pairwise((self, *self._root.stops())):
                QWidget.setTabOrder(first, second)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.reshaped.emit()

    def _edited(self) -> None:
        self._order_tabs()
        self._found = None
        self._checking.stop()
        self._timer.start()
        self.changed.emit()

    def _paused(self) -> None:
        self._checking.run(self._check(), self._show_problems)

    def _check(self) -> Callable[[], list[Problem]]:
        """Of the present value, for any thread."""
        value = self._root.value()
        return partial(find_problems, self._schema, {} if value is ABSENT else value)

    def _show_problems(self, problems: list[Problem]) -> list[Row]:
        """Puts each problem at the nearest row, and returns the rows that show one."""
        rows = {row.pointer: row for row in self._root.walk()}
        messages: dict[str, str] = {}
        for problem in problems:
            place = problem.pointer
            while place not in rows:
                place = place.rpartition("/")[0]
            row, inside = rows[place], problem.pointer[len(place) :]
            if self._revealed or row.touched or (row.is_set() and not row.editor.rows()):
                messages.setdefault(place, f"{inside}: {problem.message}" if inside else problem.message)
        for place, row in rows.items():
            row.show_error(messages.get(place, ""))
        return [row for place, row in rows.items() if place in messages]

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        for widget, focused in ((old, False), (new, True)):
            if row := self._row_of(widget):
                row.set_focused(focused)

    def _row_of(self, widget: QWidget | None) -> Row | None:
        if widget is None or not self.isAncestorOf(widget):
            return None
        while widget is not None and not isinstance(widget, Row):
            widget = widget.parentWidget()
        return widget

    def _act(self, keys: str) -> None:
        """On the field that has the focus, or else the nearest one around it that offers this."""
        row = self._row_of(self.focusWidget())
        while row:
            if title := next((title for title in row.offers() if KEYS[title] == keys), None):
                row.act(title)
                return
            row = row.owner


def _settle(depth: int) -> None:
    """Lays out now. A new size climbs one layout at a time, and there are two for each level of nesting."""
    for _ in range(2 * depth + 3):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
