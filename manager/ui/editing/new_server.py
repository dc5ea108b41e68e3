"""Writes a small server project and adds it."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from manager.base.errors import DeckError
from manager.base.text import one_line, short_path
from manager.config import scaffold
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.model import Source
from manager.ui import theme
from manager.ui.editing import history
from manager.ui.editing.fields import Form, with_browse
from manager.ui.editing.rows import Line
from manager.ui.editing.saving_dialog import SavingDialog
from manager.ui.widgets import label

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class NewServerDialog(SavingDialog):
    def __init__(self, window: "MainWindow", source: Source) -> None:
        self.name = Line("Name", "my-server", mono=False)
        self.folder = Line("Folder to create it in")
        self.folder.put(short_path(window.workspace.folder))
        self._outcome = label(tone="dim", font=theme.font(12), wrap=True)
        form = Form()
        form.add("Name", self.name)
        form.add("Create in", with_browse(self.folder, "folder"))
        form.add("", self._outcome)
        about = "Writes a small Python project that runs with uv, and adds it to your servers."
        super().__init__(window, "New server", label(about, tone="dim", wrap=True), form, accept="Create")
        self.setObjectName("newServer")
        self._source = source
        self._created: dict[
            Path, Draft
        ] = {}  # so that a second try does not stumble on the first one's files
        self.name.textChanged.connect(self._show_outcome)
        self.folder.textChanged.connect(self._show_outcome)
        self._show_outcome()
        self.name.setFocus()

    async def save(self) -> None:
        name, project = self.name.text().strip(), self._project()
        if not name:
            raise DeckError("Give the server a name.")
        await asyncio.to_thread(operations.add, self._source, Draft(name, command="uv"))  # is the name free?
        if project not in self._created:
            self._created[project] = await asyncio.to_thread(scaffold.create, project, name)
        change = await asyncio.to_thread(operations.add, self._source, self._created[project])
        await history.write(self.main_window, change, f"Created {one_line(short_path(project))}.")

    def _project(self) -> Path:
        parent = Path(os.path.expanduser(self.folder.text().strip()))  # noqa: PTH111
        return self.main_window.workspace.folder / parent / (self.name.text().strip() or "my-server")

    def _show_outcome(self) -> None:
        self.error.hide()
        self._outcome.setText(f"The project goes in {one_line(short_path(self._project()))}")
