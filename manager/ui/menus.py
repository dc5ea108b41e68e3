"""Turns the table of actions into the menu bar."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from manager.base.tasks import spawn
from manager.base.text import short_path
from manager.ui.action import Action
from manager.ui.actions import ACTIONS
from manager.ui.halves import SERVER, TRAFFIC
from manager.ui.widgets import literal

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

_HALVES = {"Tool": SERVER, "Agent": SERVER, "Traffic": TRAFFIC}  # where a menu's actions show their effect


def keys_of(item: QAction) -> str:
    return item.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self._letters: set[str] = set()
        self.items = [(action, self._add(action)) for action in ACTIONS]
        self._recent = QMenu("Open recent", window)
        self._recent.aboutToShow.connect(self._list_recent)
        file_items = self.menu("File").actions()
        self.menu("File").insertMenu(
            file_items[file_items.index(self.item("Open folder…")) + 1], self._recent
        )
        for menu in self._menus.values():
            menu.aboutToShow.connect(self._refresh)
        for path in self._menus:
            if "/" not in path:
                self._menus[path].aboutToHide.connect(self._enable_all)

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            holder = self.menu(parent) if parent else self._window.menuBar()
            self._menus[path] = holder.addMenu(title if parent else self._with_letter(title))
        return self._menus[path]

    def item(self, title: str) -> QAction:
        return next(item for action, item in self.items if action.title == title)

    def _with_letter(self, title: str) -> str:
        """Marks the first letter that opens no other menu with Alt."""
        letter = next(letter for letter in title if letter.lower() not in self._letters)
        self._letters.add(letter.lower())
        return title.replace(letter, f"&{letter}", 1)

    def _refresh(self) -> None:
        for action, item in self.items:
            item.setEnabled(action.enabled(self._window))
            item.setText(literal(action.title_in(self._window)))
            if action.checked:
                item.setChecked(action.checked(self._window))

    def _enable_all(self) -> None:
        """Items are greyed only while a menu shows. A shortcut asks its action when it is pressed."""
        for _, item in self.items:
            item.setEnabled(True)

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in self._window.workspace.settings.recent_folders:
            self._recent.addAction(literal(short_path(folder)), partial(self._window.open_folder, folder))
        if self._recent.isEmpty():
            self._recent.addAction("No folders yet").setEnabled(False)

    def _add(self, action: Action) -> QAction:
        menu = self.menu(action.menu)
        if action.opens_group:
            menu.addSeparator()
        item = menu.addAction(action.title)
        item.setShortcuts([QKeySequence(keys) for keys in action.keys])
        item.setCheckable(action.checked is not None)
        item.triggered.connect(lambda: self._run(action))
        return item

    def _run(self, action: Action) -> None:
        if not action.enabled(self._window):
            return
        if (half := _HALVES.get(action.menu.partition("/")[0])) is not None:
            self._window.halves.reveal(half)
        work = action.run(self._window)
        if asyncio.iscoroutine(work):
            self._window.keychain_notice.follow(spawn(work))
