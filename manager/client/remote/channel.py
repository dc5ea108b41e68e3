"""One session on one of the SDK's transports.

The SDK keeps the session's headers, opens and resumes its streams and ends it. It handles only stand-ins:
a channel is the HTTP transport under it, where the real messages go in and come out.
"""

import asyncio
import re
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import anyio
import httpx2
import msgspec
from mcp import types
from mcp.shared.message import ClientMessageMetadata, SessionMessage

from manager.base.errors import DeckError, ServerError
from manager.base.tasks import spawn
from manager.client.remote.failures import HttpFailure
from manager.client.remote.headers import REVISION, SESSION
from manager.client.remote.http_client import TIMEOUT_SECONDS
from manager.client.remote.losses import SessionExpired, StreamCut
from manager.client.remote.sign_in.errors import SignInFailed
from manager.client.remote.wire import EVENT_STREAM, MESSAGE_KINDS, Reply, Wire
from manager.client.replies import member, members
from manager.client.router import Exchange
from manager.traffic.message import Message

INITIALIZED, CANCELLED = "notifications/initialized", "notifications/cancelled"
FLUSH_SECONDS = 0.5  # for the last messages to leave, at a stop

_NO_SUCH_SESSION = re.compile(
    rb"(no valid|invalid|unknown|expired) session|session (not found|expired)", re.I
)


@dataclass(eq=False)
class Delivery:
    """One message of ours, and the stream that comes of it."""

    line: bytes
    message: dict[str, Any]  # empty if the line is not an object
    headers: dict[str, str] = field(default_factory=dict)
    exchange: Exchange | None = None
    is_typed: bool = False  # by the person, so that it goes out whatever it says
    last_event_id: str = ""
    retry_milliseconds: int | None = None
    failures: int = 0  # in a row
    streams: int = 0  # that were opened for it

    @property
    def method(self) -> object:
        return self.message.get("method")

    def stand_in(self) -> SessionMessage:
        """Only what the SDK's transport acts on."""
        message: types.JSONRPCMessage
        params = self.message.get("params")
        if self.exchange and self.exchange.id is not None:
            message = types.JSONRPCRequest(jsonrpc="2.0", id=self.exchange.id, method=str(self.method))
        else:
            method = str(self.method) if self.method in (INITIALIZED, CANCELLED) else "other"
            if self.is_typed:
                method, params = "other", None
            message = types.JSONRPCNotification(jsonrpc="2.0", method=method, params=params)
        revision = {REVISION: self.headers[REVISION]} if REVISION in self.headers else None
        return SessionMessage(message, ClientMessageMetadata(headers=revision))


# The SDK makes a message's HTTP requests, later ones too, in the context in which it was written.
delivering: ContextVar[Delivery] = ContextVar("delivering")


