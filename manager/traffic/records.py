"""What is read back from the store."""

from typing import Literal, NamedTuple

import msgspec

from manager.traffic.exchange import Exchange

Kind = Literal["request", "response", "notification", "stderr", "stdout", "event"]
Direction = Literal["to_server", "from_server"]

# The store holds positions in these.
KINDS: tuple[Kind, ...] = ("request", "response", "notification", "stderr", "stdout", "event")
DIRECTIONS: tuple[Direction | None, ...] = ("to_server", "from_server", None)
REQUEST, RESPONSE, NOTIFICATION, STDERR, STDOUT, EVENT = range(len(KINDS))
TO_SERVER, FROM_SERVER, NO_DIRECTION = range(len(DIRECTIONS))


class Query(msgspec.Struct, frozen=True):
    """Every part that is set must hold."""

    server_key: str | None = None
    server_name: str | None = None
    text: str = ""  # in the filter language
    kinds: frozenset[str] | None = None


class Record(msgspec.Struct, frozen=True):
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
    run: int = 0
    rpc_id: str | None = None  # as JSON; on a request, its response and its cancellation
    tool: str | None = None  # on a tools/call request and its response
    client: str | None = None
    is_pending: bool = False  # a request that is neither answered nor cancelled
    is_live: bool = False  # its run is, so a pending request may yet be answered
    is_cancelled: bool = False  # a cancelled request, its cancellation or its late response
    is_pinned: bool = False
    problems: int = 0
    is_tapped: bool = False  # a tap recorded it, so its client is another program


class Entry(msgspec.Struct, gc=False):
    """A record with its whole text, as it is printed and imported."""

    time: float
    server: str
    kind: Kind
    direction: Direction | None
    method: str | None
    text: str
    run: int = 0
    client: str | None = None
    is_error: bool = False
    extra: Exchange | msgspec.UnsetType | None = msgspec.UNSET  # only a remote server's records have it
    tap: bool | msgspec.UnsetType = msgspec.UNSET  # only a tap's records have it


class RunInfo(msgspec.Struct, frozen=True):
    id: int
    server_key: str
    server: str
    tap: bool
    client: str | None
    first_id: int  # it may have been dropped since
    last_id: int
    started: float
    ended: float | None  # None while it is live, and if its recording process was killed
    is_live: bool
    analysed: int  # problems have been sought up to this record


class Extent(msgspec.Struct, frozen=True):
    """What the store holds at one moment."""

    first: int = 1
    last: int = 0
    count: int = 0
    dropped_through: int = 0  # up to this id only records that were pinned are left
    generation: int = 0  # changes on a clear, a late mask or a move between disk and memory: read all anew
    marks: int = 0  # changes with pins and problems


class Related(msgspec.Struct, frozen=True):
    request: Record | None = None
    response: Record | None = None
    cancellation: Record | None = None
    progress_count: int = 0
    progress: tuple[Record, ...] = ()  # the last few, oldest first
    failure: Record | None = None  # the event that ended it over HTTP, in place of a response


class Problem(NamedTuple):
    record_id: int
    kind: str
    sentence: str
    fix: str


class CallSpan(msgspec.Struct, frozen=True):
    id: int  # of the request's record
    run: int
    server: str
    method: str
    tool: str | None
    start: float
    seconds: float | None
    is_error: bool
    is_pending: bool
    is_cancelled: bool
    is_live: bool


class ToolStatistics(msgspec.Struct, frozen=True):
    server: str
    tool: str
    calls: int
    answered: int
    errors: int
    p50: float | None  # seconds; None if no call was answered
    p95: float | None
    request_bytes: int  # of all its calls
    response_bytes: int
    largest_response: int
