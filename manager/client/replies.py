"""Reading what a server answered, however loosely it follows the protocol."""

from typing import Any

import msgspec

from manager.base.errors import DeckError
from manager.base.text import one_line
from manager.traffic.message import Message

_decode_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def members(raw: msgspec.Raw) -> dict[str, msgspec.Raw]:
    """The members of an object, unparsed. Anything else has none."""
    try:
        return _decode_members(raw)
    except (ValueError, RecursionError):
        return {}


def member(parent: dict[str, msgspec.Raw], name: str, kind: Any, default: Any = None) -> Any:
    """One member, parsed; the default if it is absent or not of that kind."""
    try:
        return msgspec.json.decode(parent[name], type=kind)
    except (KeyError, ValueError, RecursionError):
        return default


class RequestRefused(DeckError):
    """The server answered with a JSON-RPC error."""

    exit_status = 1

    def __init__(self, method: str, error: msgspec.Raw) -> None:
        fields = members(error)
        self.error = error
        self.code: int = member(fields, "code", int, 0)
        self.message: str = member(fields, "message", str, "")
        super().__init__(f"The server refused {method}: {one_line(self.message, 500)} (code {self.code})")


class BrokenReply(DeckError):
    """The server answered, but not with anything that can be used."""

    exit_status = 1


class NoReply(Exception):
    """The connection ended first."""


def result_of(method: str, reply: Message) -> msgspec.Raw:
    if reply.error and reply.error != msgspec.Raw(b"null"):
        raise RequestRefused(method, reply.error)
    if not reply.result:
        raise BrokenReply(f"The server's answer to {method} has neither a result nor an error.")
    return reply.result


class ServerInfo(msgspec.Struct, frozen=True):
    """What a server says of itself when the connection opens."""

    revision: str
    stateless: bool
    name: str
    version: str
    instructions: str
    capabilities: dict[str, Any]

    @classmethod
    def read(cls, result: msgspec.Raw, revision: str, *, stateless: bool) -> "ServerInfo":
        fields = members(result)
        stamp = members(fields.get("_meta", msgspec.Raw())).get("io.modelcontextprotocol/serverInfo")
        identity = members(fields.get("serverInfo") or stamp or msgspec.Raw())
        return cls(
            revision=revision,
            stateless=stateless,
            name=member(identity, "name", str, ""),
            version=member(identity, "version", str, ""),
            instructions=member(fields, "instructions", str, ""),
            capabilities=member(fields, "capabilities", dict, {}),
        )

    def offers(self, capability: str, feature: str = "") -> bool:
        declared = self.capabilities.get(capability)
        if not feature:
            return declared is not None
        return isinstance(declared, dict) and bool(declared.get(feature))
