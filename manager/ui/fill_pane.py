"""One resource or prompt: what it is, its form, and the button that sends it."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from manager.base.text import one_line, size
from manager.ui import theme
from manager.ui.folding import LOW_PANE, FoldingText
from manager.ui.forms.form import Form
from manager.ui.viewers.json_view import JsonView
from manager.ui.widgets import STRETCH, ElidedLabel, Pills, button, column, row
from manager.workspace.fillable import Fillable
from manager.workspace.server import Server


class FillPane(QWidget):
    run_asked = Signal()
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: Form | None = None
        self.run_button = button("", self.run_asked.emit, kind="primary")
        self.buttons = row(self.run_button, STRETCH)
        self.foot = column(self.buttons, margins=(16, 6, 16, 12))
        self._shown: tuple[Server, Fillable] | None = None
        self._drafts: dict[tuple[str, str], dict[str, Any]] = {}
        self._name = ElidedLabel(font=theme.font(14, bold=True))
        self._facts = ElidedLabel(tone="dim", font=theme.font(12))
        self._description = FoldingText(folded_length=220)
        self._views = Pills("Form", "As listed")
        self._listed = JsonView()
        self._body = QWidget()
        self._body.setMinimumHeight(1)  # it gives way before the buttons do
        self._fields = column(self._listed, margins=(16, 6, 8, 0))
        self._body.setLayout(self._fields)
        title = row(self._name, self._facts, self._views)
        title.setStretchFactor(self._facts, 1)
        layout = column(column(title, self._description, margins=(16, 11, 12, 4), spacing=3), spacing=0)
        layout.addWidget(self._body, 1)
        layout.addLayout(self.foot)
        self.setLayout(layout)
        self.setMinimumWidth(280)
        self._views.chosen.connect(self._show_view)

    @property
    def values(self) -> dict[str, Any]:
        return self.form.value() if self.form else {}

    def show_item(self, server: Server, item: Fillable) -> None:
        if self._shown and self._shown[0] is server and self._shown[1].raw == item.raw:
            return  # listed again, unchanged: the person may be typing
        self.show_text(one_line(item.name or item.key) or "(no name)", item.description)
        self._shown = (server, item)
        length = item.get("size", int)
        facts = (
            one_line(item.get("mimeType", str, ""), 60),
            size(length) if 0 <= (length or -1) < 2**63 else "",
        )
        self._facts.setText(" · ".join(filter(None, facts)))
        if item.blanks:
            self.form = form = Form(item.input_schema, self._body)
            form.set_value(self._drafts.get((server.key, item.key), {}))
            form.set_completer(partial(self._complete, server, item))
            form.changed.connect(self._on_edit)
            form.submitted.connect(self.run_asked)
            self._fields.addWidget(form)
        self._show_view()

    def show_text(self, title: str = "", text: str = "") -> None:
        """With no item, and so no form."""
        self._shown = None
        if self.form:
            self.form.dispose()
            self.form = None
        self._name.setText(title)
        self._facts.setText("")
        self._description.set_text(text)
        self._show_view()

    def is_complete(self) -> bool:
        """If not, shows what is wrong."""
        if self.form and self.form.problems():
            self._views.buttons[0].click()
            self.form.reveal_problems()
            return False
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._description.keep_to_one_line(self.height() < LOW_PANE)

    async def _complete(self, server: Server, item: Fillable, pointer: str, text: str) -> list[str]:
        name = pointer.split("/")[1].replace("~1", "/").replace("~0", "~")
        return await item.complete(server, name, text, self.values)

    def _on_edit(self) -> None:
        if self._shown:
            self._drafts[self._shown[0].key, self._shown[1].key] = self.values
            self.edited.emit()

    def _show_view(self) -> None:
        as_listed = bool(self._shown and self._views.current)
        if self._shown and as_listed:
            self._listed.set_json(self._shown[1].raw)
        self._views.setVisible(self._shown is not None)
        self._listed.setVisible(as_listed)
        if self.form:
            self.form.setHidden(as_listed)
