"""The one table of fields, from which the parser, the help and the completion work."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

_NONE: Mapping[str, float] = MappingProxyType({})


class Spec(NamedTuple):
    examples: tuple[str, ...]
    meaning: str
    choices: tuple[str, ...] = ()
    units: Mapping[str, float] = _NONE  # only a quantity has them; "" is a number with no unit
    usual_op: str = ""
    is_stored: bool = False  # the store can list its values


FLAGS = {
    "error": "Failures",
    "pending": "Requests with no answer yet",
    "cancelled": "Cancelled requests",
    "pinned": "Pinned records",
    "problem": "Records with a protocol fault",
}
_KINDS = ("request", "response", "notification", "stderr", "stdout", "event")
_MILLISECONDS = {"": 1, "ms": 1, "s": 1000, "m": 60_000, "min": 60_000}
_BYTES = {"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "k": 1e3, "m": 1e6, "g": 1e9}
_BINARY_BYTES = {"kib": 2**10, "mib": 2**20, "gib": 2**30}
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}

FIELDS = {
    "server": Spec(("server:github",), "The server's name", is_stored=True),
    "method": Spec(("method:tools/*",), "The method; a response has its request's", is_stored=True),
    "tool": Spec(("tool:add",), "Calls of a tool, and their responses", is_stored=True),
    "kind": Spec(("kind:stderr",), "The kind of line", choices=_KINDS),
    "is": Spec(("is:error",), "A state, such as error or pending", choices=tuple(FLAGS)),
    "id": Spec(("id:7",), "The JSON-RPC id"),
    "client": Spec(("client:claude*",), "The client's name", is_stored=True),
    "run": Spec(("run:12",), "One run of a server, by its number"),
    "dir": Spec(("dir:to_server",), "The direction", choices=("to_server", "from_server")),
    "status": Spec(("status:404", "status:5xx"), "The HTTP status"),
    "ms": Spec(("ms:>100", "ms:>2s"), "How long a request took", units=_MILLISECONDS, usual_op=">="),
    "size": Spec(("size:>1mb", "size:<200"), "The line's size", units=_BYTES | _BINARY_BYTES, usual_op=">="),
    "since": Spec(("since:5m", "since:2h"), "No older than this", units=_SECONDS, usual_op="<="),
}

# Other words for a choice. The start of a choice, such as `err`, needs no entry.
SYNONYMS = {"canceled": "cancelled", "failed": "error", "out": "to_server", "in": "from_server"}

_SYNTAX = (
    ('timeout "no such file"', "Words and phrases, in any case; all must match"),
    ("-kind:stderr", "Not"),
    ("(tool:add or tool:sub)", "Either; parentheses group"),
)


def help_rows() -> list[tuple[str, str]]:
    """An example and its meaning."""
    return [*_SYNTAX, *((spec.examples[0], spec.meaning) for spec in FIELDS.values())]
