"""Ctrl+K: type a few letters of any action, server or tool."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from manager.ui import theme
from manager.ui.widgets import column, label, search_box

MOST_SHOWN = 60
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Command:
    title: str
    keys: str
    run: Callable[[], object]


def _rank(title: str, words: list[str]) -> tuple[bool, bool, bool]:
    """Lowest is best: the very name, then its start, then the starts of words, then letters inside them."""
    name, typed = title.rpartition(": ")[2].partition(" (")[0], " ".join(words)
    return name != typed, not name.startswith(typed), not all(f" {word}" in f" {title}" for word in words)


class Palette(QFrame):
    def __init__(self, window: QWidget, commands: Sequence[Command]) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setObjectName("palette")
        self.setProperty("kind", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._commands = commands
        self._matching: list[Command] = []
        self._search = search_box("Type a command, or the name of a server or tool")
        self._list = QTreeWidget()
        self._list.setAccessibleName("Commands")
        self._list.setColumnCount(2)
        self._list.setHeaderHidden(True)
        self._list.setRootIsDecorated(False)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._list.header().resizeSection(1, 130)
        self._nothing = label("Nothing matches. Try fewer letters.", tone="dim")
        self.setLayout(column(self._search, self._nothing, self._list, margins=(8, 8, 8, 8)))
        self.resize(560, 380)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 60)))
        self._search.textChanged.connect(self._show)
        self._search.returnPressed.connect(self._run)
        self._list.itemClicked.connect(self._run)
        self._show()
        self._search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            self._list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        words = self._search.text().casefold().split()
        matching = (c for c in self._commands if all(word in c.title.casefold() for word in words))
        self._matching = sorted(matching, key=lambda c: _rank(c.title.casefold(), words))[:MOST_SHOWN]
        self._list.clear()
        for command in self._matching:
            item = QTreeWidgetItem(self._list, [command.title, command.keys])
            item.setForeground(1, theme.color("dim"))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._list.setCurrentIndex(self._list.model().index(0, 0))
        self._nothing.setVisible(not self._matching)

    def _run(self) -> None:
        if self._matching:
            self.close()
            self._matching[self._list.currentIndex().row()].run()
