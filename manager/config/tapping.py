"""Watching an entry: routing it through the tap, and back. Nothing is written before `Change.apply`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from manager.base.errors import DeckError
from manager.base.folders import config_folder, data_folder
from manager.base.state_file import StateFile
from manager.base.text import short_path
from manager.config import tap_program
from manager.config.clients import owner_title
from manager.config.document import TextError
from manager.config.editing import way_back
from manager.config.editing.change import Change
from manager.config.editing.entry_map import EntryMap
from manager.config.editing.operations import set_command
from manager.config.editing.repository import repository_of
from manager.config.editing.values import Step
from manager.config.entries import UnusableEntryError, read_entry
from manager.config.model import ServerDefinition
from manager.config.tap_line import tap_in
from manager.config.tap_options import is_expanded, tapped_line

_LANDMARK = "--name"


def watch(definition: ServerDefinition) -> Change:
    if reason := definition.why_not_watchable:
        raise DeckError(f'"{definition.name}" cannot be watched: {reason}.')
    program, home = tap_program.lasting_program(definition.env), _home()
    client = definition.source.client
    for path in (program[0], home):
        if is_expanded(path, client):
            raise DeckError(f"{owner_title(client)} would take part of {path} for a variable. Move it.")
    command, *args = tapped_line(definition, program, home)
    if not tap_in([command, *args]):
        raise DeckError(f"{command} would not be recognised as the tap. Name it mcp-deck.")
    change = set_command(definition, command, tuple(args))
    if repository := repository_of(change.path.resolve()) or repository_of(change.path):
        change.notes += (
            f"This file is inside the repository {short_path(repository)}. The entry will name paths on "
            "this machine and fail on others: stop watching before you commit it.",
        )
    way = way_back.record(*change.texts, _LANDMARK)

    def remember() -> None:
        with _ways_back().edit() as ways:
            ways[definition.key] = way

    change.prepare = remember
    return change


def stop_watching(definition: ServerDefinition) -> Change:
    """With the bytes from before, unless that part of the entry was edited since; then with its values."""
    if not definition.tap:
        raise DeckError(f'"{definition.name}" is not being watched.')
    return next(_restorations(definition), None) or set_command(
        definition.as_written(), definition.command, definition.args
    )


def _restorations(definition: ServerDefinition) -> Iterator[Change]:
    servers = EntryMap.holding(definition)
    servers.require_whole(definition)
    file, path, way = servers.file, (*servers.path, definition.name), None
    with suppress(DeckError):  # a damaged record must not keep the tap in
        way = _ways_back().read().get(definition.key)
    for text in way_back.originals(way, file.text, _LANDMARK):
        with suppress(TextError, UnusableEntryError):
            entry = file.get_from(text, path)
            restored = read_entry(entry, replace(definition, tap=None))
            if not restored.tap and restored.same_launch(definition):
                steps = [Step(path, definition.entry, entry)]
                yield Change(file, steps, definition.name, text=file.rewritten(steps, [text]))


def _home() -> str:
    """Always named: a client gives the tap an environment of its own, in which our folders may differ."""
    return os.pathsep.join(dict.fromkeys(map(str, (config_folder(), data_folder()))))


def _ways_back() -> StateFile:
    return StateFile(config_folder() / "watched.json")
