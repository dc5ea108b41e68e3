"""What can be done to an entry. Each function only plans: nothing is written before `Change.apply`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from manager.base import keychain
from manager.base.errors import DeckError
from manager.config.editing import places
from manager.config.editing.carrying import fitted, texts, title
from manager.config.editing.change import Change, MovedSecret
from manager.config.editing.config_file import ConfigFile
from manager.config.editing.dialects import dialect_of
from manager.config.editing.draft import Draft
from manager.config.editing.entry_writer import named_variable, written
from manager.config.editing.secrets import LiteralSecret, literal_secrets
from manager.config.editing.values import MISSING, Keys, Step, plain
from manager.config.model import InputDefinition, ServerDefinition, Source
from manager.config.variables import secret_reference

__all__ = [
    "Change", "LiteralSecret", "add", "can_disable", "copy_to", "duplicate", "literal_secrets",
    "move_secret", "remove", "set_command", "set_disabled", "update",
]  # fmt: skip


def add(source: Source, draft: Draft) -> Change:
    return _Map.for_new_entry(source).added(draft)


def update(definition: ServerDefinition, draft: Draft) -> Change:
    return _Map.holding(definition).updated(definition, draft)


def set_command(definition: ServerDefinition, command: str, args: tuple[str, ...]) -> Change:
    """`reversal()` of the result restores the entry's bytes, whatever else the file has gained since."""
    return update(definition, replace(Draft.of(definition), command=command, args=args))


def can_disable(definition: ServerDefinition) -> bool:
    """Also true of any entry that is off, since that can always be taken back."""
    source, path = definition.source, definition.map_path
    return bool(source.path and (definition.disabled or _has_switch(source, path)))


def set_disabled(definition: ServerDefinition, disabled: bool) -> Change:
    return update(definition, replace(Draft.of(definition), disabled=disabled))


def duplicate(definition: ServerDefinition) -> Change:
    servers = _Map.holding(definition)
    name = servers.free_name(f"{definition.name}-copy")
    steps = [Step((*servers.path, name), MISSING, plain(definition.entry))]
    return Change(servers.file, [*steps, *servers.listed(definition.name, [definition.name, name])], name)


def remove(definition: ServerDefinition) -> Change:
    servers = _Map.holding(definition)
    steps = [Step((*servers.path, definition.name), definition.entry, MISSING)]
    # An emptied list of allowed names could allow every server.
    steps += [step for step in servers.listed(definition.name, []) if step.path != places.ALLOWED]
    return Change(servers.file, steps, definition.name)


def copy_to(definition: ServerDefinition, source: Source) -> Change:
    servers = _Map.for_new_entry(source)
    origin = dialect_of(definition.source, definition.map_path).client
    draft = replace(Draft.of(definition), name=servers.free_name(definition.name), client=origin)
    notes = []
    if draft.name != definition.name:
        notes.append(f'"{definition.name}" is taken there, so the copy is named "{draft.name}".')
    relative = any(
        text.startswith(("./", "../", ".\\")) or "${workspaceFolder" in text for text in texts(draft)
    )
    if relative and definition.folder != source.folder:
        notes.append("Relative paths and ${workspaceFolder} will start from another folder.")
    return servers.added(draft, *notes)


