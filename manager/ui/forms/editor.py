"""What every editor offers to the row that holds it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from PySide6.QtCore import QRegularExpression
from PySide6.QtWidgets import QWidget

from manager.schema.fields import Field

if TYPE_CHECKING:
    from manager.ui.forms.completion import Completions
    from manager.ui.forms.row import Row

ABSENT: Any = object()  # the value of a field that is not sent
SPARE_ROWS = 60
_ANY_NAME = QRegularExpression(".")

F = TypeVar("F", bound=Field)
Offers = dict[str, Callable[[], object]]  # by the title of the link


@dataclass
class Context:
    """What all the rows of one form share."""

    editors_for: Callable[[Field, str], list[type["Editor[Any]"]]]
    changed: Callable[[], None]
    reshaped: Callable[[], None]  # controls came or went
    submitted: Callable[[], None]
    waiting: set["Row"]  # hidden, for the form to dress and show a few at a time
    at_once: float = math.inf  # how many more rows are made whole; the rest wait
    completions: "Completions | None" = None
    spare_rows: int = SPARE_ROWS  # how many more nested rows may open unasked


class Editor(ABC, Generic[F]):
    """The controls for one value. The row around it deals with unset, null and empty.

    Make each widget with its parent: under a style sheet, moving it there later costs more than making it.
    """

    widget: QWidget
    roomier = ""  # the title of the link to the next editor for its field

    def __init__(self, field: F, row: "Row") -> None:
        self.field = field
        self.row = row

    @classmethod
    def draws(cls, field: F, name: str) -> bool:
        return True

    @classmethod
    def shows(cls, field: F, value: object) -> bool:
        """Whether it would give the value back unchanged."""
        return field.holds(value)

    @abstractmethod
    def is_blank(self) -> bool:
        """Whether nothing has been entered."""

    @abstractmethod
    def value(self) -> Any:
        """When blank, the empty value of its kind, or ABSENT if there is none."""

    @abstractmethod
    def set_value(self, value: Any) -> None:
        """Takes a value that it `shows`, or ABSENT to go blank."""

    @abstractmethod
    def set_placeholder(self, text: str) -> None:
        """Says what being blank means; "" once it is not."""

    def offers(self) -> Offers:
        return {}

    def unfold(self) -> None:
        """Shows its first rows, if it has any and they are folded."""
        return

    def rows(self) -> list["Row"]:
        return []

    def stops(self) -> Iterator[QWidget]:
        """Its controls, in Tab order."""
        yield self.widget


def discard(widget: QWidget) -> None:
    """Qt deletes it later; until then it must not be found by name."""
    withdraw(widget)
    widget.deleteLater()


def withdraw(widget: QWidget) -> None:
    for each in (widget, *widget.findChildren(QWidget, _ANY_NAME)):
        each.setObjectName("")
    widget.hide()
