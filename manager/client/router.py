"""Sorts a server's messages, so that floods and large results never reach the SDK."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from manager.base.errors import DeckError
from manager.traffic.message import Message


class Progress(msgspec.Struct, frozen=True):
    done: float = msgspec.field(name="progress")
    total: float | None = None
    message: str | None = None
    token: int | str | None = msgspec.field(name="progressToken", default=None)


_decode_progress = msgspec.json.Decoder(Progress).decode
_ABOUT_REQUESTS = ("notifications/cancelled", "notifications/elicitation/complete")


@dataclass
class Exchange:
    """One request of ours and, once it has come, the reply as the server sent it."""

    params: dict[str, Any] = field(default_factory=dict)
    on_progress: Callable[[Progress], None] | None = None
    id: int | str | None = None
    reply: Message | None = None
    failure: DeckError | None = None  # why none will come, though the connection goes on
    asides: int = 0  # how many were sent before it


class Router:
    def __init__(self, on_notification: Callable[[Message], None]) -> None:
        self._on_notification = on_notification
        self._open: dict[str, Exchange] = {}  # by the id as text: some servers echo 7 as "7"
        self._asides = 0  # lines of ours that await no answer, though they may get an error
        self._asides_passed = 0  # those that were sent before a request that has been answered
        self.for_sdk: asyncio.Queue[Exchange | None] = asyncio.Queue()
        self.to_serve: asyncio.Queue[Message] = asyncio.Queue()  # the server's requests, and news of them

    def expect(self, exchange: Exchange, request_id: int | str) -> None:
        exchange.id, exchange.asides = request_id, self._asides
        self._open[str(request_id)] = exchange

    def forget(self, exchange: Exchange) -> None:
        self._open.pop(str(exchange.id), None)

    def note_aside(self) -> None:
        self._asides += 1

    def route(self, messages: Iterable[Message], *, in_order: bool = False) -> None:
        """`in_order` says that the server reads our lines in the order in which they were sent."""
        latest: dict[int | str | None, Progress] = {}
        for message in messages:
            method = message.method
            if method == "notifications/message":
                continue  # logs are read in the traffic
            if method == "notifications/progress":
                try:
                    progress = _decode_progress(message.params)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    continue
                latest[progress.token] = progress
            elif method is None:
                if answered := self._open.get(str(message.id)):
                    self._asides_passed = max(self._asides_passed, answered.asides)
                    self.settle(answered, message)
                elif in_order and message.id is None and message.error:
                    self._settle_unnamed(message)
            elif message.id is not None or method in _ABOUT_REQUESTS:
                self.to_serve.put_nowait(message)
            else:
                self._on_notification(message)
        for token, progress in latest.items():
            exchange = self._open.get(str(token))
            if exchange and exchange.on_progress:
                exchange.on_progress(progress)

    def close(self) -> None:
        self.for_sdk.put_nowait(None)

    def awaits(self, exchange: Exchange) -> bool:
        is_open = self._open.get(str(exchange.id)) is exchange
        return is_open and exchange.reply is None and exchange.failure is None

    def settle(self, exchange: Exchange, reply: Message) -> None:
        if self.awaits(exchange):  # else late or repeated: only recorded
            exchange.reply = reply
            self.for_sdk.put_nowait(exchange)

    def fail(self, exchange: Exchange, failure: DeckError) -> None:
        if self.awaits(exchange):
            exchange.failure = failure
            self.for_sdk.put_nowait(exchange)

    def _settle_unnamed(self, error: Message) -> None:
        """An error with a null id ends a request only if it can be about no other line."""
        awaited = list(filter(self.awaits, self._open.values()))
        if len(awaited) == 1 and self._asides_passed == self._asides:
            self.settle(awaited[0], error)