def move_secret(definition: ServerDefinition, secret: LiteralSecret) -> Change:
    from manager.config import answers  # late: it takes locks, which are slow to import

    servers = _Map.holding(definition)
    dialect = servers.dialect
    if secret not in literal_secrets(definition):
        raise DeckError(f'That secret is no longer in "{definition.name}".')
    name = servers.free_variable(secret)
    reference = f"${{env:{name}}}" if dialect.names_variables else secret_reference(dialect.client, name)
    draft = secret.replaced(Draft.of(definition), reference or "")
    if not reference or (dialect.names_variables and not _can_be_named(draft, secret, reference)):
        raise DeckError(f"{title(dialect)} has no way to refer to a secret in {secret.label}.")
    if reference.startswith("${input:"):
        asked = InputDefinition(reference[len("${input:") : -1], description=name, password=True)
        draft = replace(draft, inputs=(*draft.inputs, asked))
        todo = f"{title(dialect)} will ask for the value at the next start: have it at hand."
    elif dialect.client == "copilot-cloud":
        todo = f"Add the value to the repository's Agents secrets on GitHub, for {reference}."
    else:
        todo = f"Set {name} in the environment that {title(dialect)} starts in."
    notes = ["MCP Deck keeps the value in the system keychain, and deletes its backups that hold it."]
    if dialect.client not in ("", "deck"):
        notes.append(todo)
    if servers.file.text.count(secret.value) > 1:
        notes.append("The same value is also written elsewhere in this file.")
    moved = draft.as_definition(definition.source)
    moved = replace(moved, map_path=definition.map_path, folder=definition.folder)

    def store() -> None:
        if not keychain.is_persistent():
            raise DeckError(
                "There is no system keychain here, so the secret would be lost. It stays in the file."
            )
        answers.store_secret(moved, reference, secret.value)

    return servers.updated(definition, draft, *notes, secret=MovedSecret(secret.value, store))


def _can_be_named(draft: Draft, secret: LiteralSecret, reference: str) -> bool:
    key = str(secret.key)
    if secret.where == "headers":
        return bool(named_variable(key, draft.headers[key]))
    return secret.where == "env" and draft.env[key] == reference == f"${{env:{key}}}"


def _has_switch(source: Source, map_path: Keys) -> bool:
    return bool(dialect_of(source, map_path).switch or places.off_list(source, map_path))


def _open(source: Source) -> ConfigFile:
    if source.path is None:
        raise DeckError(f"{source.title} has no file to edit. Copy the server to a config of your own.")
    return ConfigFile(source.path)


