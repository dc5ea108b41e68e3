"""The usual form, on the arguments that a model asked for."""

from typing import Any

from PySide6.QtWidgets import QWidget

from manager.base.text import one_line
from manager.ui.dialogs import Dialog
from manager.ui.forms.value_editor import ValueEditor
from manager.ui.widgets import STRETCH, Pills, button, row
from manager.workspace.tools import Tool


class ArgumentsDialog(Dialog):
    def __init__(self, parent: QWidget, tool: Tool, arguments: dict[str, Any]) -> None:
        self.editor = ValueEditor(tool.input_schema)
        self.editor.form.set_value(arguments, exact=True)
        self.editor.setMinimumHeight(300)
        self._views = Pills("Form", "JSON")
        heading = f"Arguments of {one_line(tool.name, 60)}"
        super().__init__(parent, heading, row(STRETCH, self._views), self.editor, accept="Continue")
        self.setObjectName("agentArguments")
        self._anyway = button("Continue anyway", super().accept, kind="link")
        self.buttons.insertWidget(0, self._anyway)
        self._anyway.hide()
        self._views.chosen.connect(self._show_view)
        self.editor.changed.connect(self._anyway.hide)
        self.editor.submitted.connect(self.accept)
        self.editor.focus_first()

    def accept(self) -> None:
        if self.editor.problems():
            self.editor.reveal_problems()
            self._anyway.setHidden(not self.editor.can_encode())
        else:
            super().accept()

    def _show_view(self, view: int) -> None:
        self.editor.show_json(bool(view))
        self._views.buttons[self.editor.shows_json].setChecked(True)
