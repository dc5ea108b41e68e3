"""How one list of tools differs from another."""

from typing import Literal, NamedTuple

import msgspec

from manager.client.replies import members
from manager.workspace.tools import Tool

PARSED_BYTES = 1_000_000  # larger parts are compared as text: parsing them would hold up the window

_PART_NAMES = {"inputSchema": "input schema", "outputSchema": "output schema"}


class Change(NamedTuple):
    kind: Literal["added", "removed", "changed"]
    parts: tuple[str, ...] = ()


def compare(before: list[Tool], after: list[Tool]) -> dict[str, Change]:
    """By tool name. The order of tools and of keys, and the way that JSON is spelled, do not count."""
    old, new = ({tool.name: tool for tool in tools if tool.name} for tools in (before, after))
    changes = {name: Change("removed") for name in old if name not in new}
    for name, tool in new.items():
        if name not in old:
            changes[name] = Change("added")
        elif tool.raw != old[name].raw and (parts := _differing_parts(old[name], tool)):
            changes[name] = Change("changed", parts)
    return changes


def _differing_parts(before: Tool, after: Tool) -> tuple[str, ...]:
    old, new = members(before.raw), members(after.raw)
    names = (name for name in old | new if _meaning(old.get(name)) != _meaning(new.get(name)))
    return tuple(_PART_NAMES.get(name, name) for name in names)


def _meaning(part: msgspec.Raw | None) -> bytes:
    if part is None:
        return b"null"
    try:
        if len(part) <= PARSED_BYTES:
            return msgspec.json.encode(msgspec.json.decode(part), order="sorted")
    except (ValueError, RecursionError):
        pass
    return bytes(part)
