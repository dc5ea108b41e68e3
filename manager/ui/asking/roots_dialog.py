"""The folders that a server is told it may work in."""

from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from manager.base.tasks import spawn
from manager.base.text import one_line, short_path
from manager.ui.dialogs import Dialog, choose_path
from manager.ui.widgets import STRETCH, button, column, label, panel, row, tooltip
from manager.workspace.hosting import roots_of
from manager.workspace.server import Server

_ABOUT = (
    "The server gets these folders when it asks for roots. Some servers, such as the reference filesystem "
    "server, then use them in place of the folders in their config."
)


class RootsDialog(Dialog):
    def __init__(self, parent: QWidget, server: Server) -> None:
        self.roots = roots_of(server.definition, server.context)
        self._folder = server.context.folder.absolute()
        self._list = QListWidget()
        self._list.setObjectName("rootList")
        self._list.setAccessibleName("Roots")
        self._empty = label("No roots: the server gets an empty list.", tone="dim")
        self._add_open = button("Add the open folder", lambda: self._add(self._folder))
        self._add_open.setObjectName("addOpenFolder")
        self._add_open.setToolTip(tooltip(str(self._folder)))
        self._remove = button("Remove", self._remove_current)
        self._remove.setObjectName("removeRoot")
        super().__init__(
            parent,
            f"Roots of {one_line(server.name, 60)}",
            label(_ABOUT, tone="dim", wrap=True),
            panel(column(self._empty, self._list, margins=(8, 8, 8, 8)), "card"),
            row(
                self._add_open, button("Add a folder…", lambda: spawn(self._browse())), self._remove, STRETCH
            ),
            accept="Save",
        )
        self.setObjectName("roots")
        self._show()

    async def _browse(self) -> None:
        if folder := await choose_path(self, "Add a root", self._folder, kind="folder"):
            self._add(folder)

    def _add(self, folder: Path) -> None:
        if folder not in self.roots:
            self.roots.append(folder)
            self._show()

    def _remove_current(self) -> None:
        del self.roots[self._list.currentRow()]
        self._show()

    def _show(self) -> None:
        self._list.clear()
        self._list.addItems([short_path(root) for root in self.roots])
        self._list.setCurrentRow(len(self.roots) - 1)
        self._empty.setHidden(bool(self.roots))
        self._remove.setEnabled(bool(self.roots))
        self._add_open.setEnabled(self._folder not in self.roots)
