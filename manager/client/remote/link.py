"""A server that is reached over HTTP. The slow imports wait until it is opened."""

import asyncio
import importlib
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from manager.base.errors import DeckError, ServerError
from manager.base.launch import Launch, Transport
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.client.link import Link
from manager.client.remote.sign_in.errors import SignInNeeded
from manager.client.router import Exchange, Router
from manager.schema.values import decode, encode
from manager.traffic.recorder import MessageTooLarge, Recorder

if TYPE_CHECKING:
    from httpx2 import Auth

    from manager.client.remote.channel import Channel
    from manager.client.remote.headers import Mirror
    from manager.client.remote.lookout import Lookout
    from manager.client.remote.wire import Wire

AuthFor = Callable[[Launch], "Auth | None"]

RETIRE_POLL_SECONDS = 0.5

_SLOW_MODULES = (
    "manager.client.remote.keeper",
    "manager.client.remote.sse",
    "manager.client.remote.streamable",
    "manager.client.remote.sign_in.account",
)


class RemoteLink(Link):
    _wire: "Wire"
    _mirror: "Mirror"

    def __init__(
        self, launch: Launch, recorder: Recorder, masker: Masker, router: Router, auth_for: AuthFor
    ) -> None:
        self.transport: Transport = launch.transport  # the one in use
        self.recorder = recorder
        self.on_trouble: Callable[[DeckError], None] = lambda _: None
        self._launch = launch
        self._masker = masker
        self._router = router
        self._auth_for = auth_for
        self._channel: Channel | None = None
        self._retiring: set[asyncio.Task[None]] = set()
        self._end: asyncio.Future[ServerError] = asyncio.get_running_loop().create_future()

    @property
    def is_lost(self) -> bool:
        return self._channel is None or self._channel.is_lost

    @property
    def lookout(self) -> "Lookout":
        return self._wire.lookout

    @property
    def _stateless(self) -> bool:
        return self.info is not None and self.info.stateless

    async def open(self) -> None:
        self._wire, self._mirror = await asyncio.to_thread(self._prepare)
        if auth := self._auth_for(self._launch):
            self._wire.client.auth = auth

    def _prepare(self) -> tuple["Wire", "Mirror"]:
        for module in _SLOW_MODULES:
            importlib.import_module(module)
        from manager.client.remote.headers import Mirror
        from manager.client.remote.wire import Wire

        return Wire(self._launch, self.recorder, self._masker, self._router), Mirror()

    async def connect(self, transport: Transport) -> None:
        """Begins a session, in place of any earlier one."""
        from manager.client.remote.sse import SseChannel
        from manager.client.remote.streamable import StreamableChannel

        if self._channel:
            self._channel.is_lost = True
            retiring = spawn(self._retire(self._channel))
            self._retiring.add(retiring)
            retiring.add_done_callback(self._retiring.discard)
        self.transport, self.info = transport, None
        self._channel = (SseChannel if transport == "sse" else StreamableChannel)(self._wire, self._trouble)
        await self._channel.opened()

    def abandon_session(self) -> None:
        if self._channel:
            self._channel.is_lost = True

    def write(self, line: bytes) -> None:
        message = None
        with suppress(DeckError):
            message = decode(line)
        self._submit(
            line.removesuffix(b"\n"), message if isinstance(message, dict) else {}, None, is_typed=True
        )

    def send(self, message: dict[str, Any], exchange: Exchange | None = None) -> None:
        if self._stateless and message.get("method") == "notifications/cancelled" and not self.stopping:
            self._wire.note_cancelled(message["params"]["requestId"], "its stream is closed")
        self._submit(encode(message), message, exchange)

    def usable_tools(self, tools: list[msgspec.Raw]) -> list[msgspec.Raw]:
        def leave_out(name: str, fault: str) -> None:
            self.recorder.event("left out", one_line(f"the tool {name}: {fault}", 500), error=True)

        return self._mirror.learn(tools, leave_out) if self._stateless else tools

    def give_up(self, error: ServerError) -> None:
        if not self._end.done():
            self.stopping = True
            self._end.set_result(error)
            self._router.close()

    async def ended(self) -> ServerError:
        return await asyncio.shield(self._end)

    async def close(self) -> None:
        was_asked = not self._end.done()
        if not was_asked and not isinstance(self._end.result(), MessageTooLarge):  # a DELETE would fail too
            self.abandon_session()
        self.give_up(ServerError("The server was stopped."))
        await asyncio.gather(*self._retiring, *([self._channel.close()] if self._channel else []))
        await self._wire.client.aclose()
        if was_asked and self.info:
            self.recorder.event("stopped")

    def _submit(
        self, line: bytes, message: dict[str, Any], exchange: Exchange | None, *, is_typed: bool = False
    ) -> None:
        from manager.client.remote.channel import Delivery
        from manager.client.remote.headers import REVISION

        if self._channel and not self.stopping:
            revision = self.info.revision if self.info else None
            headers = self._mirror.headers(message, revision if self._stateless else None)
            if not headers and revision:
                headers = {REVISION: revision}
            self._channel.submit(Delivery(line, message, headers, exchange, is_typed))

    def _trouble(self, error: DeckError) -> None:
        if isinstance(error, SignInNeeded | MessageTooLarge):
            self.give_up(error)
        else:
            self.on_trouble(error)

    async def _retire(self, channel: "Channel") -> None:
        """Its requests are left to learn for themselves whether the server took them."""
        while not channel.is_idle and not self._end.done():
            await asyncio.wait([self._end], timeout=RETIRE_POLL_SECONDS)
        await channel.close()
