"""One tool: what it is, its form, the exact arguments, and Run."""

from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from manager.base.secret_names import is_secret_name
from manager.base.text import one_line, printable
from manager.schema.values import preview
from manager.ui import theme
from manager.ui.folding import LOW_PANE, FoldingText
from manager.ui.forms.value_editor import ValueEditor
from manager.ui.saved.buttons import SavedButtons
from manager.ui.viewers.json_view import JsonView
from manager.ui.widgets import (
    STRETCH,
    ElidedLabel,
    Pills,
    badge,
    button,
    column,
    panel,
    restyle,
    row,
    tooltip,
)
from manager.workspace.server import Server
from manager.workspace.tools import Tool
from manager.workspace.workspace import Workspace

FORM, JSON, SCHEMA = range(3)
MOST_BADGES = 4
ROOM_FOR_BADGE = 380  # beside the name
BUTTON_GAPS = 56  # with the margins


class ToolPane(QWidget):
    run_asked = Signal()
    send_anyway_asked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.form: ValueEditor | None = None
        self.run_button = button("Run  Ctrl+Enter", self.run_asked.emit, kind="primary")
        self.run_button.setObjectName("run")
        self.run_button.setAccessibleName("Run")
        self.saved = SavedButtons(workspace)
        self.more = button("⋯")
        self.more.setAccessibleName("More tool actions")
        self._drafts = workspace.drafts
        self._shown: tuple[Server, Tool] | None = None
        self._name = ElidedLabel(font=theme.font(14, bold=True))
        self._verb = "Run"
        self._title_badge = badge()
        self._badges = [badge() for _ in range(MOST_BADGES)]
        self._description = FoldingText()
        self._views = Pills("Form", "JSON", "Schema")
        self._schema = JsonView()
        self._pages = QStackedWidget()
        self._pages.setContentsMargins(16, 6, 8, 0)
        self._pages.setMinimumHeight(1)  # it gives way before the buttons do
        self._pages.addWidget(self._schema)
        self._preview = ElidedLabel(tone="dim", font=theme.mono())
        self._preview.setObjectName("arguments")
        self._objection = ElidedLabel(tone="error", font=theme.font(12))
        send_anyway = button("Send anyway", self.send_anyway_asked.emit, kind="link")
        send_anyway.setObjectName("sendAnyway")
        self._anyway = panel(row(self._objection, send_anyway, STRETCH))
        self._other_badges = panel(row(*self._badges, STRETCH, margins=(0, 2, 0, 2), spacing=6))
        title = row(self._name, self._title_badge, STRETCH, self._views)
        buttons = row(self.run_button, self.saved, self.more, STRETCH)
        self.setMinimumWidth(290)
        self.setLayout(
            column(
                column(title, self._description, self._other_badges, margins=(16, 11, 12, 4), spacing=3),
                self._pages,
                panel(
                    column(self._anyway, self._preview, buttons, margins=(16, 6, 16, 8), spacing=6),
                    "overlined",
                ),
                spacing=0,
            )
        )
        self._anyway.hide()
        self._views.chosen.connect(self._show_view)

    def show_tool(self, server: Server, tool: Tool) -> None:
        same = self._shown and self._shown[0] is server and self._shown[1].raw == tool.raw
        if same:  # listed again, unchanged: the person may be typing
            return
        self.clear()
        self._shown = (server, tool)
        self._name.setText(one_line(tool.name) or "(no name)")
        self._show_badges()
        about = (
            tool.description if tool.name else "The server gave this tool no name, so it cannot be called."
        )
        self._description.set_text(about)
        self._description.setVisible(bool(about))
        self.form = ValueEditor(tool.input_schema, self._pages)
        if draft := self._drafts.get(server, tool.name):
            self.form.set_value(draft)
        self.form.changed.connect(self._on_edit)
        self.form.submitted.connect(self.run_asked)
        self.form.reshaped.connect(self._order_tabs)
        self._pages.addWidget(self.form)
        self.saved.show_tool(server, tool.name, self.arguments)
        self._show_preview()
        self._show_view()
        self._order_tabs()

    def show_verb(self, verb: str) -> None:
        if verb != self._verb:
            self._verb = verb
            self._fit_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._description.keep_to_one_line(self.height() < LOW_PANE)
        self._show_badges()
        self._fit_buttons()

    def clear(self) -> None:
        self._shown = None
        self._anyway.hide()
        if self.form:
            self._pages.removeWidget(self.form)
            self.form.dispose()
            self.form = None

    def arguments(self) -> dict[str, object] | None:
        """None, with the error shown, while some text makes no JSON value."""
        if self.form and not self.form.can_encode():
            self._reveal_problems(self.form)
        return self.form.value() if self.form and self.form.can_encode() else None

    def valid_arguments(self) -> dict[str, object] | None:
        """None, with the errors shown and Send anyway offered, unless they fit the schema."""
        if not self.form:
            return None
        problems = self.form.problems()
        self._anyway.setVisible(bool(problems) and self.form.can_encode())
        if not problems:
            return self.form.value()
        self._objection.setText("✕ The arguments do not fit the tool's schema.")
        self._reveal_problems(self.form)
        return None

    def _reveal_problems(self, form: ValueEditor) -> None:
        self._views.buttons[JSON if form.shows_json else FORM].click()
        form.reveal_problems()

    def _fit_buttons(self) -> None:
        """The shortcut's hint goes first, then Save call. The menu beside them has both."""
        buttons = (self.run_button, self.saved.save_button, self.saved.list_button, self.more)
        for text in (f"{self._verb}  Ctrl+Enter", self._verb):
            self.run_button.setText(text)
            if fits := sum(each.sizeHint().width() for each in buttons) + BUTTON_GAPS <= self.width():
                break
        self.saved.save_button.setVisible(fits)

    def _show_badges(self) -> None:
        marks = _marks(self._shown[1]) if self._shown else []
        beside_name = self.width() >= ROOM_FOR_BADGE
        places = [self._title_badge, *self._badges][0 if beside_name else 1 :]
        self._title_badge.setVisible(beside_name)
        for place, widget in enumerate(places):
            widget.setVisible(place < len(marks))
            if place < len(marks):
                word, tone, meaning = marks[place]
                widget.setText(word)
                widget.setToolTip(tooltip(f"The server says: {meaning}"))
                restyle(widget, tone=tone)
        self._other_badges.setVisible(len(marks) > beside_name and self.height() >= LOW_PANE)

    def _on_edit(self) -> None:
        if self.form and self._shown:
            server, tool = self._shown
            self._drafts.put(server, tool.name, self.form.value())
            self._anyway.hide()
            self._show_preview()

    def _show_preview(self) -> None:
        if self.form and self._shown:
            marked = self._shown[1].marked_secret
            shown = preview(self.form.value(), 2000, lambda name: name in marked or is_secret_name(name))
            self._preview.setText(printable(shown))

    def _show_view(self) -> None:
        if not (self.form and self._shown):
            return
        view = self._views.current
        if view == SCHEMA:
            self._schema.set_json(self._shown[1].raw)
        elif not self.form.show_json(view == JSON):
            self._views.buttons[JSON if self.form.shows_json else FORM].setChecked(True)
        self._pages.setCurrentWidget(self._schema if view == SCHEMA else self.form)

    def _order_tabs(self) -> None:
        if self.form:
            stops = self.form.tab_stops()
            after = (self.run_button, *self.saved.findChildren(type(self.more)), self.more)
            for first, second in pairwise((self._views.buttons[-1], *stops, *after)):
                QWidget.setTabOrder(first, second)


def _marks(tool: Tool) -> list[tuple[str, str, str]]:
    hints = tool.annotations
    marks = (
        (tool.read_only, "read-only", "ok", "it changes nothing."),
        (tool.destructive, "destructive", "error", "it may delete or overwrite things."),
        (hints.get("idempotentHint") is True, "idempotent", "dim", "a repeated call changes nothing more."),
        (hints.get("openWorldHint") is True, "open world", "dim", "it reaches outside systems."),
        (
            tool.get("execution", dict, {}).get("taskSupport") == "required",
            "task",
            "dim",
            "it runs as a task.",
        ),
    )
    return [(word, tone, meaning) for shown, word, tone, meaning in marks if shown]
