"""The real HTTP exchanges with a server. All that passes is recorded, and its messages are routed raw."""

import asyncio
import json
import socket
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2

from manager.base.errors import DeckError, ServerError
from manager.base.launch import Launch
from manager.base.masking import Masker
from manager.client.link import caught_up
from manager.client.remote.events import EventStream, JsonBody
from manager.client.remote.failures import NetworkFailure, NotMcp
from manager.client.remote.headers import own_headers
from manager.client.remote.http_client import TIMEOUT_SECONDS, new_client
from manager.client.remote.lookout import Lookout
from manager.client.remote.recording import describe, record_exchange
from manager.client.router import Router
from manager.traffic.message import Line, Message
from manager.traffic.recorder import Recorder

EVENT_STREAM = "text/event-stream"
MESSAGE_KINDS = (EVENT_STREAM, "application/json")
MAX_REDIRECTS = 10
GLANCE_BYTES, GLANCE_SECONDS = 1_000_000, 2  # at a body that is no answer
LINGER_SECONDS = 1  # for a stream to end after its answer, so that its connection can be used again

_ON_SEND = "mcp-deck.on_send"
_FOR_SIGN_IN = ("mcp.server_url", "mcp.message_kind")
_NETWORK_ERRORS = (httpx2.RequestError, httpx2.InvalidURL, OSError)
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}


@dataclass
class Reply:
    """A response whose body is still to be read."""

    response: httpx2.Response
    began: float
    events: EventStream = field(default_factory=EventStream)

    @property
    def kind(self) -> str:
        kind: str = self.response.headers.get("content-type", "")
        return kind.partition(";")[0].strip().lower()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began