class Channel(httpx2.AsyncBaseTransport):
    def __init__(self, wire: Wire, on_trouble: Callable[[DeckError], None]) -> None:
        self.is_lost = False  # its session is of no more use
        self._wire = wire
        self._router = wire.router
        self._on_trouble = on_trouble
        self._outbox: asyncio.Queue[Delivery] = asyncio.Queue()
        self._asked: list[Delivery] = []  # those that may still wait for an answer
        self._posts: set[asyncio.Task[None]] = set()
        self._opened: asyncio.Future[DeckError | None] = asyncio.get_running_loop().create_future()
        self._is_closing = False
        self._task = spawn(self._live())

    @abstractmethod
    def _transport(self, client: httpx2.AsyncClient) -> AbstractAsyncContextManager[tuple[Any, Any]]: ...

    @property
    def is_idle(self) -> bool:
        return not any(map(self._is_awaited, self._asked))

    async def opened(self) -> None:
        if error := await asyncio.shield(self._opened):
            raise error

    def submit(self, delivery: Delivery) -> None:
        if delivery.exchange:
            self._asked = [*filter(self._is_awaited, self._asked), delivery]
        self._outbox.put_nowait(delivery)

    async def close(self) -> None:
        self._is_closing = True
        if not self.is_lost:
            with suppress(TimeoutError):
                async with asyncio.timeout(FLUSH_SECONDS):
                    await self._outbox.join()
                    await asyncio.sleep(0.001)
                    await asyncio.gather(*self._posts)
        tasks = [self._task, *self._posts]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    async def _live(self) -> None:
        """The SDK needs its transport to open and close in one task."""
        try:
            async with self._transport(httpx2.AsyncClient(transport=self)) as (incoming, outgoing):
                self._opened.set_result(None)
                discarding = spawn(_discard(incoming))
                try:
                    while True:
                        delivery = await self._outbox.get()
                        delivering.set(delivery)
                        await outgoing.send(delivery.stand_in())
                        self._outbox.task_done()
                finally:
                    discarding.cancel()
        except DeckError as error:
            self._opened.set_result(error)
        finally:  # a fault of ours must leave nothing waiting
            self.is_lost = True
            if not self._opened.done():
                self._opened.set_result(ServerError("The connection was not opened."))
            self._fail_all(StreamCut())

    async def _post(self, asked: httpx2.Request, delivery: Delivery) -> httpx2.Response:
        """For a message whose answer, if any, comes another way. The SDK sends nothing else meanwhile."""
        posting = self._spawn(self._post_and_read(asked, delivery))
        if delivery.method == INITIALIZED:  # no request may overtake it
            await asyncio.wait([posting], timeout=TIMEOUT_SECONDS)
        return httpx2.Response(202)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = spawn(work)
        self._posts.add(task)
        task.add_done_callback(self._posts.discard)
        return task

    async def _post_and_read(self, asked: httpx2.Request, delivery: Delivery) -> None:
        try:
            if not (reply := await self._send(asked, delivery)):
                return
            is_request = "id" in delivery.message and delivery.method
            if is_request and reply.response.status_code == 200 and reply.kind in MESSAGE_KINDS:
                await self._wire.read(reply, lambda _: False)
                return
            body = await self._wire.glance(reply)
            if not delivery.exchange:  # it has no answer that would show the status
                self._wire.note("accepted", reply, body)
        except DeckError as error:
            self._fail(delivery, error)
            if not delivery.method and delivery.message.get("result"):
                self._fail_all(DeckError(f"The answer to the server's request was not delivered. {error}"))

    async def _send(self, asked: httpx2.Request, delivery: Delivery) -> Reply | None:
        """Gives a good response. None if the server refused the message in JSON-RPC, which is its answer."""
        reply = await self._wire.send(asked, delivery.line, delivery.headers)
        response = reply.response
        if response.is_success:
            return reply
        status, body = response.status_code, await self._wire.glance(reply)
        fields = members(msgspec.Raw(body))
        code = member(members(fields.get("error", msgspec.Raw())), "code", int)
        is_unknown = code != types.METHOD_NOT_FOUND if status == 404 else _says_no_session(status, body)
        is_expired = is_unknown and self._names_session(response.request)
        is_refusal = status == 400 or (status == 404 and code == types.METHOD_NOT_FOUND)
        if is_refusal and not is_expired and code is not None and "jsonrpc" in fields and delivery.exchange:
            for answer in self._wire.receive(reply, body):
                self._settle(delivery, answer)
                return None
        is_probe = delivery.method == "server/discover" and status in (400, 404, 405)
        self._wire.note("refused", reply, body, error=not is_probe)
        self.is_lost |= is_expired
        raise (SessionExpired if is_expired else HttpFailure)(response.request, response, body)

    async def _open_stream(self, asked: httpx2.Request, *, expected: bool = True) -> Reply:
        reply = await self._wire.send(asked)
        response = reply.response
        if not response.is_success:
            body = await self._wire.glance(reply)
            self._wire.note("no stream", reply, body, error=expected)
            raise HttpFailure(response.request, response, body)
        if reply.kind != EVENT_STREAM:
            raise await self._wire.not_mcp(reply)
        self._wire.note("stream", reply)
        return reply

    def _names_session(self, request: httpx2.Request) -> bool:
        return SESSION in request.headers

    def _fail(self, delivery: Delivery, error: DeckError) -> None:
        self._trouble(error)
        self._end_request(delivery, error)

    def _fail_all(self, error: DeckError) -> None:
        for delivery in self._asked:
            self._end_request(delivery, error)

    def _end_request(self, delivery: Delivery, error: DeckError) -> None:
        if delivery.exchange and isinstance(error, SignInFailed):
            self._wire.note_cancelled(delivery.exchange.id, "it needs a sign-in that was not completed")
        elif self._is_awaited(delivery) or (delivery.is_typed and delivery.method):
            self._note_failed(delivery, error)
        if delivery.exchange:
            self._router.fail(delivery.exchange, error)

    def _settle(self, delivery: Delivery, refusal: Message) -> None:
        """With an error that came in its own HTTP response, whatever id that bears."""
        if delivery.exchange and self._is_awaited(delivery):
            if refusal.id != delivery.exchange.id:
                self._note_failed(delivery, "the server's error does not bear its id")
            self._router.settle(delivery.exchange, refusal)

    def _note_failed(self, delivery: Delivery, why: object) -> None:
        if not self._is_closing and isinstance(request_id := delivery.message.get("id"), int | str):
            # A refused opening may only mean another era or transport. A failed start has its own event.
            is_opening = delivery.method in ("server/discover", "initialize")
            self._wire.note_failed(request_id, why, error=not is_opening)

    def _is_awaited(self, delivery: Delivery) -> bool:
        return delivery.exchange is not None and self._router.awaits(delivery.exchange)

    def _trouble(self, error: DeckError) -> None:
        if not self._is_closing:
            self._on_trouble(error)


class Tapped(httpx2.AsyncByteStream):
    """What the SDK reads in place of a response: `opening`, then what `read` gives at its end."""

    def __init__(self, reply: Reply, read: Callable[[], Awaitable[bytes]], opening: bytes = b"") -> None:
        self._reply = reply
        self._read = read
        self._opening = opening

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._opening
        yield await self._read()

    async def aclose(self) -> None:
        await self._reply.response.aclose()


def as_events(body: bytes | Tapped, session: str | None = None) -> httpx2.Response:
    headers = {"content-type": EVENT_STREAM} | ({SESSION: session} if session else {})
    stream = httpx2.ByteStream(body) if isinstance(body, bytes) else body
    return httpx2.Response(200, headers=headers, stream=stream)


def _says_no_session(status: int, body: bytes) -> bool:
    """Many servers say with a 400 what the protocol says with a 404."""
    return status == 400 and bool(_NO_SUCH_SESSION.search(body))


async def _discard(stand_ins: AsyncIterator[object]) -> None:
    with suppress(anyio.ClosedResourceError):
        async for _ in stand_ins:
            pass
