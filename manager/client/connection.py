"""One run of one server: opened once, asked any number of things, closed once."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from manager.base.errors import ServerError
from manager.base.events import Event
from manager.base.launch import Launch
from manager.base.limits import MAX_LIST_PAGES
from manager.base.masking import Masker
from manager.base.tasks import spawn
from manager.base.text import one_line
from manager.client.answering import Answerer, Errand
from manager.client.calling import Calling
from manager.client.link import Link
from manager.client.questions import Host
from manager.client.remote.link import AuthFor, RemoteLink
from manager.client.replies import BrokenReply, NoReply, RequestRefused, ServerInfo, member, members
from manager.client.router import Progress, Router
from manager.client.sdk import Era, load_sdk
from manager.client.serving import Serving
from manager.client.stdio import ServerExited, StdioLink
from manager.traffic.message import Message
from manager.traffic.recorder import Recorder

if TYPE_CHECKING:
    from manager.client.remote.keeper import Keeper
    from manager.client.sdk_session import SdkSession

__all__ = ["Connection", "Era", "ServerExited", "load_sdk"]

LISTEN_SECONDS = 1  # a server that ends a subscription sooner does not mean to keep one


class Connection:
    info: ServerInfo  # once it is open
    _session: "SdkSession"

    def __init__(
        self,
        launch: Launch,
        recorder: Recorder,
        masker: Masker,
        on_notification: Callable[[Message], None],
        host: Host,
        auth_for: AuthFor,
    ) -> None:
        self.reconnecting: Event[[str]] = Event()  # a sentence, or "" when all is well again
        self.renewed: Event[[]] = Event()  # the server may have restarted since
        self._answerer = Answerer(host)
        self._router = Router(on_notification)
        self._keeper: Keeper | None = None
        self._shook_hands = False
        self.link: Link = (
            StdioLink(launch, recorder, self._router)
            if launch.transport == "stdio"
            else RemoteLink(launch, recorder, masker, self._router, auth_for)
        )

    @asynccontextmanager
    async def open(self, era: Era) -> AsyncIterator[None]:
        """Enters once the server has answered. However it is left, no process or stream remains."""
        await self.link.open()
        chores = [spawn(Serving(self._answerer, self.link).serve(self._router.to_serve))]
        try:
            await load_sdk()
            from manager.client.sdk_session import SdkSession

            async with SdkSession(self._router, self.link, self._answerer) as self._session:
                if isinstance(self.link, RemoteLink):
                    from manager.client.remote.keeper import Keeper

                    self._keeper = Keeper(self.link, self._session, self.reconnecting.emit, self._renew)
                    chores.append(spawn(self._keeper.keep()))
                try:
                    self.info = await (self._keeper.negotiate(era) if self._keeper else self._negotiate(era))
                except NoReply:
                    raise await self.ended() from None
                self._shook_hands = not self.info.stateless
                yield
        finally:
            for chore in chores:
                chore.cancel()
            self._answerer.close()
            await asyncio.shield(self.link.close())

    async def ended(self) -> ServerError:
        """Waits for the connection to end, and says why it did."""
        return await self.link.ended()

    @property
    def mirrors_arguments(self) -> bool:
        """Whether a tool's schema may ask for arguments in headers, so that a call needs the list."""
        return self._keeper is not None and self.info.stateless

    async def request(
        self, method: str, params: dict[str, Any], on_progress: Callable[[Progress], None] | None = None
    ) -> msgspec.Raw:
        """The result as sent. Raises RequestRefused, BrokenReply or, if none will come, ServerError."""
        try:
            return await (self._keeper or self._session).request(method, params, on_progress)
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
            self.link.send({"jsonrpc": "2.0", "method": "notifications/roots/list_changed"})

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
                if isinstance(self.link, RemoteLink) and method == "tools/list":
                    return self.link.usable_tools(items)
                return items
            if str(cursor) in seen:
                raise BrokenReply(f"{method} never ends: the cursor {one_line(repr(cursor))} repeats.")
            seen.add(str(cursor))
            params = {"cursor": cursor}
        raise BrokenReply(f"{method} has more than {MAX_LIST_PAGES:,} pages.")

    async def listen(self, notifications: dict[str, Any]) -> None:
        """A stateless server tells of changes only while this request is open."""
        began = time.monotonic()
        with suppress(RequestRefused, BrokenReply, ServerError):
            await self.request("subscriptions/listen", {"notifications": notifications})
            if self._keeper and time.monotonic() - began > LISTEN_SECONDS:
                self._keeper.check()  # this is how a server that shuts down takes its leave

    def _renew(self, info: ServerInfo) -> None:
        self.info = info
        self.renewed.emit()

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
