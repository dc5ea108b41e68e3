"""The headers of a remote server's requests: the person's own, and those that mirror a message."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from mcp import types
from mcp.shared import inbound

from manager.base.errors import DeckError
from manager.client.replies import member, members

SESSION = "mcp-session-id"
REVISION = inbound.MCP_PROTOCOL_VERSION_HEADER

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FRAMING = ("content-length", "transfer-encoding")


def own_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """A fault is told without the text, which may be a secret."""
    checked = {}
    for position, (name, value) in enumerate(headers.items(), 1):
        name, value = name.strip(), value.strip()
        if not _NAME.fullmatch(name):
            raise DeckError(
                f"The name of header {position} is not valid. It takes letters, digits and hyphens, "
                "but no space or colon."
            )
        if name.lower() in _FRAMING:
            raise DeckError(f"The header {name} cannot be set: it is worked out for each request.")
        if not is_sendable(value):
            fault = "a line break or a control character" if value.isascii() else "a character outside ASCII"
            raise DeckError(f"The value of the header {name} holds {fault}, which HTTP cannot carry.")
        checked[name] = value
    return checked


def is_sendable(value: str) -> bool:
    return value.isascii() and value.replace("\t", " ").isprintable() and value == value.strip()


class Mirror:
    """The stateless protocol repeats parts of a request in its headers, for gateways to route by."""

    def __init__(self) -> None:
        self._parameters: dict[str, dict[tuple[str, ...], str]] = {}  # by tool

    def learn(self, tools: list[msgspec.Raw], on_invalid: Callable[[str, str], None]) -> list[msgspec.Raw]:
        """Returns the tools that can be called: a client must leave out those with a bad `x-mcp-header`."""
        self._parameters, usable = {}, []
        for tool in tools:
            if inbound.X_MCP_HEADER_KEY.encode() in bytes(tool):
                fields = members(tool)
                name, schema = member(fields, "name", str, ""), member(fields, "inputSchema", Any)
                if fault := inbound.find_invalid_x_mcp_header(schema):
                    on_invalid(name, fault)
                    continue
                self._parameters[name] = inbound.x_mcp_header_map(schema)
            usable.append(tool)
        return usable

    def headers(self, message: Mapping[str, Any], revision: str | None) -> dict[str, str]:
        method, params = message.get("method"), message.get("params")
        if not isinstance(params, dict):
            params = {}
        meta = params.get("_meta")
        stamped = meta.get(types.PROTOCOL_VERSION_META_KEY) if isinstance(meta, dict) else None
        revision = stamped if isinstance(stamped, str) else revision
        if not revision or not isinstance(method, str):
            return {}
        headers = {REVISION: _encoded(revision), inbound.MCP_METHOD_HEADER: _encoded(method)}
        key = "taskId" if method.startswith("tasks/") else inbound.NAME_BEARING_METHODS.get(method)
        if isinstance(name := params.get(key), str):
            headers[inbound.MCP_NAME_HEADER] = _encoded(name)
            if method == "tools/call" and name in self._parameters:
                try:
                    headers |= inbound.mcp_param_headers(self._parameters[name], params.get("arguments", {}))
                except UnicodeEncodeError:
                    raise DeckError("An argument that goes in a header is not valid Unicode.") from None
        return headers


def _encoded(text: str) -> str:
    return inbound.encode_header_value(text.encode(errors="replace").decode())
