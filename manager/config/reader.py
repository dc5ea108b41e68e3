"""The one reader: from the bytes of any client's config to its servers and faults."""

import json
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from manager.base.limits import MAX_CONFIG_BYTES
from manager.base.text import one_line, size
from manager.config.document import Lines, Table, TextError
from manager.config.entries import UnusableEntryError, has_mangled_path, read_entry
from manager.config.model import Catalog, Fault, ServerDefinition, Source
from manager.config.server_maps import ServerMap, find_maps

_MANGLED_PATH = "has a tab or line break in a path, probably from an unescaped backslash: write \\ as \\\\"
_REPEATED = "is given twice; only the last one counts"


def read_file(source: Source, only_under: str | None = None) -> Catalog:
    """A file that cannot be read gives a fault, never an exception."""
    assert source.path
    try:
        with source.path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        return _refused(source, 1, f"cannot read the file: {error.strerror}")
    if len(data) > MAX_CONFIG_BYTES:
        return _refused(source, 1, f"the file is larger than the limit of {size(MAX_CONFIG_BYTES)}")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return _refused(source, line, "the text is not valid UTF-8 or UTF-16: save the file as UTF-8")
    return read_text(text, source, only_under)


def read_text(text: str, source: Source, only_under: str | None = None) -> Catalog:
    if "\n" not in text:  # with CR alone as its line end, a first comment would swallow the whole file
        text = text.replace("\r", "\n")
    reading = _Reading(Lines(text))
    try:
        for found in find_maps(text, only_under):
            reading.add_map(found, _for_project(source, found.project) if found.project else source)
    except TextError as error:
        return _refused(source, Lines(text).at(error.offset), error.cause)
    return Catalog(tuple(reading.servers), tuple(reading.faults), tuple(reading.warnings))


def _refused(source: Source, line: int, cause: str) -> Catalog:
    return Catalog(faults=(Fault(source, line, cause),))


def _for_project(source: Source, project: str) -> Source:
    name = PureWindowsPath(project).name  # splits on both kinds of slash
    folder = (source.folder or Path.home()) / project
    return replace(source, id=f"{source.id}:{name}", detail=project, folder=folder)


class _Reading:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self.servers: list[ServerDefinition] = []
        self.faults: list[Fault] = []
        self.warnings: list[Fault] = []

    def add_map(self, found: ServerMap, source: Source) -> None:
        entries = found.entries
        if found.repeated:
            self._warn_of_map(found, source, _REPEATED)
        if not isinstance(entries, Table):
            if entries:
                self._warn_of_map(found, source, "is ignored: it is not a map of names to servers")
            return
        for name, entry in entries.items():
            line = self._lines.at(entries.spans[name].start)
            blank = ServerDefinition(
                name, source, line, disabled=name in found.switched_off, map_path=found.path
            )
            try:
                server = read_entry(entry, blank)
            except UnusableEntryError as error:
                self.faults.append(Fault(source, line, f'skipped "{one_line(name)}": {error}', name))
                continue
            self.servers.append(server)
            if name in entries.repeated:
                self._warn_of_server(server, _REPEATED)
            if has_mangled_path(server):
                self._warn_of_server(server, _MANGLED_PATH)

    def _warn_of_map(self, found: ServerMap, source: Source, what: str) -> None:
        self.warnings.append(Fault(source, self._lines.at(found.offset), f'"{found.path[-1]}" {what}'))

    def _warn_of_server(self, server: ServerDefinition, what: str) -> None:
        cause = f'"{one_line(server.name)}" {what}'
        self.warnings.append(Fault(server.source, server.line, cause, server.name))
