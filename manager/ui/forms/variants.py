"""The dropdown that picks a union's variant."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QVBoxLayout

from manager.schema.containers import ObjectField, UnionField
from manager.schema.fields import OTHER_KIND, Field
from manager.schema.values import Unparsed
from manager.ui import theme
from manager.ui.forms.choices import Dropdown
from manager.ui.forms.description import Description
from manager.ui.forms.editor import ABSENT
from manager.ui.forms.scalars import as_text

if TYPE_CHECKING:
    from manager.ui.forms.row import Row


class VariantPicker(Dropdown):
    """What was entered for a variant comes back when it is picked again."""

    def __init__(self, field: UnionField, row: "Row", layout: QVBoxLayout) -> None:
        super().__init__(row, field.labels, theme.font(12))
        self._union, self._row = field, row
        self._left: dict[Field, Any] = {}
        self._about: Description | None = None
        self.setObjectName(f"variant:{row.pointer}")
        self.setAccessibleName(f"Variant of {row.name}")
        layout.addWidget(self)
        if any(variant.description for variant in field.variants):
            self._about = Description("", row)
            layout.addWidget(self._about)
        self.show_variant(row.variant)
        self.currentIndexChanged.connect(self._picked)
        self.entered.connect(row.context.submitted)

    def show_variant(self, variant: Field) -> None:
        with QSignalBlocker(self):
            self.choose(self._union.variants.index(variant))
        if self._about:
            self._about.describe(variant.description)
            self._about.setVisible(bool(variant.description))

    def _picked(self, index: int) -> None:
        row, variant = self._row, self._union.variants[index]
        entered = ABSENT if row.editor.is_blank() else row.value()
        if isinstance(entered, dict) and row.editor.rows():
            blank = {each.name for each in row.editor.rows() if not each.is_set()}
            entered = {name: part for name, part in entered.items() if name not in blank}
        self._left[row.variant] = entered
        row.pick(variant, _carried(entered, row.variant, variant, self._left.get(variant, ABSENT)))


def _carried(entered: Any, old: Field, new: Field, earlier: Any) -> Any:
    """What the new variant starts with: its earlier value, and whatever it shares with the old one."""
    if isinstance(new, ObjectField) and isinstance(entered, dict):
        shared = {
            name: part
            for name, part in entered.items()
            if name in new.names
            and (isinstance(part, Unparsed) or new.member(name).misfit(part) < OTHER_KIND)
        }
        return (earlier if isinstance(earlier, dict) else {}) | shared or ABSENT
    if earlier is ABSENT and entered is not ABSENT and old.plain and new.plain:
        value = new.read(as_text(entered))
        return ABSENT if isinstance(value, Unparsed) else value
    return earlier
