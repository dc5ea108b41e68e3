"""A form for a JSON Schema. It gives back exactly what the person entered."""

from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from manager.schema.containers import ObjectField
from manager.schema.tree import root_field
from manager.schema.validation import Problem, find_problems, is_ready
from manager.schema.values import Malformed, unparsed_in
from manager.ui import widgets
from manager.ui.forms.completion import Completer, Completions
from manager.ui.forms.editor import ABSENT, SPARE_ROWS, Context
from manager.ui.forms.editors import editors_for
from manager.ui.forms.header import KEYS
from manager.ui.forms.row import Row

PAUSE_MS = 150  # in typing, before errors are looked for
_FIRST_ROWS, _ROWS_PER_SLICE = 16, 20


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
        field = root_field(schema)
        self.setWidgetResizable(True)
        body = QWidget(self.viewport())
        self.setWidget(body)
        self._root = Row(
            body, field, "arguments", "", Context(editors_for, self._edited, self._reshaped, self._submit)
        )
        layout = widgets.column(self._root, widgets.STRETCH, margins=(0, 0, 4, 8))
        if isinstance(field, ObjectField) and not field.names and not field.is_map:
            layout.insertWidget(0, widgets.label("No arguments to fill in.", tone="dim"))
        # Styling and laying out is most of the cost, so rows far below the fold get it after the first paint.
        self._waiting = self._root.editor.rows()[_FIRST_ROWS:]
        for row in self._waiting:
            row.hide()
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
        self._root.context.spare_rows = 2 * SPARE_ROWS
        exact = exact or bool(value) or self._root.field.misfit({}) == 0
        self._root.set_value(value if exact else ABSENT)
        self._revealed = False
        self._edited()

    def problems(self) -> list[Problem]:
        value = self._root.value()
        return find_problems(self._schema, {} if value is ABSENT else value)

    def reveal_problems(self) -> None:
        self._revealed = True
        self._show_rows(len(self._waiting))
        if rows := self._show_problems():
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
        self._root.context.completions = Completions(completer, self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_rows(0)

    def _show_rows(self, count: int) -> None:
        ready, self._waiting = self._waiting[:count], self._waiting[count:]
        if ready and (layout := self._root.editor.widget.layout()):
            layout.setEnabled(False)  # or each row lays out all the others
            for row in self._root.editor.rows():
                if row in ready:
                    row.show()
            layout.setEnabled(True)
            layout.invalidate()
            _settle(1)  # or one frame shows the rows squeezed into the old height
        if self._waiting:
            QTimer.singleShot(5, self, lambda: self._show_rows(_ROWS_PER_SLICE))

    def _submit(self) -> None:
        self.submitted.emit()

    def _reshaped(self) -> None:
        self._needs_tab_order = True

    def _edited(self) -> None:
        if self._needs_tab_order:
            self._needs_tab_order = False
            # The form itself anchors the chain, and Qt orders only widgets that take focus.
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            for first, second in pairwise((self, *self._root.stops())):
                QWidget.setTabOrder(first, second)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.reshaped.emit()
        self._timer.start()
        self.changed.emit()

    def _paused(self) -> None:
        if is_ready():
            self._show_problems()
        else:
            self._timer.start()

    def _show_problems(self) -> list[Row]:
        """Puts each problem at the nearest row, and returns the rows that show one."""
        rows = {row.pointer: row for row in self._root.walk()}
        messages: dict[str, str] = {}
        for problem in self.problems():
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
