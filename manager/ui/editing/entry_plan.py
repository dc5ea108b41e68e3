"""The write of a whole entry, with its secrets kept out of the file."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QCheckBox

from manager.config import new_secrets
from manager.config.editing import backups
from manager.config.editing.draft import Draft
from manager.config.editing.operations import Change
from manager.config.model import ServerDefinition, Source


def secrets_in(definition: ServerDefinition | None) -> set[str]:
    return {secret.value for secret in new_secrets.credentials(definition)} if definition else set()


def secrets_choice() -> QCheckBox:
    choice = QCheckBox("Keep secrets out of the file, where that is possible")
    choice.setChecked(True)
    return choice


@dataclass(frozen=True)
class EntryPlan:
    draft: Draft
    source: Source
    change_for: Callable[[Draft], Change]
    keep_secrets_out: bool
    edited: ServerDefinition | None = None

    def __call__(self) -> Change:
        return self.with_secrets()[0]

    def with_secrets(self) -> tuple[Change, Callable[[], None] | None]:
        """The change, and what stores its secrets once it is written. Blocks on the disk and keychain."""
        as_given = self.change_for(self.draft)
        secrets = secrets_in(self.draft.as_definition(self.source))
        if not (self.keep_secrets_out and secrets):
            return as_given, None
        protected = new_secrets.protect(
            replace(self.draft, name=as_given.name), self.source, secrets_in(self.edited)
        )
        change = self.change_for(protected.draft)
        change.notes = (*protected.notes, *change.notes)

        def store() -> None:
            protected.store()
            for secret in secrets - secrets_in(protected.draft.as_definition(self.source)):
                if secret.encode() in (change.before or b""):
                    backups.delete_holding(secret)

        return change, store
