"""The write that the server dialog asks for, with its secrets kept out of the file."""

from collections.abc import Callable
from dataclasses import dataclass

from manager.config import new_secrets
from manager.config.editing import backups, operations
from manager.config.editing.draft import Draft
from manager.config.editing.operations import Change
from manager.config.model import ServerDefinition, Source


def secrets_in(definition: ServerDefinition | None) -> set[str]:
    found = new_secrets.literals(definition) if definition else ()
    return {literal.text[literal.start : literal.end] for literal in found}


@dataclass(frozen=True)
class EntryPlan:
    draft: Draft
    source: Source
    edited: ServerDefinition | None
    keep_secrets_out: bool

    def __call__(self) -> Change:
        return self.with_secrets()[0]

    def with_secrets(self) -> tuple[Change, Callable[[], None] | None]:
        """The change, and what stores its secrets once it is written. Blocks on the disk and keychain."""
        if not self.keep_secrets_out:
            return self._change(self.draft), None
        protected = new_secrets.protect(self.draft, self.source)
        change = self._change(protected.draft)
        change.notes = (*protected.notes, *change.notes)
        literal = [secrets_in(each.as_definition(self.source)) for each in (self.draft, protected.draft)]

        def store() -> None:
            protected.store()
            for moved in literal[0] - literal[1]:
                backups.delete_holding(moved)

        return change, store

    def _change(self, draft: Draft) -> Change:
        return operations.update(self.edited, draft) if self.edited else operations.add(self.source, draft)
