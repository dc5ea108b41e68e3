"""Turns what is wanted of an entry into steps, with those for the lists and inputs beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from manager.base.errors import DeckError
from manager.config.editing import places
from manager.config.editing.carrying import fitted, texts, title
from manager.config.editing.change import Change, MovedSecret
from manager.config.editing.config_file import ConfigFile
from manager.config.editing.dialects import dialect_of
from manager.config.editing.draft import Draft
from manager.config.editing.entry_writer import written
from manager.config.editing.secrets import LiteralSecret, literal_secrets
from manager.config.editing.values import MISSING, Keys, Step, plain
from manager.config.entries import amended
from manager.config.model import InputDefinition, ServerDefinition, Source
from manager.config.tap_options import tapped_line


def has_switch(source: Source, map_path: Keys) -> bool:
    return bool(dialect_of(source, map_path).switch or places.off_list(source, map_path))


def _open(source: Source) -> ConfigFile:
    if source.path is None:
        raise DeckError(f"{source.title} has no file to edit. Copy the server to a config of your own.")
    return ConfigFile(source.path)


class EntryMap:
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
    def for_new_entry(cls, source: Source) -> "EntryMap":
        file = _open(source)
        return cls(source, file, places.map_for_new_entry(source, file))

    @classmethod
    def holding(cls, definition: ServerDefinition) -> "EntryMap":
        servers = cls(definition.source, _open(definition.source), definition.map_path)
        own = servers.file.get((*servers.path, definition.name))
        if amended(definition.entry if servers.dialect.is_layered else None, own) != definition.entry:
            raise DeckError(
                f'"{definition.name}" has changed in {servers.file.path} since it was read, '
                "so nothing was written. Look at it again."
            )
        return servers

    def require_whole(self, definition: ServerDefinition) -> None:
        if self.file.get((*self.path, definition.name)) != definition.entry:
            raise DeckError(f'Here "{definition.name}" only amends an entry of another file. Edit that one.')

    def free_name(self, wanted: str) -> str:
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        return next(name for name in names if self.file.get((*self.path, name)) is MISSING)

    def free_variable(self, server: str, secret: LiteralSecret) -> str:
        """A name that no reference in the file uses yet: that one may stand for another value."""
        if self.dialect.names_variables:
            return secret.name
        written_now = repr([self.file.get(self.path), self.file.get(places.inputs_path(self.path))])
        known = written_now.upper().replace("-", "_")
        return next(
            name
            for name in secret.variable_names(server)
            if f"{name}}}".upper() not in known and f"'ID': '{name}'".upper() not in known
        )

    def added(self, draft: Draft, *notes: str) -> Change:
        blank = Draft("")
        draft, lost = fitted(draft, self.dialect, blank)
        self._require_free(draft.name)
        entry = written({}, blank, draft, self.dialect)
        steps = list(self._declared_inputs(draft, lost))
        if draft.disabled and has_switch(self.source, self.path):
            steps += self._switched(entry, draft.name, draft.name, disabled=True)
        elif draft.disabled:
            lost.append(f"{title(self.dialect)} has no off switch in this file, so the server will be on.")
        if not draft.disabled and (self._is_in(self._off_list, draft.name) or self._not_allowed(draft.name)):
            lost.append(f'A list of names in this file turns "{draft.name}" off. Enable it to change that.')
        if self.source.folder and literal_secrets(draft.as_definition(self.source)):
            lost.append("The entry holds a secret, and this file belongs to a project. Move the secret out.")
        step = Step((*self.path, draft.name), MISSING, entry)
        return Change(self.file, [step, *steps], draft.name, [*notes, *lost])

    def updated(
        self, definition: ServerDefinition, draft: Draft, *notes: str, secret: MovedSecret | None = None
    ) -> Change:
        old = Draft.of(definition)
        draft, lost = fitted(draft, self.dialect, old)
        own = self.file.get((*self.path, old.name))
        if own != definition.entry and replace(draft, disabled=old.disabled) == old:
            switch = Step((*self.path, old.name), own, {**own, "enabled": not draft.disabled})
            return Change(self.file, [switch], old.name)
        self.require_whole(definition)
        renamed = draft.name != old.name
        if renamed:
            self._require_free(draft.name)
        entry = written(
            definition.entry, Draft.of(definition.as_written()), _tapped(definition, draft), self.dialect
        )
        steps = {step.path: step for step in self.listed(old.name, [draft.name])}
        if draft.disabled != old.disabled:
            steps |= {step.path: step for step in self._switched(entry, old.name, draft.name, draft.disabled)}
        step = Step((*self.path, old.name), definition.entry, entry, draft.name if renamed else None)
        inputs = list(self._declared_inputs(draft, lost))
        change = Change(
            self.file, [step, *steps.values(), *inputs], draft.name, [*notes, *lost], secret=secret
        )
        if renamed:
            change.rekeys = definition.key, replace(definition, name=draft.name).key
        return change

    def listed(self, name: str, instead: list[str]) -> Iterator[Step]:
        """Keeps the lists that name a server in step with it."""
        for path in self._lists:
            names = self.file.get(path)
            if isinstance(names, list) and name in names:
                yield Step(path, names, [new for old in names for new in (instead if old == name else [old])])

    def _switched(self, entry: dict[str, Any], was: str, name: str, disabled: bool) -> list[Step]:
        """Sets the switch in `entry`, or returns the steps that set it elsewhere."""
        if not disabled:
            return self._switched_on(entry, was, name)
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

    def _switched_on(self, entry: dict[str, Any], was: str, name: str) -> list[Step]:
        before = plain(entry)
        for fields in (entry, entry.get("transport")):
            for key, off in (("disabled", True), ("enabled", False)):
                if isinstance(fields, dict) and fields.get(key) is off:
                    del fields[key]
        steps = [step for step in self.listed(was, []) if step.path != places.ALLOWED]
        if self._not_allowed(was):
            allowed = self.file.get(places.ALLOWED)
            steps.append(Step(places.ALLOWED, allowed, [*allowed, name]))
        if not steps and entry == before:
            client = title(self.dialect)
            raise DeckError(f'"{was}" is turned off by another setting of {client}. Turn it on in {client}.')
        return steps

    def _is_in(self, path: Keys | None, name: str) -> bool:
        return bool(path and isinstance(names := self.file.get(path), list) and name in names)

    def _not_allowed(self, name: str) -> bool:
        names = self.file.get(places.ALLOWED) if self.dialect.client == "gemini" else None
        return isinstance(names, list) and bool(names) and name not in names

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


def _tapped(definition: ServerDefinition, draft: Draft) -> Draft:
    """A watched entry stays watched, and its tap learns its new name and where its secrets are now."""
    tap = definition.tap
    if not tap or draft.transport != "stdio":
        return draft
    edited = replace(draft.as_definition(definition.source), map_path=definition.map_path)
    if all(getattr(edited, part) == getattr(definition, part) for part in ("name", "command", "args", "env")):
        line = (*tap.words, draft.command, *draft.args)
    else:
        line = tapped_line(edited, tap.program, tap.home, "" if tap.key else tap.name)
    return replace(draft, command=line[0], args=line[1:])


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
