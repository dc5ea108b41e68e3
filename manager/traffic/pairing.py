"""Finds the request that a response, a progress notice or a cancellation belongs to."""

import re
from typing import TypeVar

import msgspec
from msgspec import Raw

from manager.traffic.message import Message
from manager.traffic.records import FROM_SERVER, TO_SERVER

T = TypeVar("T")
Key = int | float | str | None

MAX_PENDING = 100_000  # unanswered requests of one run that can still be paired; the oldest make way


class Request(msgspec.Struct):
    record: int
    time: float
    size: int
    direction: int
    method: str
    rpc_id: str
    tool: str | None
    token: Key
    cancellation: int | None = None


class _Meta(msgspec.Struct, rename="camel"):
    progress_token: Key = None
    client_info: Raw = msgspec.field(default=Raw(), name="io.modelcontextprotocol/clientInfo")


class _Params(msgspec.Struct, rename="camel"):
    meta: _Meta = msgspec.field(default_factory=_Meta, name="_meta")
    client_info: Raw = Raw()


class _Notice(msgspec.Struct, rename="camel", gc=False):
    progress_token: Key = None
    request_id: Key = None


class _Identity(msgspec.Struct):
    name: str | None = None


_read_params = msgspec.json.Decoder(_Params)
_read_notice = msgspec.json.Decoder(_Notice)
_read_id = msgspec.json.Decoder(Key)
_read_identity = msgspec.json.Decoder(_Identity)


class Pairs:
    """The unanswered requests of one run. Each side numbers its own."""

    def __init__(self) -> None:
        self._by_id: dict[tuple[int, Key], Request] = {}
        self._by_token: dict[tuple[int, Key], Request] = {}

    def add(self, message: Message, request: Request) -> None:
        self._forget((request.direction, message.id))
        if len(self._by_id) >= MAX_PENDING:
            for key in list(self._by_id)[: MAX_PENDING // 10]:
                self._forget(key)
        self._by_id[request.direction, message.id] = request
        if request.token is not None:
            self._by_token[request.direction, request.token] = request

    def answered_by(self, response: Message, direction: int) -> Request | None:
        return self._forget((_opposite(direction), response.id))

    def cancelled_by(self, notice: Message, direction: int) -> Request | None:
        params = _read(_read_notice, notice.params)
        return self._by_id.get((direction, params.request_id)) if params else None

    def closed_by(self, event: bytes) -> Request | None:
        """Over stateless HTTP, a client cancels by closing the stream, and only an event tells of it."""
        named = re.match(rb"cancelled request (\d{1,18}):", event)
        return self._by_id.get((TO_SERVER, int(named[1]))) if named else None

    def failed_by(self, event: bytes) -> Request | None:
        """HTTP may refuse a request or lose its stream. It is not forgotten: an answer may come even so."""
        named = re.match(rb'failed request (-?\d{1,30}|"(?:[^"\\]|\\.)*"):', event)
        return self._by_id.get((TO_SERVER, _read(_read_id, Raw(named[1])))) if named else None

    def reported_by(self, notice: Message, direction: int) -> Request | None:
        params = _read(_read_notice, notice.params)
        return self._by_token.get((_opposite(direction), params.progress_token)) if params else None

    def _forget(self, key: tuple[int, Key]) -> Request | None:
        request = self._by_id.pop(key, None)
        if request and self._by_token.get((request.direction, request.token)) is request:
            del self._by_token[request.direction, request.token]
        return request


def token_and_client(request: Message) -> tuple[Key, str | None]:
    """A request's progress token, and what its sender calls itself."""
    if not (params := _read(_read_params, request.params)):
        return None, None
    info = params.client_info if request.method == "initialize" else params.meta.client_info
    identity = _read(_read_identity, info)
    return params.meta.progress_token, identity.name if identity else None


def _opposite(direction: int) -> int:
    return FROM_SERVER if direction == TO_SERVER else TO_SERVER


def _read(decoder: "msgspec.json.Decoder[T]", raw: Raw) -> T | None:
    try:
        return decoder.decode(raw) if raw else None
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
