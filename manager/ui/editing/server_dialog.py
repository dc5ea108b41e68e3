"""Adds a server or edits one: the form on the left, what saving and starting it would do on the right."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.config.editing import operations
from manager.config.editing.draft import Draft
from manager.config.editing.operations import Change
from manager.config.model import ServerDefinition, Source
from manager.ui import theme
from manager.ui.editing.entry_plan import EntryPlan, secrets_choice, secrets_in
from manager.ui.editing.fields import EntryFields
from manager.ui.editing.paste_box import PasteBox
from manager.ui.editing.preview import Preview
from manager.ui.editing.saving_dialog import ChangeDialog, Destinations
from manager.ui.editing.trial import TrialView
from manager.ui.widgets import column, label, row

if TYPE_CHECKING:
    from manager.ui.main_window import MainWindow


class ServerDialog(ChangeDialog):
    def __init__(
        self, window: "MainWindow", sources: Sequence[Source], edited: ServerDefinition | None = None
    ) -> None:
        self._edited = edited
        self.paste = PasteBox(lambda draft: bool(secrets_in(draft.as_definition(self.destination.source))))
        self.destination = Destinations(sources)
        self.fields = EntryFields(self.destination)
        self.keep_out = secrets_choice()
        self._chose_for_secrets = False
        self.keep_out.hide()
        self.trial = TrialView()
        preview = Preview()
        form = QScrollArea(widgetResizable=True)
        form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        form.setWidget(self.fields)
        caption = label("CHANGE TO THE FILE", tone="dim", font=theme.font(11, bold=True))
        outcome = column(caption, preview, self.keep_out, self.trial)
        outcome.setStretchFactor(preview, 4)
        outcome.setStretchFactor(self.trial, 3)
        entry = column(self.paste, form, spacing=12)
        entry.setStretchFactor(form, 1)
        body = row(entry, outcome, spacing=16)
        body.setStretch(0, 4)
        body.setStretch(1, 3)
        heading = f"Edit {one_line(edited.name, 60)}" if edited else "Add a server"
        super().__init__(window, heading, body, preview=preview, accept="Save")
        self.setObjectName("server")
        self.buttons.insertWidget(self.buttons.count() - 1, self.trial.button)
        self.resize(1040, 620)
        if edited:
            self.paste.hide()
            self.fields.put(Draft.of(edited))
        self.paste.found.connect(self._take)
        self.fields.changed.connect(self.fields_changed)
        self.destination.currentIndexChanged.connect(self.fields_changed)
        self.keep_out.clicked.connect(self._choose_for_secrets)
        self.trial.button.clicked.connect(self._toggle_trial)
        self.finished.connect(self.paste.stop)
        self.finished.connect(self.trial.cancel)
        (self.fields.name if edited else self.paste.text).setFocus()

    def fields_changed(self) -> None:
        super().fields_changed()
        self.trial.mark_outdated()

    def plan(self) -> EntryPlan:
        draft = self._launchable()
        if not draft.name:
            raise DeckError("Give the server a name.")
        secrets = secrets_in(draft.as_definition(self.destination.source))
        self.keep_out.setVisible(bool(secrets))
        if not self._chose_for_secrets:  # an edit of something else must not move what another client reads
            self.keep_out.setChecked(bool(secrets - secrets_in(self._edited)))
        source, edited = self.destination.source, self._edited
        change_for = partial(operations.update, edited) if edited else partial(operations.add, source)
        return EntryPlan(draft, source, change_for, self.keep_out.isChecked(), edited)

    async def save(self) -> None:
        try:
            await super().save()
        except DeckError as error:
            if await self._caught_up():
                raise DeckError(
                    "The entry has changed in its file meanwhile, so nothing was written. "
                    "The preview now shows what saving again would replace."
                ) from error
            raise

    async def _caught_up(self) -> bool:
        """Whether the edited entry is no longer what it was; if so, the edit now starts from the new one."""
        if not (edited := self._edited):
            return False
        workspace = self.main_window.workspace
        await workspace.reload()
        current = next((each for each in workspace.catalog.servers if each.key == edited.key), edited)
        if current.entry == edited.entry:
            return False
        self._edited = current
        self.fields.rebase(Draft.of(current))
        self.fields_changed()
        return True

    def news(self, change: Change) -> str:
        return f"{'Saved' if self._edited else 'Added'} {one_line(change.name, 60)}."

    def _choose_for_secrets(self) -> None:
        self._chose_for_secrets = True
        super().fields_changed()

    def _launchable(self) -> Draft:
        draft = self.fields.get()
        if not (draft.command if draft.transport == "stdio" else draft.url):
            missing = "a command" if draft.transport == "stdio" else "a URL"
            raise DeckError(f"Enter {missing}, or paste a server's setup.")
        return draft

    def _take(self, draft: Draft) -> None:
        self.fields.put(draft if draft.name else replace(draft, name=self.fields.name.text()))

    def _toggle_trial(self) -> None:
        if self.trial.server:
            self.trial.cancel()
            return
        try:
            draft = self._launchable()
        except DeckError as error:
            self.show_error(error)
            return
        definition = replace(draft, name=draft.name or "unsaved").as_definition(self.destination.source)
        if edited := self._edited:  # under its own key, so that its trust and its stored secrets count
            definition = replace(
                definition,
                name=edited.name,
                line=edited.line,
                map_path=edited.map_path,
                folder=edited.folder,
                workspace_folders=edited.workspace_folders,
                in_container=edited.in_container,
            )
        self.trial.start(self.main_window.workspace.trial(definition))
