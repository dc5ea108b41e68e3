"""The SDK's session, on streams of ours. Importing this is slow: see `sdk.load_sdk`.

The SDK numbers requests, stamps them for the era and cancels them. It never sees what a server sends:
parsing a result whole would freeze the window, and one odd item would lose all the others.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Self

import anyio
import msgspec
from mcp import types
from mcp.client.session import ClientSession
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from manager import __version__
from manager.client.answering import Answerer
from manager.client.link import Link
from manager.client.replies import BrokenReply, NoReply, ServerInfo, member, members, result_of
from manager.client.router import Exchange, Progress, Router

CLIENT_INFO = types.Implementation(name="mcp-deck", title="MCP Deck", version=__version__)

_Request = types.Request[dict[str, Any] | None, str]
_STAND_IN = types.ErrorData(code=0, message="The reply was taken off the stream")
_sending: ContextVar[Exchange | None] = ContextVar("sending", default=None)

# Whatever the SDK would log about a server is in the traffic already, and masked there.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class _Stream:
    async def aclose(self) -> None:
        """The connection, not the SDK, decides when the server's pipes close."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class _Outgoing(_Stream):
    def __init__(self, router: Router, link: Link, answerer: Answerer) -> None:
        self._router = router
        self._link = link
        self._answerer = answerer
        self._opening: int | str | None = None  # the id of `initialize`, which must not be cancelled

    async def send(self, item: SessionMessage, /) -> None:
        message = item.message.model_dump(by_alias=True, mode="json", exclude_unset=True)
        exchange = _sending.get()  # the SDK writes a request from the task that made it
        if exchange and isinstance(item.message, types.JSONRPCRequest):
            self._router.expect(exchange, item.message.id)
            if exchange.params:
                stamped = message.get("params", {})
                message["params"] = exchange.params | stamped
                if "_meta" in stamped and isinstance(own := exchange.params.get("_meta"), dict):
                    message["params"]["_meta"] = own | stamped["_meta"]
            self._declare(message["method"], message.get("params", {}))
            if message["method"] == "initialize":
                self._opening = item.message.id
            self._link.send(message, exchange)
        elif message.get("params", {}).get("requestId", "") != self._opening:
            self._link.send(message)

    def _declare(self, method: str, params: dict[str, Any]) -> None:
        """The SDK declares only what it would answer itself."""
        meta = params.get("_meta")
        if method == "initialize":
            params["capabilities"] = self._answerer.capabilities(stateless=False)
        elif isinstance(meta, dict) and types.CLIENT_CAPABILITIES_META_KEY in meta:
            meta[types.CLIENT_CAPABILITIES_META_KEY] = self._answerer.capabilities(stateless=True)
            meta[types.LOG_LEVEL_META_KEY] = self._answerer.host.log_level() or "debug"  # else it sends none


class _Incoming(_Stream):
    def __init__(self, router: Router) -> None:
        self._queue = router.for_sdk

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def receive(self) -> SessionMessage | Exception:
        item = await self._queue.get()
        if item is None:
            raise anyio.EndOfStream
        assert item.id is not None
        return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=item.id, error=_STAND_IN))


async def _ask_for_progress(progress: float, total: float | None, message: str | None) -> None:
    """Makes the SDK send a progress token. The router delivers the notices."""


class SdkSession:
    """Enter and leave it in one task; any task may make requests in between."""

    def __init__(self, router: Router, link: Link, answerer: Answerer) -> None:
        self._router = router
        self._link = link
        self._session = ClientSession(
            _Incoming(router), _Outgoing(router, link, answerer), client_info=CLIENT_INFO
        )

    async def __aenter__(self) -> Self:
        await self._session.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.__aexit__(None, None, None)  # so that errors leave bare, not in a group

    async def shake_hands(self) -> ServerInfo:
        self._adopt_handshake(LATEST_HANDSHAKE_VERSION)  # so that nothing is stamped as stateless
        identity = CLIENT_INFO.model_dump(by_alias=True, mode="json", exclude_none=True)
        result = await self.request(
            "initialize",
            {"protocolVersion": LATEST_HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": identity},
        )
        revision = member(members(result), "protocolVersion", str)
        if revision not in HANDSHAKE_PROTOCOL_VERSIONS:
            offered = f"protocol revision {revision!r}" if revision else "no protocol revision"
            raise BrokenReply(
                f"The server answered initialize with {offered}. "
                f"The handshake exists in {HANDSHAKE_PROTOCOL_VERSIONS[0]} to {LATEST_HANDSHAKE_VERSION}."
            )
        self._adopt_handshake(revision)
        self._link.info = info = ServerInfo.read(result, revision, stateless=False)
        await self._session.send_notification(types.InitializedNotification())
        return info

    async def discover(self) -> ServerInfo:
        # Not the SDK's own probe, which gives up after 10 s: a first start by npx takes longer.
        self._session.adopt(
            types.DiscoverResult(
                supported_versions=[LATEST_MODERN_VERSION], capabilities=types.ServerCapabilities()
            )
        )
        result = await self.request("server/discover", {})
        supported = member(members(result), "supportedVersions", list[str], [])
        if LATEST_MODERN_VERSION not in supported:
            raise BrokenReply(f"The server does not list {LATEST_MODERN_VERSION} among its revisions.")
        self._link.info = info = ServerInfo.read(result, LATEST_MODERN_VERSION, stateless=True)
        return info

    async def request(
        self, method: str, params: dict[str, Any], on_progress: Callable[[Progress], None] | None = None
    ) -> msgspec.Raw:
        with self._exchange(Exchange(params, on_progress)) as exchange:
            await self._session.send_request(
                _Request(method=method, params=None),  # `_Outgoing` adds them, exactly as entered
                types.EmptyResult,
                progress_callback=_ask_for_progress if on_progress else None,
            )
        return _result(method, exchange)

    def _adopt_handshake(self, revision: str) -> None:
        self._session.adopt(
            types.InitializeResult(
                protocol_version=revision, capabilities=types.ServerCapabilities(), server_info=CLIENT_INFO
            )
        )

    @contextmanager
    def _exchange(self, exchange: Exchange) -> Iterator[Exchange]:
        token = _sending.set(exchange)
        try:
            with suppress(MCPError):  # the stand-in, or the end of the connection
                yield exchange
        finally:
            _sending.reset(token)
            self._router.forget(exchange)


def _result(method: str, exchange: Exchange) -> msgspec.Raw:
    if exchange.failure:
        raise exchange.failure
    if exchange.reply is None:
        raise NoReply
    return result_of(method, exchange.reply)
