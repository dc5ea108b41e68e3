"""Streamable HTTP, in both eras."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.inbound import MCP_METHOD_HEADER

from manager.base.errors import DeckError, ServerError
from manager.client.remote.channel import INITIALIZED, Channel, Delivery, Tapped, as_events, delivering
from manager.client.remote.failures import HttpFailure, NetworkFailure
from manager.client.remote.headers import SESSION, is_sendable
from manager.client.remote.losses import BACK_OFF_SECONDS, StreamCut, may_pass
from manager.client.remote.wire import EVENT_STREAM, MESSAGE_KINDS, Reply
from manager.traffic.message import Message

DELETE_SECONDS = 2
LEAST_RETRY_SECONDS, MOST_RETRY_SECONDS = 0.05, 3600
STEADY_SECONDS = 5  # a stream that lasted this long did not fail

_ANSWERED = b'data: {"jsonrpc":"2.0","id":0,"result":{}}\n\n'
_NO_STREAM = 405  # tells the SDK to stop asking
_RESUMPTIONS_IN_A_ROW = 50  # the SDK resumes by recursion


class StreamableChannel(Channel):
    _stream_was_open = False

    @asynccontextmanager
    async def _transport(self, client: httpx2.AsyncClient) -> AsyncIterator[tuple[Any, Any]]:
        async with client, streamable_http_client(str(self._wire.url), http_client=client) as streams:
            yield streams

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "DELETE":
            return await self._end_session(request)
        delivery = delivering.get()
        if delivery.exchange:
            return await (self._ask if request.method == "POST" else self._resume)(request, delivery)
        if request.method == "GET" and delivery.method == INITIALIZED:
            return await self._listen(request, delivery)
        return await self._post(request, delivery)

    async def _ask(self, asked: httpx2.Request, delivery: Delivery) -> httpx2.Response:
        if not self._is_awaited(delivery):
            return as_events(_ANSWERED)
        if delivery.streams:  # it was sent: see `_resume`
            return as_events(self._again(delivery))
        try:
            if not (reply := await self._send(asked, delivery)):
                return as_events(_ANSWERED)
            session = reply.response.headers.get(SESSION, "")
            if reply.kind not in MESSAGE_KINDS:
                raise await self._wire.not_mcp(reply)
            if not is_sendable(session):
                await reply.response.aclose()
                raise ServerError("The server's Mcp-Session-Id holds characters that HTTP cannot carry.")
        except DeckError as error:
            self._fail(delivery, error)
            return as_events(_ANSWERED)
        return as_events(Tapped(reply, partial(self._read_answer, reply, delivery)), session)

    async def _resume(self, asked: httpx2.Request, delivery: Delivery) -> httpx2.Response:
        if not self._is_awaited(delivery):
            return as_events(_ANSWERED)
        if delivery.streams % _RESUMPTIONS_IN_A_ROW == 0:
            delivery.streams += 1
            self.submit(delivery)
            return as_events(_ANSWERED)
        try:
            reply = await self._open_stream(asked)
        except DeckError as error:
            return as_events(self._unanswered(delivery, error))
        return as_events(Tapped(reply, partial(self._read_answer, reply, delivery)))

    async def _read_answer(self, reply: Reply, delivery: Delivery) -> bytes:
        def take(messages: list[Message]) -> bool:
            assert delivery.exchange
            for message in messages[-1:]:
                if message.error and message.id is None and message.method is None:
                    self._settle(delivery, message)  # on this stream, it can mean no other
            return delivery.exchange.reply is not None

        error = await self._read(reply, delivery, take)
        if not self._is_awaited(delivery):
            return _ANSWERED
        if error is None and reply.kind != EVENT_STREAM:
            self._fail(delivery, await self._wire.not_mcp(reply))
            return _ANSWERED
        if error is None or isinstance(error, NetworkFailure):
            return self._unanswered(delivery, error)
        self._fail(delivery, error)
        return _ANSWERED

    def _unanswered(self, delivery: Delivery, error: DeckError | None) -> bytes:
        """The request may have reached the tool, so its stream is resumed or else it fails."""
        delivery.failures += error is not None
        is_resumable = delivery.last_event_id and MCP_METHOD_HEADER not in delivery.headers
        if error:
            self._trouble(error)
        if is_resumable and delivery.failures < len(BACK_OFF_SECONDS) and (not error or may_pass(error)):
            return self._again(delivery)
        why = f"It could not be resumed: {error}" if isinstance(error, HttpFailure) else str(error or "")
        self._fail(delivery, StreamCut(why))
        return _ANSWERED

    async def _listen(self, asked: httpx2.Request, delivery: Delivery) -> httpx2.Response:
        """The stream on which a server speaks unasked. Many servers have none."""
        if self.is_lost or self._is_closing:
            return httpx2.Response(_NO_STREAM)
        try:
            reply = await self._open_stream(asked, expected=self._stream_was_open)
        except DeckError as error:
            delivery.failures += 1
            if self._stream_was_open:
                self._trouble(StreamCut() if isinstance(error, HttpFailure) else error)
            is_taken = isinstance(error, HttpFailure) and error.status == 409  # by the one that was cut
            if may_pass(error) or (is_taken and delivery.failures < len(BACK_OFF_SECONDS)):
                return as_events(self._again(delivery))
            return httpx2.Response(_NO_STREAM)
        self._stream_was_open = True
        return as_events(Tapped(reply, partial(self._read_unasked, reply, delivery)))

    async def _read_unasked(self, reply: Reply, delivery: Delivery) -> bytes:
        if error := await self._read(reply, delivery, lambda _: False):
            self._trouble(error)
        return self._again(delivery)

    async def _read(
        self, reply: Reply, delivery: Delivery, take: Callable[[list[Message]], bool]
    ) -> DeckError | None:
        """Notes where the stream got to, and whether it was of any use."""
        began, events, failure = time.monotonic(), reply.events, None
        delivery.streams += 1
        try:
            await self._wire.read(reply, take)
        except DeckError as error:
            failure = error
        has_advanced = events.last_id not in ("", delivery.last_event_id)
        is_polling = events.retry_milliseconds is not None
        if has_advanced or is_polling or time.monotonic() - began > STEADY_SECONDS:
            delivery.failures = 0
        elif not failure or not delivery.exchange:
            delivery.failures += 1
        if has_advanced:
            delivery.last_event_id = events.last_id if is_sendable(events.last_id) else ""
        if is_polling:
            delivery.retry_milliseconds = events.retry_milliseconds
        return failure

    def _again(self, delivery: Delivery) -> bytes:
        """An event that makes the SDK open the stream again: after our back-off, or when the server asked."""
        asked = (delivery.retry_milliseconds or 0) / 1000
        ours = BACK_OFF_SECONDS[min(delivery.failures, len(BACK_OFF_SECONDS) - 1)]
        seconds = asked if asked and not delivery.failures else max(asked, ours)
        seconds = min(max(seconds, LEAST_RETRY_SECONDS), MOST_RETRY_SECONDS)
        return f"id: {delivery.last_event_id}\nretry: {round(seconds * 1000)}\ndata:\n\n".encode()

    async def _end_session(self, asked: httpx2.Request) -> httpx2.Response:
        if not self.is_lost:
            with suppress(DeckError, TimeoutError):
                async with asyncio.timeout(DELETE_SECONDS):
                    reply = await self._wire.send(asked)
                    self._wire.note("ended", reply, await self._wire.glance(reply))
        return httpx2.Response(204)
