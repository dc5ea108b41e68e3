"""The settings that belong to no one server."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QFormLayout, QLayout, QLineEdit

from manager.base.folders import config_folder, data_folder
from manager.base.text import short_path
from manager.ui import theme
from manager.ui.dialogs import Dialog
from manager.ui.widgets import STRETCH, ElidedLabel, button, column, label, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow

MEGABYTE = 1_000_000
LEAST_MEGABYTES, MOST_MEGABYTES = 10, 1_000_000


class SettingsDialog(Dialog):
    def __init__(self, window: "MainWindow") -> None:
        form = QFormLayout(horizontalSpacing=18, verticalSpacing=12)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        super().__init__(window, "Settings", form, accept="Save")
        self.setObjectName("settings")
        self._workspace = workspace = window.workspace
        self.theme = QComboBox()
        self.theme.setAccessibleName("Theme")
        for choice, title in theme.CHOICES.items():
            self.theme.addItem(title, choice)
        self.theme.setCurrentIndex(max(0, self.theme.findData(workspace.settings.get(theme.SETTING))))
        self.keep = QCheckBox("Keep traffic, calls and form values on disk")
        self.keep.setChecked(workspace.keeps_on_disk)
        self.limit = QLineEdit(str(max(1, round(workspace.traffic.max_bytes / MEGABYTE))))
        self.limit.setAccessibleName("Traffic limit in megabytes")
        self.limit.setFixedWidth(90)
        self.limit.setValidator(QIntValidator(LEAST_MEGABYTES, MOST_MEGABYTES, self))
        self._first_limit = self.limit.text()
        self.limit.textChanged.connect(self._check_limit)
        model = button("Choose model…", window.menus.item("Choose model…").trigger)
        forced = os.environ.get(theme.VARIABLE, "").lower() in theme.CHOICES
        overruled = f"{theme.VARIABLE} is set, and overrules this." if forced else ""
        span = f"From {LEAST_MEGABYTES} to {MOST_MEGABYTES:,}. Past it the oldest go; pinned records stay."
        form.addRow("Theme", _noted(row(self.theme, STRETCH), overruled))
        form.addRow("Recording", _noted(row(self.keep), "What is stored already stays until you clear it."))
        form.addRow("Traffic limit", _noted(row(self.limit, label("MB"), STRETCH), span))
        form.addRow("Agent", row(model, STRETCH))
        form.addRow("Settings are in", _folder(config_folder(), "settings"))
        form.addRow("Records are in", _folder(data_folder(), "records"))
        self.setTabOrder(self.cancel_button, self.accept_button)
        self.setTabOrder(self.accept_button, self.theme)
        self.accept_button.setDefault(True)
        self.theme.setFocus()

    async def edit(self) -> None:
        if not await self.ask():
            return
        workspace, choice = self._workspace, self.theme.currentData()
        if self.keep.isChecked() != workspace.keeps_on_disk:
            workspace.keep_on_disk(self.keep.isChecked())
        if self.limit.text() != self._first_limit:
            workspace.limit_traffic(self.locale().toInt(self.limit.text())[0] * MEGABYTE)
        if choice != workspace.settings.get(theme.SETTING, "system"):
            workspace.settings.set(theme.SETTING, choice)
            theme.follow(choice)

    def _check_limit(self) -> None:
        self.accept_button.setEnabled(self.limit.hasAcceptableInput())


def _noted(control: QLayout, note: str) -> QLayout:
    return column(control, label(note, tone="dim", font=theme.font(12)), spacing=4) if note else control


def _folder(path: Path, holds: str) -> QLayout:
    copy = button("Copy", lambda: QApplication.clipboard().setText(str(path)), kind="link")
    copy.setAccessibleName(f"Copy the path of the {holds} folder")
    return row(ElidedLabel(short_path(path), font=theme.mono()), STRETCH, copy)