class _Map:
    """One map of servers, as it is in its file now."""

    def __init__(self, source: Source, file: ConfigFile, path: Keys) -> None:
        self.source, self.file, self.path = source, file, path
        self.dialect = dialect_of(source, path)
        self._off_list = places.off_list(source, path)
        self._lists = list(
            dict.fromkeys([self._off_list or places.EXCLUDED, places.EXCLUDED, places.ALLOWED])
        )
        if path == ("mcp",):
            self._lists = []  # there, those keys would be servers
        file.load([path, places.inputs_path(path), *self._lists])

    @classmethod
    def for_new_entry(cls, source: Source) -> "_Map":
        file = _open(source)
        return cls(source, file, places.map_for_new_entry(source, file))

    @classmethod
    def holding(cls, definition: ServerDefinition) -> "_Map":
        servers = cls(definition.source, _open(definition.source), definition.map_path)
        if servers.file.get((*servers.path, definition.name)) != definition.entry:
            raise DeckError(
                f'"{definition.name}" has changed in {servers.file.path} since it was read, '
                "so nothing was written. Look at it again."
            )
        return servers

    def free_name(self, wanted: str) -> str:
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        return next(name for name in names if self.file.get((*self.path, name)) is MISSING)

    def free_variable(self, secret: LiteralSecret) -> str:
        """A name that no reference in the file uses yet: that one may stand for another value."""
        if self.dialect.names_variables:
            return secret.name
        names = (secret.name if number == 1 else f"{secret.name}_{number}" for number in count(1))
        written_now = repr([self.file.get(self.path), self.file.get(places.inputs_path(self.path))])
        known = written_now.upper().replace("-", "_")
        return next(
            name
            for name in names
            if f"{name}}}".upper() not in known and f"'ID': '{name}'".upper() not in known
        )

    def added(self, draft: Draft, *notes: str) -> Change:
        blank = Draft("")
        draft, lost = fitted(draft, self.dialect, blank)
        self._require_free(draft.name)
        entry = written({}, blank, draft, self.dialect)
        steps = list(self._declared_inputs(draft, lost))
        if draft.disabled and _has_switch(self.source, self.path):
            steps += self._switched(entry, draft.name, draft.name, disabled=True)
        elif draft.disabled:
            lost.append(f"{title(self.dialect)} has no off switch in this file, so the server will be on.")
        if self.source.folder and literal_secrets(draft.as_definition(self.source)):
            lost.append("The entry holds a secret, and this file belongs to a project. Move the secret out.")
        step = Step((*self.path, draft.name), MISSING, entry)
        return Change(self.file, [step, *steps], draft.name, [*notes, *lost])

    def updated(
        self, definition: ServerDefinition, draft: Draft, *notes: str, secret: MovedSecret | None = None
    ) -> Change:
        old = Draft.of(definition)
        draft, lost = fitted(draft, self.dialect, old)
        renamed = draft.name != old.name
        if renamed:
            self._require_free(draft.name)
        entry = written(definition.entry, old, draft, self.dialect)
        steps = {step.path: step for step in self.listed(old.name, [draft.name])}
        if draft.disabled != old.disabled:
            steps |= {step.path: step for step in self._switched(entry, old.name, draft.name, draft.disabled)}
        step = Step((*self.path, old.name), definition.entry, entry, draft.name if renamed else None)
        inputs = list(self._declared_inputs(draft, lost))
        return Change(self.file, [step, *steps.values(), *inputs], draft.name, [*notes, *lost], secret=secret)

    def listed(self, name: str, instead: list[str]) -> Iterator[Step]:
        """Keeps the lists that name a server in step with it."""
        for path in self._lists:
            names = self.file.get(path)
            if isinstance(names, list) and name in names:
                yield Step(path, names, [new for old in names for new in (instead if old == name else [old])])

    def _switched(self, entry: dict[str, Any], was: str, name: str, disabled: bool) -> list[Step]:
        """Sets the switch in `entry`, or returns the steps that set it elsewhere."""
        if not disabled:
            for fields in (entry, entry.get("transport")):
                for key, off in (("disabled", True), ("enabled", False)):
                    if isinstance(fields, dict) and fields.get(key) is off:
                        del fields[key]
            return [step for step in self.listed(was, []) if step.path != places.ALLOWED]
        if self._off_list:
            names = self.file.get(self._off_list)
            others = [other for other in names if other != name] if isinstance(names, list) else []
            return [Step(self._off_list, names, [*others, name])]
        if not self.dialect.switch:
            client = title(self.dialect)
            raise DeckError(
                f"{client} has no off switch in this file. Turn the server off in {client} itself."
            )
        key, off = self.dialect.switch
        entry[key] = off
        return []

    def _declared_inputs(self, draft: Draft, notes: list[str]) -> Iterator[Step]:
        if not self.dialect.has_inputs or not self.path:
            return
        path = places.inputs_path(self.path)
        present = self.file.get(path)
        declared = present if isinstance(present, list) else []
        ids = {
            item.get("id") for item in declared if isinstance(item, dict) and isinstance(item.get("id"), str)
        }
        used = {i.id: i for i in draft.inputs if any(f"${{input:{i.id}}}" in text for text in texts(draft))}
        if self.file.get((*self.path, draft.name)) is MISSING:
            notes += [
                f'The file already has an input "{id_}", which this entry shares.'
                for id_ in used
                if id_ in ids
            ]
        if missing := [_declaration(asked) for asked in used.values() if asked.id not in ids]:
            if present is not MISSING and not isinstance(present, list | None):
                raise DeckError(f'"inputs" in {self.file.path} is not a list.')
            yield Step(path, present, [*declared, *missing])

    def _require_free(self, name: str) -> None:
        if self.file.get((*self.path, name)) is not MISSING:
            raise DeckError(f'{self.file.path} already has a server named "{name}". Choose another name.')
        if self.path in ((), ("mcp",)) and name in ("servers", "mcpServers"):
            raise DeckError(f'In this file "{name}" would be read as a map of servers. Choose another name.')


def _declaration(asked: InputDefinition) -> Mapping[str, object]:
    options = [
        value if label == value else {"label": label, "value": value} for label, value in asked.options
    ]
    members = {
        "type": "promptString" if asked.type == "command" else asked.type,  # the editor command is not known
        "id": asked.id,
        "description": asked.description,
        "default": asked.default,
        "password": asked.password,
        "options": options,
    }
    return {key: value for key, value in members.items() if value}
