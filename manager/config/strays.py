"""Entries that stand where no server is read: past a misplaced brace, or under a misspelt key."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manager.base.text import one_line
from manager.config import jsonc
from manager.config.document import Table
from manager.config.entries import looks_like_entry, transport_named
from manager.config.rules import Rules
from manager.config.server_maps import ServerMap

_Keys = tuple[str, ...]

_MAP_NAMES = ("mcpServers", "servers", "mcp_servers", "mcp-servers", "context_servers", "mcp.servers", "mcp")
_ON_THE_WAY = ("settings", "customizations", "vscode", "mcp")
_ENTRY_KEYS = ("type", "command", "args", "env", "cwd", "url", "headers")
_BESIDE_MAPS = ("$schema", "inputs", *_MAP_NAMES)
_PARTS_OF_AN_ENTRY = (
    "env",
    "environment",
    "headers",
    "http_headers",
    "env_http_headers",
    "transport",
    "command",
)
# Patterns stay text until they are used: every launch imports this module.
# Settings that hold a command or a URL for reasons of their own.
_SETTINGS = (
    r"(?i)[^a-z\d@].*|o?auth|dev|settings|config|options|tools|sandbox|proxy|meta(?:data)?|source|repository"
    r"|author|bugs|funding|icon|docs|homepage|enterprise|telemetry|terminal|shell|editor|formatter|notify"
    r"|status_?line|file_?suggestion|health_?check|hooks?|build|install|setup|tasks|.*command"
)
_ADDRESS = r'"(?:command|url|httpUrl|serverUrl)"'
_MCP_URL = r"//mcp\.|/(?:mcp|sse)/?(?:\?|$)"
_YAML_ANCHOR = r"[\w.-]+: +&"
_LARGEST_SETTING = 65_536  # characters; a larger value is opened only if its key is like a map's


class Stray(NamedTuple):
    name: str
    offset: int
    why: str  # the end of a sentence about the entry


def strays(text: str, root: Table, maps: Sequence[ServerMap], rules: Rules) -> Iterator[Stray]:
    search = _Search(text, maps, rules)
    if not any(found.path == () for found in maps):
        yield from search.outside(root, ())
    for found in maps:
        for name, entry in found.entries.items() if isinstance(found.entries, Table) else ():
            yield from search.inside(entry, name)


class _Search:
    def __init__(self, text: str, maps: Sequence[ServerMap], rules: Rules) -> None:
        self._text = text
        self._read = {found.path for found in maps}
        self._blocks = rules.blocks
        self._first = next((found.path[-1] for found in maps if found.path), None)
        self._seen: dict[int, Table] = {}  # YAML's aliases can make a small text a vast tree

    def inside(self, holder: object, server: str) -> Iterator[Stray]:
        if not isinstance(holder, Table) or not self._is_new(holder):
            return
        for key, value in holder.items():
            if not isinstance(value, Table):
                continue
            if key not in _PARTS_OF_AN_ENTRY and _is_entry(key, value, among_servers=True):
                yield Stray(
                    key, holder.spans[key].start, f'it stands inside "{one_line(server, 60)}"{_hint(holder)}'
                )
            if key in _PARTS_OF_AN_ENTRY or not re.fullmatch(_SETTINGS, key):
                yield from self.inside(value, server)

    def outside(self, table: Table, path: _Keys) -> Iterator[Stray]:
        if not self._is_new(table):
            return
        keys = [key for key, _ in table.members] or list(table)
        objects = list(self._objects(table, path))
        addressed = {key for key, value, _ in objects if looks_like_entry(value)}
        others = [key for key in keys if key not in addressed and key not in _BESIDE_MAPS]
        among_servers = self._blocks is None and all(key in _ENTRY_KEYS for key in others)
        if among_servers and others and (self._first or "command" in others or "url" in others):
            offset = (dict(table.members) or table.spans)[others[0]].start
            yield Stray(others[0], offset, "it is a setting of a server, and stands in no named entry")
        for key, value, offset in objects:
            if key in _ON_THE_WAY or (not path and key == "projects") or path == ("projects",):
                yield from self.outside(value, (*path, key))
            elif _is_entry(key, value, among_servers):
                if not re.compile(_YAML_ANCHOR).match(
                    self._text, offset
                ):  # entries take their settings from it
                    yield Stray(key, offset, self._why("it stands outside {}" + _hint(table), "mcpServers"))
            elif (names := [name for name in value if looks_like_entry(value[name])]) and (
                meant := _meant(key)
            ):
                where = key if path[:1] == ("projects",) else ".".join((*path, key))
                why = self._why(f'it is under "{where}", which is not read; write {{}}', meant)
                yield from (Stray(name, offset, why) for name in names)

    def _is_new(self, table: Table) -> bool:
        is_new = id(table) not in self._seen
        self._seen[id(table)] = table
        return is_new

    def _objects(self, table: Table, path: _Keys) -> Iterator[tuple[str, Table, int]]:
        """The members that are objects and no server map, also those that the first reading passed over."""
        for key, value in table.items():
            if isinstance(value, Table) and (*path, key) not in self._read:
                yield key, value, table.spans[key].start
        for key, (start, opening, end) in table.members if path != ("projects",) else ():
            if key in table or self._text[opening] != "{":
                continue
            is_worth_it = end - opening <= _LARGEST_SETTING or _meant(key)
            if is_worth_it and re.compile(_ADDRESS).search(self._text, opening, end):
                value = jsonc.parse(self._text, opening, end)
                assert isinstance(value, Table)
                yield key, value, start

    def _why(self, sentence: str, likely: str) -> str:
        if self._blocks == ():
            return "its client reads no servers from this file"
        right = self._blocks[0] if self._blocks else self._first or likely
        return f'"{right}"'.join(sentence.rsplit("{}", 1))


def _hint(holder: Table) -> str:
    return "; look for a misplaced brace" if holder.members else ""  # only JSON has `members`


def _is_entry(key: str, value: Table, among_servers: bool) -> bool:
    """Among other settings, a command or a URL alone is too little to go by."""
    command = value.get("command")
    url = next((value[each] for each in ("httpUrl", "url", "serverUrl") if each in value), None)
    has_command = isinstance(command, str | list) or (isinstance(command, Table) and "path" in command)
    if not (has_command or isinstance(url, str)):
        return False
    if "type" in value:
        return transport_named(str(value["type"])) is not None
    if re.fullmatch(_SETTINGS, key):
        return False
    if among_servers:
        return True
    if "." in key:  # as the settings of an editor's extensions are
        return has_command and "mcp" in str(value.get("args"))
    return has_command or bool(re.search(_MCP_URL, str(url)))


def _meant(key: str) -> str | None:
    """The name of a map that this is a slip for. `_mcpServers` and `amp.mcpServers` are meant as they are."""
    from difflib import get_close_matches  # late: only a mistake needs it

    word = key.strip().lower()
    near = {name.lower(): name for name in _MAP_NAMES if name[0] == word[:1] and len(word) <= len(name) + 1}
    return next((near[each] for each in get_close_matches(word, near, 1, 0.8)), None)
