"""One run of one server: opened once, asked any number of things, closed once."""

import asyncio
import importlib
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from manager.base.errors import ServerError
from manager.base.launch import Launch
from manager.base.limits import MAX_LIST_PAGES
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.client.answering import Answerer, Errand
from manager.client.calling import Calling
from manager.client.questions import Host
from manager.client.replies import BrokenReply, NoReply, RequestRefused, ServerInfo, member, members
from manager.client.router import Progress, Router
from manager.client.serving import Serving
from manager.client.stdio import StdioLink
from manager.process.exit import Exit
from manager.traffic.message import Message
from manager.traffic.recorder import Recorder

if TYPE_CHECKING:
    from manager.client.sdk_session import SdkSession

Era = Literal["auto", "handshake", "stateless"]

_SDK_MODULE = "manager.client.sdk_session"


async def load_sdk() -> None:
    """Imports the SDK on a thread: it takes half a second, in which a server can boot or a window paint."""
    if not hasattr(sys.modules.get(_SDK_MODULE), "SdkSession"):
        await asyncio.to_thread(importlib.import_module, _SDK_MODULE)


class ServerExited(ServerError):
    def __init__(self, status: Exit, lifetime: float, *, asked: bool) -> None:
        ended = "exited with" if status.signal is None else "was ended by"
        super().__init__("The server was stopped." if asked else f"The server {ended} {status}.")
        self.status = status
        self.lifetime = lifetime


class Connection:
    info: ServerInfo  # once it is open
    _session: "SdkSession"
    _exit: asyncio.Task[Exit]

    def __init__(self, recorder: Recorder, on_notification: Callable[[Message], None], host: Host) -> None:
        self._answerer = Answerer(host)
        self._router = Router(on_notification)
        self._closed_by_us = False
        self._shook_hands = False
        self.link = StdioLink(recorder, self._router)

    @asynccontextmanager
    async def open(self, launch: Launch, era: Era) -> AsyncIterator[None]:
        """Enters once the server has answered. However it is left, no process remains."""
        if launch.transport != "stdio":
            raise ServerError("This version of MCP Deck starts local (stdio) servers only.")
        self._exit = await self.link.open(launch)
        serving = spawn(Serving(self._answerer, self.link.write).serve(self._router.to_serve))
        try:
            await load_sdk()
            from manager.client.sdk_session import SdkSession

            async with SdkSession(self._router, self.link.write, self._answerer) as self._session:
                try:
                    self.info = await self._negotiate(era)
                except NoReply:
                    raise await self.ended() from None
                self._shook_hands = not self.info.stateless
                yield
        finally:
            serving.cancel()
            self._answerer.close()
            self._closed_by_us = not self._exit.done()
            await asyncio.shield(self.link.close())
            await asyncio.shield(self._exit)

    async def ended(self) -> ServerError:
        """Waits for the connection to end, and says why it did."""
        status = await asyncio.shield(self._exit)
        return self.link.refusal or ServerExited(status, self.link.lifetime, asked=self._closed_by_us)

    async def request(
        self, method: str, params: dict[str, Any], on_progress: Callable[[Progress], None] | None = None
    ) -> msgspec.Raw:
        """The result as sent. Raises RequestRefused, BrokenReply or, if none will come, ServerError."""
        try:
            return await self._session.request(method, params, on_progress)
        except NoReply:
            raise await self.ended() from None

    async def call(
        self,
        method: str,
        params: dict[str, Any],
        on_progress: Callable[[Progress], None],
        on_status: Callable[[str], None],
    ) -> msgspec.Raw:
        """Like `request`, but goes on through the server's questions and its task. May raise CallEnded."""
        send = partial(self.request, on_progress=on_progress)
        calling = Calling(
            send, self.request, self._answerer, Errand(on_status), stateless=self.info.stateless
        )
        try:
            return await calling.result(method, params)
        except NoReply:
            raise await self.ended() from None

    async def ping(self) -> float:
        """The seconds of one round trip."""
        began = time.perf_counter()
        await self.request("server/discover" if self.info.stateless else "ping", {})
        return time.perf_counter() - began

    async def send_log_level(self) -> None:
        """If one is chosen. A stateless server reads it from each request instead."""
        level = self._answerer.host.log_level()
        if level and self._shook_hands and self.info.offers("logging"):
            await self.request("logging/setLevel", {"level": level})

    def announce_roots(self) -> None:
        """A stateless server asks whenever it needs them."""
        if self._shook_hands:
            self.link.write(b'{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}\n')

    async def list_all(self, method: str, key: str) -> list[msgspec.Raw]:
        """The items of every page, as sent."""
        items: list[msgspec.Raw] = []
        seen: set[str] = set()
        params: dict[str, Any] = {}
        while len(seen) < MAX_LIST_PAGES:
            page = members(await self.request(method, params))
            found = member(page, key, list[msgspec.Raw])
            if found is None:
                raise BrokenReply(f'The answer to {method} has no "{key}" list.')
            items += found
            cursor = member(page, "nextCursor", str | int)
            if cursor is None:
                return items
            if str(cursor) in seen:
                raise BrokenReply(f"{method} never ends: the cursor {one_line(repr(cursor))} repeats.")
            seen.add(str(cursor))
            params = {"cursor": cursor}
        raise BrokenReply(f"{method} has more than {MAX_LIST_PAGES:,} pages.")

    async def listen(self, notifications: dict[str, Any]) -> None:
        """A stateless server tells of changes only while this request is open."""
        with suppress(RequestRefused, BrokenReply, ServerError):
            await self.request("subscriptions/listen", {"notifications": notifications})

    async def _negotiate(self, era: Era) -> ServerInfo:
        if era == "stateless":
            return await self._session.discover()
        # Handshake first: a `server/discover` probe kills or hangs servers on old Python SDKs.
        try:
            return await self._session.shake_hands()
        except (RequestRefused, BrokenReply) as refusal:
            if era == "handshake":
                raise
            try:
                return await self._session.discover()
            except (RequestRefused, BrokenReply, NoReply):
                raise refusal from None
