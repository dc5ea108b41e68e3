"""A server's sign-in settings, for an issuer that does not let clients register themselves."""

import asyncio
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from manager.base import keychain
from manager.base.text import one_line
from manager.client.remote.sign_in.preset import CLIENT_CREDENTIALS, Preset
from manager.ui.dialogs import Dialog
from manager.ui.sign_in.dialogs import NOT_KEPT
from manager.ui.widgets import label
from manager.workspace import presets
from manager.workspace.server import Server

# field -> its title, and what an empty one means
_FIELDS = {
    "client_id": ("Client ID", "Register automatically"),
    "client_secret": ("Client secret", "None"),
    "scope": ("Scopes", "Those that the server names"),
    "redirect_uri": ("Redirect URI", "With a client ID: http://127.0.0.1:FREE_PORT/callback"),
    "metadata_url": ("Client metadata URL", "None"),
    "issuer": ("Issuer", "The one that the server names"),
}


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, server: str, saved: Preset, persistent: bool) -> None:
        form = QFormLayout()
        editors = {name: QLineEdit(getattr(saved, name)) for name in _FIELDS}
        for name, (title, otherwise) in _FIELDS.items():
            editors[name].setObjectName(name)
            editors[name].setAccessibleName(title)
            editors[name].setPlaceholderText(otherwise)
            form.addRow(label(title), editors[name])
        editors["client_secret"].setEchoMode(QLineEdit.EchoMode.Password)
        unattended = QCheckBox("Sign in as the client, with no browser (client credentials)")
        unattended.setChecked(saved.grant == CLIENT_CREDENTIALS)
        form.addRow("", unattended)
        fault = label(tone="error", wrap=True)
        fault.setObjectName("fault")
        fault.hide()
        kept = "The secret goes to the system keychain." if persistent else NOT_KEPT
        super().__init__(
            parent,
            f"Sign-in settings of {one_line(server, 60)}",
            label("Most servers need none. What you fill in here outranks the entry.", tone="dim", wrap=True),
            form,
            label(kept, tone="dim", wrap=True),
            fault,
            accept="Save",
        )
        self._saved, self._editors, self._unattended, self._fault = saved, editors, unattended, fault
        self.setObjectName("signInSettings")
        self.setMinimumWidth(620)
        self.accept_button.setDefault(True)
        editors["client_id"].setFocus()

    @property
    def preset(self) -> Preset:
        typed = {name: editor.text().strip() for name, editor in self._editors.items()}
        if typed["client_id"] != self._saved.client_id or typed["client_secret"]:
            typed["private_key"] = ""
        grant = CLIENT_CREDENTIALS if self._unattended.isChecked() else ""
        return replace(self._saved, **typed, grant=grant)

    def accept(self) -> None:
        self._fault.setText(self.preset.fault)
        self._fault.setVisible(bool(self.preset.fault))
        if not self.preset.fault:
            super().accept()


async def edit_settings(parent: QWidget, server: Server) -> None:
    definition, settings = server.definition, server.context.settings
    saved = await asyncio.to_thread(presets.saved, definition, settings)
    dialog = SettingsDialog(parent, server.name, saved, await asyncio.to_thread(keychain.is_persistent))
    if await dialog.ask():
        await asyncio.to_thread(presets.save, definition, settings, dialog.preset)
