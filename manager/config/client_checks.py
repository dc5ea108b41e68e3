"""Keys that the client that owns a file does not know, or needs and does not find."""

import re
from collections.abc import Iterator

from manager.base.text import one_line
from manager.config.clients import CLIENTS
from manager.config.key_slips import meant_key
from manager.config.launch_checks import Place
from manager.config.model import ServerDefinition

_MAP_KEYS = {"vscode": "servers", "zed": "context_servers", "codex": "mcp_servers", "opencode": "mcp"}
_TAKES_ANY_MAP = ("", "deck", "copilot-cli", "copilot-cloud")
# Clients gain keys all the time, so only another client's word for the same thing is reported.
_RIGHT_KEYS = {
    "httpUrl": ("url", {"gemini"}),
    "serverUrl": ("url", {"windsurf"}),
    "environment": ("env", {"opencode"}),
    "http_headers": ("headers", {"codex"}),
}
_OWN_WORDS = {"opencode": {"env": "environment"}, "codex": {"headers": "http_headers"}}


def key_faults(server: ServerDefinition) -> Iterator[tuple[Place | None, str, str]]:
    """Place, cause and fix. No place stands for the map that holds the entry."""
    client = server.source.client
    yield from _slips(server)
    if not client and "environment" in server.entry and server.map_path[-1:] != ("mcp",):
        yield ("environment",), 'Of the clients, only opencode reads "environment".', 'Rename it to "env".'
    if client in ("", "deck"):
        return
    title = CLIENTS[client].title
    wanted = _MAP_KEYS.get(client, "mcpServers")
    used = server.map_path[-1].removeprefix("mcp.") if server.map_path else ""
    if client not in _TAKES_ANY_MAP and used != wanted and (used or client != "claude-code"):
        where = f'under "{used}"' if used else "at the top level"
        yield None, f"{title} does not read servers {where}.", f'Put them under "{wanted}".'
    renames = {key: right for key, (right, owners) in _RIGHT_KEYS.items() if client not in owners}
    for key, right in (renames | _OWN_WORDS.get(client, {})).items():
        if key in server.entry:
            yield (key,), f'{title} does not know "{key}".', f'Rename it to "{right}".'
    if client == "claude-code" and server.url and "type" not in server.entry:
        yield ("url",), f'{title} needs a "type" beside a URL.', 'Add "type": "http".'
    if client == "claude-desktop" and server.url:
        fix = "Add it as a connector in its settings, or start it through a bridge such as mcp-remote."
        yield ("url",), f"{title} starts only local servers from this file.", fix
    if client == "codex" and server.transport == "sse":
        yield ("url",), f"{title} cannot connect over SSE.", "Use the server's streamable HTTP address."


def _slips(server: ServerDefinition) -> Iterator[tuple[Place, str, str]]:
    for key, value in server.entry.items():
        shown = f'"{one_line(key, 40)}"'
        if key in ("disabled", "enabled"):
            if not isinstance(value, bool | None):
                yield (key,), f"{shown} is neither true nor false.", "Write true or false, without quotes."
        elif meant := meant_key(key):
            if meant not in server.entry and meant not in ("command", "url"):  # it has its address
                yield (key,), f"{shown} is not a key that clients read.", f'Rename it to "{meant}".'
        elif re.fullmatch(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|Authorization", key):
            holder = "env" if server.transport == "stdio" else "headers"
            yield (
                (key,),
                f'{shown} stands outside "{holder}", so the server does not get it.',
                "Move it there.",
            )
