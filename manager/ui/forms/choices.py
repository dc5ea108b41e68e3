"""Editors that pick from what the schema lists: one option, or several."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QListView, QVBoxLayout, QWidget

from manager.schema.containers import ListField
from manager.schema.fields import ChoiceField
from manager.ui.forms.editor import ABSENT, Editor
from manager.ui.forms.scalars import ENTER_KEYS, entry_font, keep_font
from manager.ui.widgets import ElidedLabel, literal, restyle

if TYPE_CHECKING:
    from manager.ui.forms.row import Row

_MOST_CHECKS = 30
_MOST_MEASURED = 50


class Dropdown(QComboBox):
    entered = Signal()

    def __init__(self, parent: QWidget, labels: list[str], font: QFont) -> None:
        super().__init__(parent)
        self._font = font
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(1)  # a long option must not widen the form
        self.setPlaceholderText(labels[0])  # keeps the first item from becoming current
        if len(labels) <= _MOST_MEASURED:
            self.addItems(labels)
        else:  # for a short list, this costs more than it saves
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            view = cast(QListView, self.view())
            view.setUniformItemSizes(True)
            view.setLayoutMode(QListView.LayoutMode.Batched)
            self.setModel(QStringListModel(labels, self))

    def chosen(self) -> int:
        return max(self.currentIndex(), 0)

    def choose(self, index: int) -> None:
        if index != self.chosen():
            self.setCurrentIndex(index)

    def use_font(self, font: QFont) -> None:
        self._font = font
        if self.isVisible():
            keep_font(self, font)

    def showEvent(self, event: QShowEvent) -> None:
        """Qt builds the popup on a new font or current item, which would slow the opening of a long form."""
        keep_font(self, self._font)
        with QSignalBlocker(self):
            self.setCurrentIndex(self.chosen())
        super().showEvent(event)

    def showPopup(self) -> None:
        view = cast(QListView, self.view())
        view.setLayoutMode(QListView.LayoutMode.SinglePass)  # it has to scroll to the chosen item
        view.doItemsLayout()
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change what is sent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class ChoiceEditor(Editor[ChoiceField]):
    """The first item stands for no choice."""

    widget: Dropdown

    def __init__(self, field: ChoiceField, row: "Row") -> None:
        super().__init__(field, row)
        self._given = ABSENT  # it may spell an option another way
        self.widget = Dropdown(row, ["not sent", *field.labels], entry_font(blank=True))
        self.widget.currentIndexChanged.connect(row.edited)
        self.widget.entered.connect(row.context.submitted)

    def is_blank(self) -> bool:
        return not self.widget.chosen()

    def value(self) -> Any:
        if self.is_blank():
            return self.field.options[0] if self.field.empty else ABSENT
        index = self.widget.currentIndex() - 1
        is_given = self._given is not ABSENT and self.field.index(self._given) == index
        return self._given if is_given else self.field.options[index]

    def set_value(self, value: Any) -> None:
        self._given = value
        index = None if value is ABSENT else self.field.index(value)
        self.widget.choose(0 if index is None else index + 1)

    def set_placeholder(self, text: str) -> None:
        if text:
            self.widget.setItemText(0, text)
        if not self.widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            self.widget.setProperty("tone", "dim" if text else "")
        elif self.widget.property("tone") != "error":
            restyle(self.widget, tone="dim" if text else "")
        self.widget.use_font(entry_font(blank=bool(text)))


class _Check(QCheckBox):
    def __init__(self, label: str, parent: QWidget, submit: Callable[[], None]) -> None:
        super().__init__(literal(label), parent)
        self._submit = submit
        self.setMinimumWidth(1)
        self.setFont(entry_font(blank=False))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._submit()
        else:
            super().keyPressEvent(event)


class ChecksEditor(Editor[ListField]):
    """A box for each option. They are sent in the order ticked."""

    roomier = "As rows"

    def __init__(self, field: ListField, row: "Row") -> None:
        super().__init__(field, row)
        self._item = cast(ChoiceField, field.item)
        self._ticked: dict[int, Any] = {}
        self.widget = QWidget(row)
        layout = QVBoxLayout(self.widget)
        layout.setContentsMargins(2, 0, 0, 0)
        layout.setSpacing(4)
        self._note = ElidedLabel(tone="dim", font=entry_font(blank=True))
        self._boxes = [_Check(label, self.widget, row.context.submitted) for label in self._item.labels]
        for index, box in enumerate(self._boxes):
            box.toggled.connect(partial(self._tick, index))
            layout.addWidget(box)
        layout.addWidget(self._note)

    @classmethod
    def draws(cls, field: ListField, name: str) -> bool:
        item = field.item
        is_choice = isinstance(item, ChoiceField) and 0 < len(item.options) <= _MOST_CHECKS
        return is_choice and not field.prefix and item.kind != "boolean"

    @classmethod
    def shows(cls, field: ListField, value: object) -> bool:
        if not isinstance(value, list) or len(value) > _MOST_CHECKS:
            return False
        indexes = set(map(cast(ChoiceField, field.item).index, value))
        return None not in indexes and len(indexes) == len(value)

    def is_blank(self) -> bool:
        return not self._ticked

    def value(self) -> Any:
        return list(self._ticked.values())

    def set_value(self, value: Any) -> None:
        ticked = {self._item.index(item) or 0: item for item in ([] if value is ABSENT else value)}
        for index, box in enumerate(self._boxes):
            box.setChecked(index in ticked)
        self._ticked = ticked

    def set_placeholder(self, text: str) -> None:
        self._note.setText(text)
        self._note.setVisible(bool(text))

    def stops(self) -> Iterator[QWidget]:
        yield from self._boxes

    def _tick(self, index: int, ticked: bool) -> None:
        if ticked:
            self._ticked[index] = self._item.options[index]
        else:
            del self._ticked[index]
        self.row.edited()
