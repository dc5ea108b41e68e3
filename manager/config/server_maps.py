"""Where in a document the servers are, and what stands beside them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from manager.config import formats, jsonc
from manager.config.document import ANY, Shape, Table
from manager.config.entries import ADDRESS_KEYS, looks_like_entry
from manager.config.rules import GENERAL, Rules, Switch

# True marks a server map.
_MCP_BLOCK: dict[str, Shape] = {"mcp": {"servers": True}, "mcp.servers": True}
_COMMON: dict[str, Shape] = {"servers": True, "mcpServers": True, **_MCP_BLOCK}
_PLACES: dict[str, Shape] = {
    **_COMMON,
    "settings": _COMMON,
    "customizations": {"vscode": _MCP_BLOCK},
    "projects": {ANY: {"mcpServers": True}},
    "context_servers": True,
    "mcp_servers": True,
    "mcp-servers": True,
}
# The places, with the inputs, folders and off switches beside them.
_BESIDE: dict[str, Shape] = dict.fromkeys(("mcp", "inputs", "mcp.inputs"), True)
_KEPT: dict[str, Shape] = {
    **_PLACES,
    **_BESIDE,
    "settings": {**_COMMON, **_BESIDE},
    "customizations": {"vscode": {**_MCP_BLOCK, **_BESIDE}},
    "folders": True,
}
_PROJECT: dict[str, Shape] = {"mcpServers": True, "disabledMcpServers": True}


@dataclass(frozen=True)
class ServerMap:
    path: tuple[str, ...]
    entries: object  # a Table, unless the file is wrong
    offset: int = 0
    repeated: bool = False  # an earlier block of the same name is hidden by this one
    parent: Table = field(default_factory=Table)  # the object that holds the map

    @property
    def project(self) -> str | None:
        """The folder that Claude Code keeps these servers for."""
        return self.path[1] if self.path[:1] == ("projects",) else None


def find_maps(text: str) -> list[ServerMap]:
    """In file order."""
    return survey(text, GENERAL)[1]


def survey(text: str, rules: Rules) -> tuple[Table, list[ServerMap]]:
    """The part of the document that is about servers, and the maps in it."""
    root = _parse(text, rules)
    if not isinstance(root, Table):
        return Table(), []
    maps = list(_walk(root, _PLACES, (), repeated=False))
    if rules.blocks is not None:
        own = rules.blocks
        return root, [
            found for found in maps if ("projects" if found.project else ".".join(found.path)) in own
        ]
    if not any(isinstance(found.entries, Table) for found in maps) and _is_bare_map(text):
        return root, [ServerMap((), formats.parse(text))]
    return root, maps


def switched_off(root: Table, switch: Switch) -> frozenset[str]:
    if switch.key:
        projects = root.get("projects")
        holders = [root, *(projects.values() if isinstance(projects, Table) else ())]
        names = {name for holder in holders for name in names_under(holder, switch.key)}
    else:
        names = {
            name for name, state in root.items() if isinstance(state, Table) and state.get("enabled") is False
        }
    return frozenset(map(str.lower, names) if switch.any_case else names)


def names_under(table: object, key: str) -> frozenset[str]:
    names = table.get(key) if isinstance(table, Table) else None
    return (
        frozenset(name for name in names if isinstance(name, str)) if isinstance(names, list) else frozenset()
    )


def _parse(text: str, rules: Rules) -> object:
    if rules.syntax == "toml":  # its instructions may hold a Markdown fence
        from manager.config import toml_text  # late: most people have only JSON

        return toml_text.parse(text, 0, len(text))
    if rules.syntax == "front matter" and not (re.match(r"\s*---", text) and "mcp" in text):
        return None
    if any(not switch.key for switch in rules.switches):
        return formats.parse(text)
    switches: dict[str, Shape] = {switch.key: True for switch in rules.switches}
    keys = (ANY,) if rules.projects is None else rules.projects
    shape: Shape = {**_KEPT, **switches, "projects": dict.fromkeys(keys, _PROJECT | switches)}
    # A file that is known to be JSON, and may be vast, is not searched for a fence.
    return jsonc.parse(text, shape=shape) if rules.syntax == "json" else formats.parse(text, shape)


def _walk(table: Table, places: Any, path: tuple[str, ...], repeated: bool) -> Iterator[ServerMap]:
    for key, value in table.items():
        inner = places.get(key, places.get(ANY))
        hides_another = repeated or key in table.repeated
        if inner is True or ((*path, key) == ("mcp",) and _is_opencode_map(value)):
            yield ServerMap((*path, key), value, table.spans[key].start, hides_another, table)
        elif inner and isinstance(value, Table):
            yield from _walk(value, inner, (*path, key), hides_another)


def _is_opencode_map(block: object) -> bool:
    if not isinstance(block, Table) or "servers" in block:
        return False
    values = block.values()
    return all(isinstance(value, Table) for value in values) or any(map(looks_like_entry, values))


def _is_bare_map(text: str) -> bool:
    # A look at the addresses alone, so that a large file without servers is never built whole.
    if not any(key in text for key in ADDRESS_KEYS):
        return False
    addresses: Shape = dict.fromkeys(ADDRESS_KEYS, True)
    root = formats.parse(text, {ANY: addresses})
    return isinstance(root, Table) and any(map(looks_like_entry, root.values()))
