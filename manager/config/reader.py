"""The one reader: from the bytes of any client's config to its servers and faults."""

import json
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, cast

from manager.base.errors import ConfigError
from manager.base.limits import MAX_CONFIG_BYTES
from manager.base.text import one_line, size
from manager.config.document import Lines, Table, TextError
from manager.config.entries import UnusableEntryError, amended, has_mangled_path, read_entry, read_inputs
from manager.config.model import Catalog, Fault, ServerDefinition, Source, slug
from manager.config.rules import GENERAL, Rules, Switch
from manager.config.server_maps import ServerMap, names_under, survey, switched_off
from manager.config.strays import strays

_MANGLED_PATH = "has a tab or line break in a path, probably from an unescaped backslash: write \\ as \\\\"
_REPEATED = "is given twice; only the last one counts"


@dataclass(frozen=True)
class Reading(Catalog):
    """One file's part of the catalog."""

    switched_off: tuple[tuple[Switch, frozenset[str]], ...] = ()  # names, in this file or another


def read_file(source: Source, rules: Rules = GENERAL) -> Reading:
    """A file that cannot be read gives a fault, never an exception."""
    assert source.path
    try:
        return read_text(file_text(source.path), source, rules)
    except ConfigError as error:
        return _refused(source, error.line, error.cause)


def file_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise ConfigError(path, 1, f"cannot read the file: {error.strerror}") from error
    if len(data) > MAX_CONFIG_BYTES:
        raise ConfigError(path, 1, f"the file is larger than the limit of {size(MAX_CONFIG_BYTES)}")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(
            path, line, "the text is not valid UTF-8 or UTF-16: save the file as UTF-8"
        ) from None


def read_text(text: str, source: Source, rules: Rules = GENERAL) -> Reading:
    if "\n" not in text:  # with CR alone as its line end, a first comment would swallow the whole file
        text = text.replace("\r", "\n")
    try:
        root, maps = survey(text, rules)
    except TextError as error:
        return _refused(source, Lines(text).at(error.offset), error.cause)
    found = _Collector(Lines(text), root, rules)
    for each in maps:
        if each.entries or each.repeated:  # most of Claude Code's projects have none
            found.add_map(each, _for_project(source, each.project) if each.project else source)
    for stray in strays(text, root, maps, rules):
        found.skip(source, stray.name, stray.offset, stray.why)
    off = tuple((switch, names) for switch in rules.switches if (names := switched_off(root, switch)))
    return Reading(tuple(found.servers), tuple(found.faults), tuple(found.warnings), switched_off=off)


def _refused(source: Source, line: int, cause: str) -> Reading:
    return Reading(faults=(Fault(source, line, cause),))


def _for_project(source: Source, project: str) -> Source:
    name = PureWindowsPath(project).name  # splits on both kinds of slash
    folder = (source.folder or Path.home()) / project
    return replace(source, id=f"{source.id}:{slug(name)}", detail=project, folder=folder)


def _workspace_folders(root: Table, source: Source) -> dict[str, Path]:
    """The `folders` of a .code-workspace file, by the names that `${workspaceFolder:name}` takes."""
    listed = root.get("folders")
    if not source.path or not isinstance(listed, list):
        return {}
    folders: dict[str, Path] = {}
    for item in listed:
        if isinstance(item, Table) and isinstance(written := item.get("path"), str):
            path = Path(os.path.normpath(source.path.parent / written))
            folders.setdefault(str(item.get("name") or path.name), path)
    return folders


class _Collector:
    def __init__(self, lines: Lines, root: Table, rules: Rules) -> None:
        self._lines = lines
        self._root = root
        self._rules = rules
        self._excluded = names_under(root.get("mcp"), "excluded")
        self._allowed = names_under(root.get("mcp"), "allowed") if rules.allow_list else frozenset()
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
        off = self._excluded | names_under(found.parent if found.project else None, "disabledMcpServers")
        placed = partial(
            ServerDefinition,
            source=source,
            map_path=found.path,
            inputs=read_inputs(*map(found.parent.get, ("inputs", "mcp.inputs")), self._root.get("inputs")),
            in_container=found.path[:1] == ("customizations",),
            workspace_folders=_workspace_folders(self._root, source),
        )
        for name, entry in entries.items():
            offset = entries.spans[name].start
            disabled = name in off or (bool(self._allowed) and name not in self._allowed)
            blank = placed(name, line=self._lines.at(offset), disabled=disabled)
            below = (self._rules.inherited or {}).get(name)
            try:
                server = read_entry(amended(below, entry), blank, self._rules.untyped_url)
            except UnusableEntryError as error:
                self.skip(source, name, offset, str(error), replace(blank, entry=cast(Any, entry)))
                continue
            self.servers.append(server)
            if name in entries.repeated:
                self._warn_of_server(server, _REPEATED)
            if has_mangled_path(server):
                self._warn_of_server(server, _MANGLED_PATH)

    def skip(
        self, source: Source, name: str, offset: int, why: str, entry: ServerDefinition | None = None
    ) -> None:
        self.faults.append(
            Fault(source, self._lines.at(offset), f'skipped "{one_line(name)}": {why}', name, entry)
        )

    def _warn_of_map(self, found: ServerMap, source: Source, what: str) -> None:
        self.warnings.append(Fault(source, self._lines.at(found.offset), f'"{found.path[-1]}" {what}'))

    def _warn_of_server(self, server: ServerDefinition, what: str) -> None:
        cause = f'"{one_line(server.name)}" {what}'
        self.warnings.append(Fault(server.source, server.line, cause, server.name))