class Wire:
    def __init__(self, launch: Launch, recorder: Recorder, masker: Masker, router: Router) -> None:
        """Reads certificates, so make it off the loop."""
        self.url = _address(launch.url)
        self.router = router
        self._recorder = recorder
        self._masker = masker
        self._headers = own_headers(launch.headers)
        self.client = new_client(
            launch,
            timeout=httpx2.Timeout(None, connect=TIMEOUT_SECONDS),
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=2),  # before a server would close it
            headers={"Accept-Encoding": "identity"},
            event_hooks={"request": [self._sending]},
        )
        self.lookout = Lookout(self.client, self.url)

    async def send(
        self, asked: httpx2.Request, line: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Sends what the SDK asked for, with `line` as its body. Follows redirects within the origin."""
        merged = httpx2.Headers(self._headers)
        merged.update({name: value for name, value in asked.headers.items() if _is_protocol(name)})
        merged.update(headers or {})
        extensions = {name: value for name, value in asked.extensions.items() if name in _FOR_SIGN_IN}
        extensions |= {_ON_SEND: [] if line is None else [line], "trace": _connecting}
        request = self.client.build_request(
            asked.method, asked.url, content=line, headers=merged, extensions=extensions
        )
        began, redirects = time.perf_counter(), 0
        while True:
            try:
                with self.lookout.exchange():
                    reply = Reply(await self.client.send(request, stream=True), began)
            except _NETWORK_ERRORS as error:
                raise self._broken(request, None, error) from None
            onward = reply.response.next_request
            if not onward or redirects == MAX_REDIRECTS or not _may_follow(request, onward):
                return reply
            self.note("redirected", reply, await self.glance(reply))
            request, redirects = onward, redirects + 1

    async def read(self, reply: Reply, take: Callable[[list[Message]], bool]) -> None:
        """Routes a body's messages. `take` sees them too, and says whether all that is wanted has come."""
        response, extra = reply.response, None
        body = reply.events if reply.kind == EVENT_STREAM else JsonBody()

        def pass_on(texts: list[Line]) -> bool:
            nonlocal extra
            messages = []
            if texts:
                if not extra or len(texts[-1]) > 1000 or b'"method"' not in texts[-1]:  # an answer's timing
                    extra = self._describe(reply)
                messages = self._recorder.received(texts, extra)
                self.router.route(messages)
            if body.is_too_long:
                raise self._recorder.too_large()
            return take(messages)

        try:
            with self.lookout.exchange():
                async with asyncio.timeout(None) as linger, _chunks(response) as chunks:
                    async for chunk in chunks:
                        if pass_on(body.feed(chunk)) and linger.when() is None:
                            linger.reschedule(asyncio.get_running_loop().time() + LINGER_SECONDS)
                        await caught_up(self._recorder)
            pass_on(body.finish())
        except _NETWORK_ERRORS as error:
            if linger.when() is None:
                raise self._broken(response.request, response, error) from None
        finally:
            await response.aclose()

    async def glance(self, reply: Reply) -> bytes:
        """The start of a body, which may have no end."""
        body = bytearray()
        try:
            with suppress(*_NETWORK_ERRORS):
                async with asyncio.timeout(GLANCE_SECONDS), _chunks(reply.response) as chunks:
                    async for chunk in chunks:
                        body += chunk
                        if len(body) > GLANCE_BYTES:
                            break
        finally:
            await reply.response.aclose()
        return bytes(body)

    def receive(self, reply: Reply, body: bytes) -> list[Message]:
        """Records a body that is known to be a message."""
        text = JsonBody()
        text.feed(body)
        return self._recorder.received(text.finish(), self._describe(reply))

    def note(self, name: str, reply: Reply, body: bytes = b"", *, error: bool = False) -> None:
        response = reply.response
        record_exchange(
            self._recorder, self._masker, name, response.request, response, body, error, reply.seconds
        )

    def note_cancelled(self, request_id: object, why: str) -> None:
        """For a request that ends with no message. The traffic pairs the two by these words."""
        self._recorder.event("cancelled", f"request {request_id}: {why}")

    def note_failed(self, request_id: object, why: object, *, error: bool) -> None:
        """For a request that no message will answer. In the traffic this event is its answer."""
        self._recorder.event("failed", f"request {json.dumps(request_id)}: {why}", error=error)

    async def not_mcp(self, reply: Reply) -> NotMcp:
        body = b"" if reply.response.is_closed else await self.glance(reply)
        self.note("unexpected", reply, body, error=True)
        return NotMcp(reply.response.request, reply.response, body)

    def _describe(self, reply: Reply) -> bytes:
        return describe(reply.response.request, reply.response, reply.seconds, self._masker)

    def _broken(
        self, request: httpx2.Request, response: httpx2.Response | None, error: Exception
    ) -> ServerError:
        failure = NetworkFailure(request.url, error)
        name = "dropped" if response else "unanswered"
        record_exchange(self._recorder, self._masker, name, request, response, b"", failure.reason)
        return failure

    async def _sending(self, request: httpx2.Request) -> None:
        """Here a request has its token. A redirect or a fresh token does not record its message again."""
        if unsent := request.extensions.get(_ON_SEND):
            self._recorder.sent(unsent.pop(), describe(request, None, None, self._masker))


def origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _may_follow(request: httpx2.Request, onward: httpx2.Request) -> bool:
    """Every header was meant for this origin, and a POST that turns into a GET loses its message."""
    here, there = origin(request.url), origin(onward.url)
    is_upgrade = (here, there) == (("http", here[1], None), ("https", here[1], None))
    return onward.method == request.method and (here == there or is_upgrade)


def _address(text: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    raise DeckError("The server's URL is not valid. It should look like https://example.com/mcp.")


def _is_protocol(header: str) -> bool:
    return header.startswith("mcp-") or header in ("accept", "content-type", "cache-control", "last-event-id")


def _chunks(response: httpx2.Response) -> aclosing[AsyncGenerator[bytes]]:
    return aclosing(response.aiter_bytes())


async def _connecting(step: str, info: dict[str, Any]) -> None:
    """A call has no time limit, but a silent proxy or a machine that has gone must not hold it for ever."""
    if step.endswith("setup_socks5_connection.started"):
        info["timeouts"] = {"read": TIMEOUT_SECONDS}
    elif step.endswith("connect_tcp.complete"):
        with suppress(OSError):
            connection = info["return_value"].get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in _KEEP_ALIVE.items():
                if hasattr(socket, name):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
