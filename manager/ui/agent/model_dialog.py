"""Which model answers. Its address is contacted only when the person asks for its list."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtWidgets import QComboBox, QWidget

from manager.agent import models
from manager.agent.models import PRESETS, ModelChoice
from manager.base.errors import DeckError
from manager.base.tasks import spawn
from manager.base.text import count, one_line
from manager.ui.dialogs import Dialog
from manager.ui.editing.fields import Form
from manager.ui.editing.rows import Line
from manager.ui.widgets import STRETCH, Pills, button, label, restyle, row
from manager.workspace.settings import Settings

MOST_LISTED = 1_000
_ABOUT = "Your messages, the ticked tools and their results go to this address."
_OTHER = "Any OpenAI-compatible endpoint. Its address usually ends in /v1."


class ModelDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        self._settings = settings
        self._work: asyncio.Task[None] | None = None
        self._presets = Pills(*(preset.name for preset in PRESETS), "Other")
        self._address = Line("Address", "https://host/v1")
        self._key = Line("API key", "Optional. Blank keeps the one stored for this address")
        self._key.conceal(True)
        self._model = QComboBox(editable=True)
        self._model.setAccessibleName("Model")
        self._model.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        fetch = button("List models", lambda: self._do(self._list()))
        forget = button("Forget", lambda: self._do(self._forget()))
        forget.setAccessibleName("Forget the stored key")
        self._note = label(tone="dim", wrap=True)
        self._note.setMinimumHeight(36)
        named = {"Address": self._address, "Key": self._key, "Name": self._model, "List": fetch}
        for name, widget in (*named.items(), ("Note", self._note)):
            widget.setObjectName(f"model{name}")
        form, model = Form(), row(self._model, fetch, spacing=6)
        model.setStretch(0, 1)
        form.add("Runs in", row(self._presets, STRETCH))
        form.add("Address", self._address)
        form.add("API key", row(self._key, forget, spacing=6))
        form.add("Model", model)
        about = label(_ABOUT, tone="dim", wrap=True)
        super().__init__(parent, "Choose a model", about, form, self._note, accept="Save")
        self.setObjectName("modelDialog")
        self.setMinimumWidth(660)
        self.accept_button.setDefault(True)
        self._presets.chosen.connect(self._take_preset)
        self._address.textChanged.connect(self._on_address)
        self.finished.connect(self._call_off)
        choice = models.chosen(settings) or ModelChoice(PRESETS[0].base_url, "")
        self._address.put(choice.base_url)
        self._model.setEditText(choice.model)

    def accept(self) -> None:
        self._do(self._save())

    def _take_preset(self, place: int) -> None:
        address = PRESETS[place].base_url if place < len(PRESETS) else ""
        if address != self._address.text():
            self._key.clear()  # it was meant for the last address
            self._model.clear()
            self._address.put(address)

    def _on_address(self, address: str) -> None:
        self._call_off()
        preset = next((each for each in PRESETS if each.base_url == address), None)
        self._presets.buttons[PRESETS.index(preset) if preset else -1].setChecked(True)
        self._say(preset.hint if preset else _OTHER)

    def _do(self, work: Coroutine[Any, Any, None]) -> None:
        self._call_off()
        self._work = asyncio.ensure_future(work)
        spawn(self._explain(self._work))

    async def _explain(self, work: asyncio.Task[None]) -> None:
        try:
            await work
        except DeckError as error:
            self._say(f"✕ {one_line(str(error), 600)}", "error")

    def _call_off(self) -> None:
        if self._work:
            self._work.cancel()

    async def _list(self) -> None:
        self._say("◔ Asking for the list…")
        names = await models.list_models(self._address.text(), self._key.text())
        typed = self._model.currentText()
        self._model.clear()
        self._model.addItems(names[:MOST_LISTED])
        if typed:
            self._model.setCurrentText(typed)
        if names:
            self._say(f"✓ It has {count(len(names), 'model')}. Choose one that can call tools.", "ok")
        else:
            self._say("It answered, but has no model. Load or download one there first.", "warn")

    async def _forget(self) -> None:
        await asyncio.to_thread(models.forget_key, self._address.text())
        self._key.clear()
        self._say("No key is stored for this address now.")

    async def _save(self) -> None:
        choice = ModelChoice(self._address.text(), self._model.currentText())
        await asyncio.to_thread(models.choose, self._settings, choice, self._key.text())
        self._work = None
        super().accept()

    def _say(self, text: str, tone: str = "dim") -> None:
        self._note.setText(text)
        restyle(self._note, tone=tone)
