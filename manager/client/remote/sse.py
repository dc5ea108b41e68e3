"""HTTP+SSE, of 2024-11-05: one stream carries all that the server says, and the session ends with it."""

import asyncio
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import httpx2
from mcp.client.sse import sse_client

from manager.base.errors import DeckError, ServerError
from manager.client.remote.channel import Channel, Delivery, Tapped, as_events, delivering
from manager.client.remote.failures import NetworkFailure, authority
from manager.client.remote.losses import NoEndpoint, StreamCut
from manager.client.remote.wire import Reply, origin

ENDPOINT_SECONDS = 10


class SseChannel(Channel):
    _endpoint: httpx2.URL
    _end: DeckError | None = None

    def _transport(self, client: httpx2.AsyncClient) -> AbstractAsyncContextManager[tuple[Any, Any]]:
        def factory(*_: object, **__: object) -> httpx2.AsyncClient:
            return client

        return sse_client(str(self._wire.url), httpx_client_factory=factory)

    def submit(self, delivery: Delivery) -> None:
        if not self._end:
            super().submit(delivery)
        elif delivery.exchange:
            self._router.fail(delivery.exchange, self._end)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "POST":
            request.url = self._endpoint
            request.headers["accept"] = "application/json, text/event-stream"
            return await self._post(request, delivering.get())
        reply = await self._open_stream(request)
        named = asyncio.Event()
        reading = asyncio.ensure_future(self._read(reply, named))
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(ENDPOINT_SECONDS):
                    await named.wait()
            self._endpoint = _endpoint_of(reply)
        except BaseException:
            reading.cancel()
            raise
        return as_events(Tapped(reply, lambda: reading, b"event: endpoint\ndata: /\n\n"))

    async def _read(self, reply: Reply, named: asyncio.Event) -> bytes:
        def take(_: object) -> bool:
            if reply.events.endpoint is not None:
                named.set()
            return False

        try:
            await self._wire.read(reply, take)
            self._end = StreamCut()
        except DeckError as error:
            self._end = StreamCut(str(error)) if isinstance(error, NetworkFailure) else error
        named.set()
        self.is_lost = True
        self._trouble(self._end)
        self._fail_all(self._end)
        return b""

    def _names_session(self, request: httpx2.Request) -> bool:
        return True


def _endpoint_of(reply: Reply) -> httpx2.URL:
    url, named = reply.response.request.url, reply.events.endpoint
    try:
        endpoint = url.join(named.strip()) if named else None
    except (httpx2.InvalidURL, ValueError):
        endpoint = None
    if endpoint is None:
        raise NoEndpoint
    if origin(endpoint) != origin(url):
        other = f"{endpoint.scheme}://{authority(str(endpoint))}"
        raise ServerError(
            f"The server asks for messages at another origin, {other}. "
            "Nothing was sent there. It should name a path, such as /messages."
        )
    return endpoint
