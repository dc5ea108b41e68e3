"""Changes that need one answer: a new name, another file, or which secret."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QWidget

from manager.config.editing.operations import Change
from manager.ui.editing.fields import Form
from manager.ui.editing.preview import Preview
from manager.ui.editing.rows import Line
from manager.ui.editing.saving_dialog import ChangeDialog, Plan
from manager.ui.widgets import label

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class OneFieldDialog(ChangeDialog):
    def __init__(
        self,
        window: "MainWindow",
        heading: str,
        field: tuple[str, Line | QComboBox],
        *,
        plan: Callable[[], Plan],
        accept: str,
        news: str,
        remark: str = "",
    ) -> None:
        form, preview = Form(), Preview()
        form.add(*field)
        remarks: list[QWidget] = [label(remark, tone="dim", wrap=True)] if remark else []
        super().__init__(window, heading, *remarks, form, preview, preview=preview, accept=accept)
        self.setObjectName("change")
        self.resize(700, 480)
        self.field = field[1]
        self._plan, self._news = plan, news
        changed = self.field.textChanged if isinstance(self.field, Line) else self.field.currentIndexChanged
        changed.connect(self.fields_changed)
        self.field.setFocus()

    def plan(self) -> Plan:
        return self._plan()

    def news(self, change: Change) -> str:
        return self._news
