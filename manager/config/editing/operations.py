"""What can be done to an entry. Each function only plans: nothing is written before `Change.apply`."""

from dataclasses import replace
from functools import partial

from manager.base import keychain
from manager.base.errors import DeckError
from manager.config.editing.carrying import texts, title
from manager.config.editing.change import Change, MovedSecret
from manager.config.editing.dialects import dialect_of
from manager.config.editing.draft import Draft
from manager.config.editing.entry_map import EntryMap, has_switch
from manager.config.editing.entry_writer import named_variable, written
from manager.config.editing.secrets import LiteralSecret, literal_secrets
from manager.config.editing.values import MISSING, Step
from manager.config.model import InputDefinition, ServerDefinition, Source
from manager.config.variables import references_in, secret_reference

__all__ = [
    "Change", "LiteralSecret", "add", "can_disable", "copy_to", "duplicate", "literal_secrets",
    "move_secret", "remove", "set_command", "set_disabled", "update",
]  # fmt: skip


def add(source: Source, draft: Draft) -> Change:
    return EntryMap.for_new_entry(source).added(draft)


def update(definition: ServerDefinition, draft: Draft) -> Change:
    return EntryMap.holding(definition).updated(definition, draft)


def set_command(definition: ServerDefinition, command: str, args: tuple[str, ...]) -> Change:
    """`reversal()` of the result restores the entry's bytes, whatever else the file has gained since."""
    return update(definition, replace(Draft.of(definition), command=command, args=args))


def can_disable(definition: ServerDefinition) -> bool:
    """Also true of any entry that is off, since that can always be taken back."""
    source, path = definition.source, definition.map_path
    return bool(source.path and (definition.disabled or has_switch(source, path)))


def set_disabled(definition: ServerDefinition, disabled: bool) -> Change:
    return update(definition, replace(Draft.of(definition), disabled=disabled))


def duplicate(definition: ServerDefinition) -> Change:
    servers = EntryMap.holding(definition)
    servers.require_whole(definition)
    name = servers.free_name(f"{definition.name}-copy")
    # Without the tap, which would record the copy as the original.
    entry = written(
        definition.entry, Draft.of(definition.as_written()), Draft.of(definition), servers.dialect
    )
    steps = [Step((*servers.path, name), MISSING, entry)]
    return Change(servers.file, [*steps, *servers.listed(definition.name, [definition.name, name])], name)


def remove(definition: ServerDefinition) -> Change:
    servers = EntryMap.holding(definition)
    path = (*servers.path, definition.name)
    # Lists that name it stay: they also govern servers of that name in other files.
    return Change(servers.file, [Step(path, servers.file.get(path), MISSING)], definition.name)


def copy_to(definition: ServerDefinition, source: Source, edited: Draft | None = None) -> Change:
    """`edited` holds the copy's values, where they differ: its secrets may have become references."""
    servers = EntryMap.for_new_entry(source)
    origin = dialect_of(definition.source, definition.map_path).client
    wanted = edited or Draft.of(definition)
    draft = replace(wanted, name=servers.free_name(wanted.name), client=origin)
    notes = []
    if draft.name != wanted.name:
        notes.append(f'"{wanted.name}" is taken there, so the copy is named "{draft.name}".')
    relative = any(
        text.startswith(("./", "../", ".\\")) or "${workspaceFolder" in text for text in texts(draft)
    )
    if relative and definition.folder != source.folder:
        notes.append("Relative paths and ${workspaceFolder} will start from another folder.")
    return servers.added(draft, *notes)


def move_secret(definition: ServerDefinition, secret: LiteralSecret) -> Change:
    from manager.config import answers  # late: it takes locks, which are slow to import

    servers = EntryMap.holding(definition)
    dialect = servers.dialect
    if secret not in literal_secrets(definition):
        raise DeckError(f'That secret is no longer in "{definition.name}".')
    name = servers.free_variable(definition.name, secret)
    reference = f"${{env:{name}}}" if dialect.names_variables else secret_reference(dialect.client, name)
    draft = secret.replaced(Draft.of(definition), reference or "")
    if not reference or (dialect.names_variables and not _can_be_named(draft, secret, reference)):
        raise DeckError(f"{title(dialect)} has no way to refer to a secret in {secret.label}.")
    if not keychain.is_persistent():
        raise DeckError(
            "There is no system keychain here, so the secret would be lost. It stays in the file."
        )
    if reference.startswith("${input:"):
        asked = InputDefinition(reference[len("${input:") : -1], description=name, password=True)
        draft = replace(draft, inputs=(*draft.inputs, asked))
        todo = f"{title(dialect)} will ask for the value at the next start: have it at hand."
    elif dialect.client == "copilot-cloud":
        todo = f"Add the value to the repository's Agents secrets on GitHub, for {reference}."
    else:
        [variable] = references_in(reference, dialect.client)
        todo = f"Set {variable.name} in the environment that {title(dialect)} starts in."
    notes = ["MCP Deck keeps the value in the system keychain, and deletes its backups that hold it."]
    if dialect.client not in ("", "deck"):
        notes.append(todo)
    if servers.file.text.count(secret.value) > 1:
        notes.append("The same value is also written elsewhere in this file.")
    moved = draft.as_definition(definition.source)
    moved = replace(moved, map_path=definition.map_path, folder=definition.folder)
    store = partial(answers.store_secret, moved, reference, secret.value)
    return servers.updated(definition, draft, *notes, secret=MovedSecret(secret.value, store))


def _can_be_named(draft: Draft, secret: LiteralSecret, reference: str) -> bool:
    key = str(secret.key)
    if secret.where == "headers":
        return bool(named_variable(key, draft.headers[key]))
    return secret.where == "env" and draft.env[key] == reference == f"${{env:{key}}}"
