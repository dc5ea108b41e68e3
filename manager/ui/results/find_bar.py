"""The search box of the result pane."""

from collections.abc import Iterator
from typing import Protocol

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from manager.ui import theme, widgets
from manager.ui.viewers.search import Search
from manager.ui.viewers.slicer import Slicer
from manager.ui.viewers.viewer import LEFT, RIGHT

LONGEST_QUERY = 200


class Searchable(Protocol):
    def find_text(self, query: str, *, backwards: bool, afresh: bool) -> Search: ...

    def drop_match(self) -> None: ...


class FindBar(QWidget):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._target: Searchable | None = None
        self._work = Slicer(self)
        self.box = widgets.search_box("Find in the result")
        self.box.setObjectName("resultFind")
        self.box.setMaxLength(LONGEST_QUERY)
        self.box.textChanged.connect(self._restart)
        self.state = widgets.label(tone="dim", font=theme.font(12))
        close = widgets.button("×", self._close, kind="link")
        close.setAccessibleName("Close the search")
        steps = (
            widgets.button("Previous", self.previous, kind="link"),
            widgets.button("Next", self.next, kind="link"),
        )
        self.setLayout(widgets.row(self.box, self.state, *steps, close, margins=(LEFT, 2, RIGHT, 0)))

    @property
    def busy(self) -> bool:
        return self._work.busy

    def aim(self, target: Searchable | None) -> None:
        self._work.stop()
        self._target = target
        self.state.clear()

    def open(self) -> None:
        self.show()
        self.box.setFocus()
        self.box.selectAll()

    def next(self) -> None:
        self._find(backwards=False, afresh=False)

    def previous(self) -> None:
        self._find(backwards=True, afresh=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._find(backwards=Qt.KeyboardModifier.ShiftModifier in event.modifiers(), afresh=False)
        else:
            event.ignore()

    def _close(self) -> None:
        self.aim(self._target)
        self.closed.emit()
        self.hide()

    def _restart(self) -> None:
        if self._target:
            self._target.drop_match()
        self._find(backwards=False, afresh=True)

    def _find(self, *, backwards: bool, afresh: bool) -> None:
        self.aim(self._target)
        if self._target and self.box.text():
            self._work.run(self._search(self._target, self.box.text(), backwards, afresh))

    def _search(self, target: Searchable, query: str, backwards: bool, afresh: bool) -> Iterator[None]:
        self.state.setText("Searching…")
        if (yield from target.find_text(query, backwards=backwards, afresh=afresh)):
            self.state.clear()
        elif not afresh and (yield from target.find_text(query, backwards=backwards, afresh=True)):
            self.state.setText("From the end" if backwards else "From the top")
        else:
            self.state.setText("No match")
