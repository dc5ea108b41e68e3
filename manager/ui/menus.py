"""Turns the table of actions into the menu bar."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from manager.base.tasks import spawn
from manager.ui.action import Action
from manager.ui.actions import ACTIONS

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self.items = [(action, self._add(action)) for action in ACTIONS]

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            holder = self.menu(parent) if parent else self._window.menuBar()
            self._menus[path] = holder.addMenu(title if parent else f"&{title}")
        return self._menus[path]

    def refresh(self) -> None:
        for action, item in self.items:
            item.setEnabled(action.enabled(self._window))
            if action.checked:
                item.setChecked(action.checked(self._window))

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
        work = action.run(self._window)
        if asyncio.iscoroutine(work):
            spawn(work)
        self.refresh()
