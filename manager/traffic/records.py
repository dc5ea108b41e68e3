"""What is read back from the store."""

from dataclasses import dataclass
from typing import Literal

import msgspec

Kind = Literal["request", "response", "notification", "stderr", "stdout", "event"]
Direction = Literal["to_server", "from_server"]

# The store holds positions in these.
KINDS: tuple[Kind, ...] = ("request", "response", "notification", "stderr", "stdout", "event")
DIRECTIONS: tuple[Direction | None, ...] = ("to_server", "from_server", None)
REQUEST, RESPONSE, NOTIFICATION, STDERR, STDOUT, EVENT = range(len(KINDS))
TO_SERVER, FROM_SERVER, NO_DIRECTION = range(len(DIRECTIONS))


@dataclass(frozen=True)
class Query:
    """Every part that is set must hold."""

    server_key: str | None = None
    server_name: str | None = None
    text: str = ""  # a substring of the line or the method, in any case
    kinds: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    time: float  # seconds since the epoch
    server_key: str
    server: str
    kind: Kind
    direction: Direction | None  # None for an event
    method: str | None  # a response has its request's, an event its name
    summary: str
    size: int
    seconds: float | None  # on a request once it is answered, and on its response
    is_error: bool


class Entry(msgspec.Struct, gc=False):
    """A record with its whole text, as it is printed."""

    time: float
    server: str
    kind: Kind
    direction: Direction | None
    method: str | None
    text: str
