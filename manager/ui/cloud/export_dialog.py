"""Turns ticked tools of local servers into repository JSON or a custom agent file."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from manager.base.errors import DeckError
from manager.base.files import write_atomically
from manager.base.tasks import spawn
from manager.base.text import one_line, printable, short_path
from manager.config.cloud.agent_files import agent_paths
from manager.config.cloud.export import agent_file, agent_path, repository_json
from manager.ui import theme
from manager.ui.cloud.export_picker import ExportPicker
from manager.ui.dialogs import Dialog
from manager.ui.editing.rows import Line
from manager.ui.viewers.text_view import TextView
from manager.ui.widgets import STRETCH, Pills, button, column, label, panel, restyle, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


def open_export(window: "MainWindow") -> None:
    """There is one to a window, so the ticks are still there when it opens again."""
    dialog = window.findChild(ExportDialog) or ExportDialog(window)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
    dialog.refresh()


class ExportDialog(Dialog):
    def __init__(self, window: "MainWindow") -> None:
        self.picker = ExportPicker(window.workspace)
        self.format = Pills("Repository JSON", "Custom agent file")
        self.name = Line("Agent's name", "Name, such as reviewer", mono=False)
        self.description = Line("Agent's description", "Description: what it is for", mono=False)
        self._agent_fields = panel(row(self.name, self.description))
        self.output = TextView()
        self.output.setObjectName("exported")
        self.output.setAccessibleName("The exported text")
        self.secrets = label(font=theme.font(12), wrap=True)
        self.notes = label(font=theme.font(12), wrap=True)
        self.outcome = label(tone="ok", font=theme.font(12))
        card = panel(column(self.output, margins=(6, 6, 6, 6)), "card")
        remarks = QScrollArea(widgetResizable=True)
        remarks.setAccessibleName("Secrets to create, and notes")
        remarks.setWidget(panel(column(self.secrets, self.notes, STRETCH, spacing=6)))
        remarks.setFixedHeight(130)
        result = column(row(self.format, STRETCH), self._agent_fields, card, remarks)
        result.setStretchFactor(card, 1)
        body = row(panel(column(self.picker, margins=(1, 1, 1, 4)), "card"), result, spacing=16)
        body.setStretch(0, 2)
        body.setStretch(1, 3)
        about = "Tick as few tools as will do: the cloud agent calls them without asking."
        super().__init__(window, "Export for the cloud agent", label(about, tone="dim"), body)
        self.setObjectName("cloudExport")
        self.setWindowModality(Qt.WindowModality.NonModal)
        self.resize(1080, 640)
        self.save = button("Save in .github/agents", lambda: spawn(self._save()))
        self.copy = button("Copy", self._copy, kind="primary")
        self.buttons.insertWidget(0, self.outcome)
        self.buttons.addWidget(self.save)
        self.buttons.addWidget(self.copy)
        self.text = ""  # empty while there is nothing to copy or save
        self._workspace = window.workspace
        self._exporting: asyncio.Task[None] | None = None
        for changed in (self.picker.changed, self.format.chosen, self.name.textChanged):
            changed.connect(self.refresh)
        self.description.textChanged.connect(self.refresh)
        self._workspace.listed.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self._offer("")
        self.outcome.clear()
        for part in (self._agent_fields, self.save):
            part.setVisible(self._as_agent)
        if self._exporting:
            self._exporting.cancel()
        self._exporting = spawn(self._export())

    @property
    def _as_agent(self) -> bool:
        return self.format.current == 1

    async def _export(self) -> None:
        choices = [(server.definition, names) for server, names in self.picker.chosen()]
        name, description = self.name.text().strip(), self.description.text().strip()
        if not choices:
            return self._show_nothing("Tick a tool to export its server.", "dim")
        if self._as_agent and not name:
            return self._show_nothing("Give the agent a name.", "dim")
        try:
            if self._as_agent:
                exported = await asyncio.to_thread(agent_file, name, description, choices)
            else:
                exported = await asyncio.to_thread(repository_json, choices)
        except DeckError as error:
            return self._show_nothing(f"✗ {printable(str(error)[:600])}", "error")
        self.output.set_text(exported.text)
        self._offer(exported.text)
        self.secrets.show()
        self.secrets.setText(f"Secrets to create: {printable(', '.join(exported.secrets)) or 'none'}")
        return self._say("\n".join(f"△ {one_line(note, 400)}" for note in exported.notes), "warn")

    def _show_nothing(self, why: str, tone: str) -> None:
        self.output.clear()
        self.secrets.hide()
        self._say(why, tone)

    def _say(self, text: str, tone: str) -> None:
        self.notes.setText(text)
        self.notes.setVisible(bool(text))
        restyle(self.notes, tone=tone)

    def _offer(self, text: str) -> None:
        self.text = text
        self.copy.setEnabled(bool(text))
        self.save.setEnabled(bool(text))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text)
        self.outcome.setText("✓ Copied.")

    async def _save(self) -> None:
        data, folder = self.text.encode(), self._workspace.folder
        path = folder / agent_path(self.name.text())
        # NAME.md would be the same agent.
        path = (await asyncio.to_thread(agent_paths, folder)).get(path.name.removesuffix(".agent.md"), path)
        try:
            if not await asyncio.to_thread(_create, path, data):
                if path.is_symlink():
                    raise DeckError(f"{path} is a link to another file. Choose another name.")
                if not await _may_replace(self, path):
                    return
                await asyncio.to_thread(write_atomically, path, data)
        except OSError as error:
            raise DeckError(f"Cannot write {path}: {error.strerror}.") from None
        self.outcome.setText(f"✓ Saved .github/agents/{one_line(path.name, 60)}")


def _create(path: Path, data: bytes) -> bool:
    """False if there is such a file already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        return False
    return True


async def _may_replace(parent: QWidget, path: Path) -> bool:
    loss = f"{short_path(path)} exists. All that it holds, its instructions too, would be lost."
    dialog = Dialog(parent, f"Replace {one_line(path.name, 60)}?", label(loss, wrap=True), accept="Replace")
    dialog.setObjectName("replace")
    dialog.cancel_button.setFocus()
    return await dialog.ask()
