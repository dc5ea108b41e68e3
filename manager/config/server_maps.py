"""Where in a document the servers are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from manager.config import formats
from manager.config.document import ANY, Shape, Table
from manager.config.entries import ADDRESS_KEYS, looks_like_entry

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
# The places, and what stands beside them to switch servers off.
_KEPT: Shape = {**_PLACES, "mcp": True, "projects": {ANY: {"mcpServers": True, "disabledMcpServers": True}}}


@dataclass(frozen=True)
class ServerMap:
    path: tuple[str, ...]
    entries: object  # a Table, unless the file is wrong
    offset: int = 0
    repeated: bool = False  # an earlier block of the same name is hidden by this one
    switched_off: frozenset[str] = frozenset()

    @property
    def project(self) -> str | None:
        """The folder that Claude Code keeps these servers for."""
        return self.path[1] if self.path[:1] == ("projects",) else None


def find_maps(text: str, only_under: str | None = None) -> list[ServerMap]:
    """In file order. `only_under` leaves out everything but that top-level block."""
    root = formats.parse(text, _KEPT)
    if not isinstance(root, Table):
        return []
    maps = list(_walk(root, _PLACES, (), _names(root.get("mcp"), "excluded"), repeated=False))
    if only_under:
        return [found for found in maps if found.path[0].partition(".")[0] == only_under]
    if not any(isinstance(found.entries, Table) for found in maps) and _is_bare_map(text):
        return [ServerMap((), formats.parse(text))]
    return maps


def _walk(
    table: Table, places: Any, path: tuple[str, ...], off: frozenset[str], repeated: bool
) -> Iterator[ServerMap]:
    for key, value in table.items():
        inner = places.get(key, places.get(ANY))
        hides_another = repeated or key in table.repeated
        if inner is True or ((*path, key) == ("mcp",) and _is_opencode_map(value)):
            all_off = off | _names(table, "disabledMcpServers")
            yield ServerMap((*path, key), value, table.spans[key].start, hides_another, all_off)
        elif inner and isinstance(value, Table):
            yield from _walk(value, inner, (*path, key), off, hides_another)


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


def _names(table: object, key: str) -> frozenset[str]:
    names = table.get(key) if isinstance(table, Table) else None
    return (
        frozenset(name for name in names if isinstance(name, str)) if isinstance(names, list) else frozenset()
    )
