"""One tool: what it is, its form, the exact arguments, and Run."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from manager.base.text import one_line, printable
from manager.schema.values import encode, preview
from manager.ui import theme
from manager.ui.forms.form import Form
from manager.ui.viewers.json_view import JsonView
from manager.ui.widgets import STRETCH, ElidedLabel, Pills, badge, button, column, label, restyle, row
from manager.workspace.server import Server
from manager.workspace.tools import Tool

FORM, ARGUMENTS, SCHEMA = range(3)
FOLDED_DESCRIPTION = 220


class ToolPane(QWidget):
    run_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: Form | None = None
        self.run_button = button("Run  Ctrl+Enter", self.run_asked.emit, kind="primary")
        self.run_button.setObjectName("run")
        self.run_button.setAccessibleName("Run")
        self._shown: tuple[Server, Tool] | None = None
        self._name = ElidedLabel(font=theme.font(14, bold=True))
        self._badge = badge()
        self._description = label(tone="dim", wrap=True)
        self._views = Pills("Form", "JSON", "Schema")
        self._json = JsonView()
        self._pages = QStackedWidget()
        self._pages.setContentsMargins(16, 6, 8, 0)
        self._pages.addWidget(self._json)
        self._preview = ElidedLabel(tone="dim", font=theme.mono())
        self._preview.setObjectName("arguments")
        title = row(self._name, self._badge, STRETCH, self._views)
        self.setMinimumWidth(280)
        self.setLayout(
            column(
                column(title, self._description, margins=(16, 11, 12, 4), spacing=3),
                self._pages,
                column(self._preview, row(self.run_button, STRETCH), margins=(16, 6, 16, 12)),
                spacing=0,
            )
        )
        self._views.chosen.connect(self._show_view)

    def show_tool(self, server: Server, tool: Tool) -> None:
        same = self._shown and self._shown[0] is server and self._shown[1].raw == tool.raw
        self._shown = (server, tool)
        if same:
            return  # listed again, unchanged: the person may be typing
        self._name.setText(one_line(tool.name) or "(no name)")
        self._badge.setText("read-only" if tool.read_only else "destructive")
        self._badge.setVisible(tool.read_only or tool.destructive)
        restyle(self._badge, tone="ok" if tool.read_only else "error")
        about = (
            tool.description if tool.name else "The server gave this tool no name, so it cannot be called."
        )
        self._description.setText(printable(one_line(about, FOLDED_DESCRIPTION)))
        self._description.setVisible(bool(about))
        self.clear_form()
        self.form = Form(tool.input_schema, self._pages)
        if tool.name in server.drafts:
            self.form.set_value(server.drafts[tool.name])
        self.form.changed.connect(self._on_edit)
        self.form.submitted.connect(self.run_asked)
        self._pages.addWidget(self.form)
        self._show_preview()
        self._show_view()

    def clear_form(self) -> None:
        if self.form:
            self._pages.removeWidget(self.form)
            self.form.setParent(None)
            self.form.deleteLater()
            self.form = None

    def clear(self) -> None:
        self._shown = None
        self.clear_form()

    def show_form(self) -> None:
        self._views.buttons[FORM].click()

    def _on_edit(self) -> None:
        if self.form and self._shown:
            server, tool = self._shown
            server.drafts[tool.name] = self.form.value()
            self._show_preview()

    def _show_preview(self) -> None:
        if self.form:
            self._preview.setText(printable(preview(self.form.value(), 2000)))

    def _show_view(self) -> None:
        if not (self.form and self._shown):
            return
        view = self._views.current
        if view != FORM:
            self._json.set_json(encode(self.form.value()) if view == ARGUMENTS else self._shown[1].raw)
        self._pages.setCurrentWidget(self.form if view == FORM else self._json)
